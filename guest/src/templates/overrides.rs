//! The user's templates: compiled, and checked as far as that can be done without rendering them.

use std::collections::{BTreeMap, BTreeSet};

use minijinja::Environment;

use super::fault::Fault;
use super::sandbox::{self, Mention, Outline, Role};
use super::{built_in, environment};
use crate::document::Text;
use crate::findings::input::{invalid_template, limit_exceeded};
use crate::findings::{Finding, Findings};
use crate::limits;
use crate::model::Cluster;
use crate::syntax::Sources;
use crate::syntax::path::Path;
use crate::words::{quoted, suggest};

/// Beyond the built-in names, the user may have parts of their own to include.
const MOST: usize = 100;

pub struct Overrides<'a> {
    pub environment: Environment<'static>,
    pub texts: &'a BTreeMap<String, Text<'a>>,
    /// The outline of each template that compiles.
    pub outlines: BTreeMap<&'a str, Outline<'a>>,
    sources: &'a Sources<'a>,
}

impl<'a> Overrides<'a> {
    /// Gives nothing if there are none, or too many.
    pub fn compile(cluster: &Cluster<'a>, findings: &mut Findings) -> Option<Self> {
        let texts = cluster.document.templates.as_ref().filter(|texts| !texts.is_empty())?;
        if texts.len() > MOST || texts.values().map(|text| text.0.len()).sum::<usize>() > limits::SOURCE_BYTES {
            let message =
                format!("there are more than {MOST} templates, or {} KiB of them", limits::SOURCE_BYTES >> 10);
            findings.add(limit_exceeded::RULE.finding("templates", message, "Extend blocks instead of copying."));
            return None;
        }
        let (environment, outlines) = (environment::for_overrides(), BTreeMap::new());
        let mut overrides = Self { environment, texts, outlines, sources: cluster.sources };
        for (name, text) in texts {
            match sandbox::add_template(&mut overrides.environment, name, text.0) {
                Ok(outline) => drop(overrides.outlines.insert(name, outline)),
                Err(fault) => findings.add(overrides.finding(name, fault)),
            }
        }
        Some(overrides)
    }

    /// Reports the names that mean nothing. Jinja would pass over most of them in silence.
    pub fn check_names(&self, findings: &mut Findings) {
        const MOST_FAULTS: usize = 20;
        for (name, outline) in &self.outlines {
            let faults = self.unknown_templates(name, outline).chain(self.lost_output(name, outline));
            faults.take(MOST_FAULTS).for_each(|fault| findings.add(self.finding(name, fault)));
        }
        let mut used = BTreeSet::new();
        for (user, outline) in &self.outlines {
            used.extend(outline.templates().map(|mention| mention.name).filter(|name| name != user));
        }
        let all_compile = self.outlines.len() == self.texts.len();
        let is_known = |name: &str| built_in::names().any(|known| known == name) || used.contains(name);
        for name in self.texts.keys().filter(|name| all_compile && !is_known(name)) {
            let message = format!("there is no built-in template {}, and none of yours uses it", quoted(name));
            let hint = suggest(name, &built_in::names().collect::<Vec<_>>());
            findings.add(invalid_template::RULE.finding(Path::Key(&TEMPLATES, name), message, hint));
        }
    }

    pub fn finding(&self, name: &str, fault: Fault) -> Finding {
        let subject = format!("template {}", quoted(name));
        fault.finding(Path::Key(&TEMPLATES, name), &subject, self.texts[name], self.sources)
    }

    /// The user's template that rendering `name` would use, directly or through `extends` or `include`.
    pub fn involved_in(&self, name: &str) -> Option<&'a str> {
        let own = |name: &str| self.texts.get_key_value(name).map(|(name, _)| name.as_str());
        own(name).or_else(|| built_in::used_by(name).find_map(own))
    }

    fn unknown_templates(&self, user: &str, outline: &Outline) -> impl Iterator<Item = Fault> {
        let exists =
            move |name: &str| built_in::text(name).is_some() || (name != user && self.texts.contains_key(name));
        outline.templates().filter(move |mention| !exists(mention.name)).map(move |Mention { name, offset, .. }| {
            let own = self.texts.keys().map(String::as_str).filter(|own| *own != user);
            let known: Vec<_> = built_in::names().map(|name| name as &str).chain(own).collect();
            Fault::new(format!("there is no template {}", quoted(name)), suggest(name, &known)).at(*offset)
        })
    }

    /// Of a template that extends another, only the blocks that the other has are rendered.
    fn lost_output(&self, name: &str, outline: &Outline) -> impl Iterator<Item = Fault> {
        let inherited = outline
            .mentions(Role::Parent)
            .next()
            .and_then(|parent| Some((parent.name, self.blocks_of(parent.name, name, MOST)?)));
        inherited.into_iter().flat_map(|(parent, blocks)| {
            let loose = outline.mentions(Role::LooseText).take(1).map(|text| {
                let hint = "Move it into a block, or remove `extends` to replace the whole template.";
                Fault::new("text outside a block would be lost", hint).at(text.offset)
            });
            let unknown = outline.mentions(Role::Block).filter_map(move |block| {
                let hint = match blocks.len() {
                    _ if blocks.contains(block.name) => return None,
                    0 => "It has no blocks. Remove `extends` to replace it whole.".into(),
                    _ => suggest(block.name, &blocks.iter().copied().collect::<Vec<_>>()),
                };
                Some(
                    Fault::new(format!("{} has no block {}", quoted(parent), quoted(block.name)), hint)
                        .at(block.offset),
                )
            });
            loose.chain(unknown)
        })
    }

    /// The blocks of the template that `child` knows as `name`, and of its ancestors, if they can all be told.
    fn blocks_of(&self, name: &str, child: &str, generations: usize) -> Option<BTreeSet<&'a str>> {
        let of_built_in;
        let outline = if name != child && self.texts.contains_key(name) {
            self.outlines.get(name)?
        } else {
            of_built_in = sandbox::outline(built_in::text(name)?).ok()?;
            &of_built_in
        };
        let mut blocks = match outline.mentions(Role::Parent).next() {
            Some(parent) => self.blocks_of(parent.name, name, generations.checked_sub(1)?)?,
            None => BTreeSet::new(),
        };
        blocks.extend(outline.mentions(Role::Block).chain(outline.mentions(Role::InnerBlock)).map(|block| block.name));
        Some(blocks)
    }
}

const TEMPLATES: Path = Path::Key(&Path::Root, "templates");
