//! Fields of the document that clusterctl fills in later. Each gets a valid stand-in, which the output then gives up for
//! the variable again.

use serde_json::Value as Json;

use super::template::has_variable;
use crate::findings::Findings;
use crate::findings::input::invalid_value;
use crate::read::rules::unchecked_variable;
use crate::secrets::passwords;
use crate::syntax::path::Path;
use crate::syntax::{Node, Span, Value};

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Address,
    Address6,
    Number,
    Word,
    /// The output does not hold it, so it is just not known.
    Unused,
}

fn shape_of(path: &str) -> Option<Shape> {
    let field: Vec<_> = path.split('.').skip(1).map(|key| key.split('[').next().unwrap_or(key)).collect();
    Some(match field[..] {
        ["endpoint", "address"] | ["balancer", "bgp", "peers", "address"] => Shape::Address,
        ["endpoint", "address6"] => Shape::Address6,
        ["endpoint", "port"] | ["apiServerPort"] | ["balancer", "metricsPort" | "healthPort"] => Shape::Number,
        ["balancer", "bgp", "as"] | ["balancer", "bgp", "peers", "as"] => Shape::Number,
        ["endpoint", "domain"] | ["name" | "interface" | "certSANs" | "imageRegistry"] => Shape::Word,
        ["balancer", "image" | "authPass"] | ["balancer", "env", _] => Shape::Word,
        ["balancer", "bgp", "peers", "password"] => Shape::Word,
        ["kubernetesVersion" | "podSubnets" | "serviceSubnets" | "servicePools"] => Shape::Unused,
        _ => return None,
    })
}

struct Variable {
    text: String,
    shape: Shape,
    stand_in: String,
}

#[derive(Default)]
pub struct Variables {
    all: Vec<Variable>,
    /// The fields that hold one.
    fields: Vec<(String, Span)>,
}

impl Variables {
    const MOST: usize = 100;

    pub fn replace_in(tree: &mut Node, findings: &mut Findings) -> Self {
        let mut variables = Self::default();
        let stated = tree.to_json().to_string();
        if stated.contains("${") && tree.get("cluster").is_map() {
            variables.visit(tree.field_mut("cluster"), Path::Key(&Path::Root, "cluster"), &stated, findings);
        }
        findings.extend(unchecked_variable::finding(&variables.fields));
        variables
    }

    fn visit(&mut self, node: &mut Node, path: Path, stated: &str, findings: &mut Findings) {
        match &mut node.value {
            Value::List(items) => {
                for (index, item) in items.iter_mut().enumerate() {
                    self.visit(item, Path::Index(&path, index), stated, findings);
                }
                items.retain(|item| !matches!(item.value, Value::Null) || item.span != Span::NONE);
            }
            Value::Map(entries) => {
                entries.iter_mut().for_each(|it| self.visit(&mut it.node, Path::Key(&path, &it.key), stated, findings));
            }
            Value::Plain(text) | Value::Quoted(text) if has_variable(text) => {
                let path = path.to_string();
                match shape_of(&path).filter(|_| self.all.len() < Self::MOST) {
                    Some(Shape::Unused) => *node = Node::default(),
                    Some(shape) => {
                        *text = self.stand_in(text.trim(), shape, stated).into();
                        self.fields.push((path, node.span));
                    }
                    None => {
                        let message = format!("`{path}` cannot be a variable, since it decides what is rendered");
                        let finding = invalid_value::RULE.finding(&path, message, "Write the value itself.");
                        findings.add(finding.span(node.span).invalidates(&path));
                        *node = Node::default();
                    }
                }
            }
            _ => {}
        }
    }

    /// One that nothing `stated` has in it. A word fits an interface's name, and the 8 characters of a VRRP password.
    fn stand_in(&mut self, text: &str, shape: Shape, stated: &str) -> String {
        if let Some(known) = self.all.iter().find(|known| known.text == text && known.shape == shape) {
            return known.stand_in.clone();
        }
        let candidates = (0..2000).map(|number| match shape {
            Shape::Address => format!("198.19.{}.{}", 100 + number / 100, 100 + number % 100),
            Shape::Address6 => format!("2001:2::f:{:x}", 0x1000 + number),
            Shape::Number => (63_000 + number).to_string(),
            Shape::Word | Shape::Unused => format!("zqv{number:04}z"),
        });
        let is_free = |it: &String| self.all.iter().all(|known| known.stand_in != *it) && !stated.contains(it);
        // With none left, the field's own check refuses the variable.
        let stand_in = candidates.into_iter().find(is_free).unwrap_or_else(|| text.into());
        self.all.push(Variable { text: text.into(), shape, stand_in: stand_in.clone() });
        stand_in
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub fn is_in(&self, path: &str) -> bool {
        self.fields.iter().any(|(field, _)| field == path)
    }

    /// Whether a stand-in in this text hides a password, as in a URL whose host is a variable.
    pub fn hide_password_in(&self, text: &str) -> bool {
        self.all.iter().any(|variable| text.contains(&variable.stand_in) && passwords::any_in(&variable.text))
    }

    /// Puts the variables back into what was rendered.
    pub fn restore(&self, text: &str) -> String {
        self.all.iter().fold(text.into(), |text, variable| variable.restore(&text))
    }
}

impl Variable {
    /// It must come out as a string, also if its value is `true`. A default as in `${X:=""}` brings its own quotes.
    fn as_yaml(&self) -> String {
        let is_whole = self.text.starts_with("${") && self.text.ends_with('}');
        if is_whole && self.text.contains(['"', '\'']) {
            self.text.clone()
        } else {
            Json::from(&*self.text).to_string()
        }
    }

    fn restore(&self, text: &str) -> String {
        let (mut restored, mut reached) = (String::new(), 0);
        for (start, found) in text.match_indices(&self.stand_in) {
            let (before, after) = (&text[..start], &text[start + found.len()..]);
            if before.ends_with(char::is_alphanumeric) || after.starts_with(char::is_alphanumeric) {
                continue;
            }
            let quote = usize::from(before.ends_with(": \"") && after.starts_with("\"\n"));
            let is_yaml_value = quote == 1 || (before.ends_with(": ") && after.starts_with('\n'));
            restored += &text[reached..start - quote];
            restored += &if is_yaml_value { self.as_yaml() } else { self.text.clone() };
            reached = start + found.len() + quote;
        }
        restored + &text[reached..]
    }
}
