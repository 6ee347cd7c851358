//! Puts each program's config together from its files: what it includes, and haproxy's further `-f` files.

use std::borrow::Cow;
use std::collections::HashSet;

use glob::Pattern;

use super::recognise;
use crate::audit::{Config, MissingInclude, Program, Running, Stated, is_fragment, stops_keepalived};
use crate::findings::input::limit_exceeded;
use crate::limits;
use crate::order::Order;
use crate::read::inputs::Inputs;
use crate::read::inventory::parts;
use crate::syntax::configs::{self, Directive, Unread, haproxy, keepalived, nginx};
use crate::syntax::{Embedded, Source, Span, offset_in};

/// A file, which may be inside another.
pub struct Text<'a> {
    /// The folders above it, and its own name.
    path: Vec<String>,
    pub text: Cow<'a, str>,
    pub place: Embedded,
    span: Span,
    /// Absent if it is no config by itself. One may still include it, or run it.
    pub program: Option<Program>,
}

impl<'a> Text<'a> {
    pub fn new(name: &str, text: Cow<'a, str>, place: Embedded, span: Span) -> Self {
        Self { program: recognise::program(&text), ..Self::unrecognised(name, text, place, span) }
    }

    fn unrecognised(name: &str, text: Cow<'a, str>, place: Embedded, span: Span) -> Self {
        Self { path: parts(name).into_iter().map(String::from).collect(), program: None, text, place, span }
    }

    /// How many folders it shares with another, from the top.
    fn closeness(&self, other: &Self) -> usize {
        self.path.iter().zip(&other.path).take_while(|(own, other)| own == other).count()
    }

    fn parse(&self, program: Program) -> configs::Config<'static> {
        let mut config = match program {
            Program::Haproxy => haproxy::parse("", &self.text),
            Program::Nginx => nginx::parse("", &self.text),
            _ => keepalived::parse("", &self.text, ""),
        };
        // Which host reads it is not known, so neither is the effect of a line that is for one host.
        let lines = self.text.lines().map(str::trim_start).filter(|_| program == Program::Keepalived);
        let conditions = lines.filter(|line| line.starts_with('@')).take(1);
        config.unread.extend(conditions.map(|line| (offset_in(&self.text, line), Unread::Dynamic)));
        config.relocate(&|offset| self.place.place(offset) as usize);
        config
    }

    fn unended_line(&self) -> Option<Span> {
        let start = self.text.rfind('\n').map_or(0, |at| at + 1);
        let indent = self.text[start..].len() - self.text[start..].trim_start().len();
        let first = if start + indent < self.text.len() { start + indent } else { start };
        (start < self.text.len()).then(|| self.place.span(first, self.text.len()))
    }
}

pub fn read<'a>(mut texts: Vec<Text<'a>>, inputs: &mut Inputs<'a>, running: &mut Running) {
    let mains = texts.len();
    if texts.iter().all(|text| text.program.is_none()) {
        return;
    }
    let loose =
        |source: &Source<'a>| Text::unrecognised(source.name, source.text.into(), Embedded::file(source), source.span);
    texts.extend(inputs.texts().map(loose));
    let mut assembly = Assembly { texts: &texts, included: HashSet::new(), lines_left: limits::AUDITED_LINES };
    let programs = (0..mains).filter_map(|at| Some((at, texts[at].program?)));
    let assembled: Option<Vec<_>> = programs.map(|(at, program)| Some((at, assembly.config(at, program)?))).collect();
    let has_small_defaults = |(_, config): &(usize, Config)| {
        config.all("defaults").all(|section| section.block.len() <= limits::DEFAULTS_LINES)
    };
    let Some(mut assembled) = assembled.filter(|all| all.iter().all(has_small_defaults)) else {
        let message = format!(
            "the configs have more than {} lines with their includes, or more than {} in one `defaults`",
            limits::AUDITED_LINES,
            limits::DEFAULTS_LINES
        );
        let finding = limit_exceeded::RULE.finding("", message, "Give only the API's sections.");
        return inputs.refuse(finding.span(texts[0].span));
    };
    let mut used = assembly.included;
    // Files that include each other are still one config.
    let first = assembled.first().map(|(at, _)| *at).filter(|_| assembled.iter().all(|(at, _)| used.contains(at)));
    assembled.retain(|(at, _)| !used.contains(at) || Some(*at) == first);
    running.configs = join_fragments(assembled, &texts);

    let commands = running.of(Program::Keepalived).flat_map(|config| config.all("vrrp_script"));
    let words = commands.filter_map(|block| block.last("script")?.word(1)).flat_map(str::split_whitespace);
    let names: HashSet<_> = words.filter_map(|word| word.rsplit('/').next()).map(String::from).collect();
    for (at, text) in texts.iter().enumerate() {
        if let Some(name) = text.path.last().filter(|name| text.program.is_none() && names.contains(*name)) {
            used.insert(at);
            running.stopping_scripts.extend(stops_keepalived(&text.text).then(|| name.clone()));
        }
    }
    let used: HashSet<_> = used.into_iter().map(|at| texts[at].span.start).collect();
    inputs.take_texts(|source| used.contains(&source.span.start));
}

struct Assembly<'t, 'a> {
    texts: &'t [Text<'a>],
    included: HashSet<usize>,
    lines_left: usize,
}

impl Assembly<'_, '_> {
    /// Nothing if it is too large.
    fn config(&mut self, main: usize, program: Program) -> Option<Config> {
        let text = &self.texts[main];
        let mut config = Config {
            program,
            span: text.place.span(0, text.text.len()),
            directives: Vec::new(),
            unread: Vec::new(),
            missing_includes: Vec::new(),
            unended_lines: text.unended_line().into_iter().collect(),
        };
        config.directives = self.file(&mut vec![main], &mut config, false)?;
        Some(config)
    }

    /// The last of `open` is read, and the others have included it.
    fn file(
        &mut self,
        open: &mut Vec<usize>,
        config: &mut Config,
        is_harmless: bool,
    ) -> Option<Vec<Directive<'static>>> {
        let text = &self.texts[*open.last()?];
        // A long line costs as much as several.
        self.lines_left = self.lines_left.checked_sub(1 + text.text.lines().count().max(text.text.len() / 128))?;
        let parsed = text.parse(config.program);
        let span = |start: usize| Span { start: start as u32, end: text.span.end.max(start as u32) };
        config.unread.extend(parsed.unread.into_iter().map(|(start, why)| (span(start), why)));
        if config.program == Program::Haproxy {
            Some(parsed.directives)
        } else {
            self.block(parsed.directives, open, config, is_harmless)
        }
    }

    fn block(
        &mut self,
        directives: Vec<Directive<'static>>,
        open: &mut Vec<usize>,
        config: &mut Config,
        is_harmless: bool,
    ) -> Option<Vec<Directive<'static>>> {
        const DEEPEST_INCLUDE: usize = 8;
        let mut expanded = Vec::with_capacity(directives.len());
        for directive in directives {
            let Some(pattern) = directive.included() else {
                let is_harmless = is_harmless || matches!(directive.name(), "http" | "events" | "mail");
                let block = self.block(directive.block, open, config, is_harmless)?;
                expanded.push(Directive { block, ..directive });
                continue;
            };
            self.lines_left = self.lines_left.checked_sub(self.texts.len() / 16)?;
            let files = self.matching(&pattern.text, open, config.program);
            if files.is_empty() || open.len() == DEEPEST_INCLUDE {
                let is_harmless = is_harmless || pattern.text.contains("modules");
                let pattern = Stated { text: pattern.text.clone(), span: pattern.span() };
                config.missing_includes.push(MissingInclude { pattern, is_harmless });
                continue;
            }
            for at in files {
                self.included.insert(at);
                open.push(at);
                expanded.extend(self.file(open, config, is_harmless)?);
                open.pop();
            }
        }
        Some(expanded)
    }

    /// The files are copies, so only the end of a path can be compared. Of several hosts' copies, the nearest counts.
    fn matching(&self, pattern: &str, open: &[usize], program: Program) -> Vec<usize> {
        let parts = parts(pattern);
        let is_wild = parts.last().is_some_and(|name| name.contains(['*', '?', '[']));
        let ends = parts.iter().rev().take(if is_wild { 2 } else { 1 });
        // Matching takes a time that grows steeply with the number of stars.
        let ends = ends.map(|part| Pattern::new(part).ok().filter(|_| part.matches('*').count() <= 2));
        let Some(ends) = ends.collect::<Option<Vec<_>>>().filter(|ends| !ends.is_empty()) else { return Vec::new() };
        let fits = |text: &Text| {
            text.program.is_none_or(|own| own == program)
                && text.path.len() >= ends.len()
                && ends.iter().zip(text.path.iter().rev()).all(|(end, part)| end.matches(part))
        };
        let mut files: Vec<_> =
            (0..self.texts.len()).filter(|at| !open.contains(at) && fits(&self.texts[*at])).collect();
        let closeness = |at: &usize| self.texts[*at].closeness(&self.texts[open[0]]);
        let nearest = files.iter().map(closeness).max();
        files.retain(|at| Some(closeness(at)) == nearest);
        files.order_by_key(|at| &self.texts[*at].path);
        files
    }
}

/// A file of haproxy's with no `global` continues the nearest that has one, unless both define the same proxy.
fn join_fragments(configs: Vec<(usize, Config)>, texts: &[Text]) -> Vec<Config> {
    let proxies = |config: &Config| -> HashSet<(bool, String)> {
        let sections = config.directives.iter().filter(|it| matches!(it.name(), "frontend" | "backend" | "listen"));
        sections.map(|it| (it.name() == "backend", it.word(1).unwrap_or_default().into())).collect()
    };
    let (mut wholes, mut rest): (Vec<_>, Vec<_>) = configs
        .into_iter()
        .partition(|(_, config)| config.program != Program::Haproxy || config.all("global").next().is_some());
    rest.order_by_key(|(at, config)| (is_fragment(config), &texts[*at].path));
    let mut names: Vec<_> = wholes.iter().map(|(_, config)| proxies(config)).collect();
    for (at, fragment) in rest {
        let own = proxies(&fragment);
        // A whole config with `defaults` of its own continues only a file that has no proxy yet.
        let fits = |whole: &usize| {
            wholes[*whole].1.program == Program::Haproxy
                && names[*whole].is_disjoint(&own)
                && (is_fragment(&fragment) || names[*whole].is_empty())
        };
        match (0..wholes.len()).filter(fits).max_by_key(|whole| texts[wholes[*whole].0].closeness(&texts[at])) {
            Some(whole) => {
                names[whole].extend(own);
                let config = &mut wholes[whole].1;
                config.directives.extend(fragment.directives);
                config.unread.extend(fragment.unread);
                config.unended_lines.extend(fragment.unended_lines);
            }
            None => {
                names.push(own);
                wholes.push((at, fragment));
            }
        }
    }
    wholes.order_by_key(|(_, config)| config.span);
    wholes.into_iter().map(|(_, config)| config).collect()
}
