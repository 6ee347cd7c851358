//! The built-in templates, and the user's replacements for them.

use std::borrow::Cow;
use std::collections::BTreeMap;

use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{Environment, Error, UndefinedBehavior, Value};
use serde_json::{Value as Json, json};

use crate::findings::Findings;
use crate::model::Cluster;
use crate::rules::input::invalid_template;
use crate::syntax::path::Path;
use crate::yaml_text;

macro_rules! built_in {
    ($($name:literal),* $(,)?) => { &[$(($name, include_str!(concat!($name, ".j2")))),*] };
}

pub const BUILT_IN: &[(&str, &str)] = built_in![
    "haproxy.cfg",
    "haproxy.yaml",
    "hosted-budget.yaml",
    "hosted-config.yaml",
    "hosted-metadata.yaml",
    "hosted-service.yaml",
    "hosted-workload.yaml",
    "keepalived-check.sh",
    "keepalived.conf",
    "kube-vip-daemonset.yaml",
    "kube-vip-rbac.yaml",
    "kube-vip.yaml",
    "kubeadm.yaml",
    "nginx.conf",
    "nginx.yaml",
    "proxy-pod.yaml",
    "tls-san.yaml",
    "user-data.yaml",
];

/// Before a name, reaches the built-in template even if the user has replaced it.
const BUILT_IN_PREFIX: &str = "builtin/";
const FUEL: u64 = 50_000_000;

pub struct Templates {
    environment: Environment<'static>,
    cluster: Json,
}

impl Templates {
    pub fn new(cluster: &Cluster, _: &mut Findings) -> Self {
        let own = cluster.document.templates.iter().flatten();
        let own: BTreeMap<_, _> = own.map(|(name, text)| (name.clone(), text.0.to_owned())).collect();
        let mut environment = Environment::new();
        let syntax = SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).keep_trailing_newline(true).build();
        environment.set_syntax(syntax.expect("the delimiters are the default ones"));
        environment.set_undefined_behavior(UndefinedBehavior::Strict);
        environment.set_fuel((!own.is_empty()).then_some(FUEL));
        environment.set_auto_escape_callback(|_| minijinja::AutoEscape::None);
        environment.set_formatter(|out, state, value| {
            if !state.name().ends_with(".yaml") || value.is_safe() || value.is_undefined() {
                return minijinja::escape_formatter(out, state, value);
            }
            Ok(out.write_str(&yaml_text::flow(&json!(value)))?)
        });
        environment.add_filter("block_text", |text: &str, indent: usize| {
            Value::from_safe_string(yaml_text::text_block(text, indent.min(64)))
        });
        environment.set_path_join_callback(|name, parent| {
            if name == parent { format!("{BUILT_IN_PREFIX}{name}").into() } else { Cow::Borrowed(name) }
        });
        environment.set_loader(move |name| {
            let built_in =
                BUILT_IN.iter().find(|(known, _)| *known == name.strip_prefix(BUILT_IN_PREFIX).unwrap_or(name));
            Ok(own.get(name).cloned().or(built_in.map(|(_, text)| text.to_string())))
        });
        Self { environment, cluster: json!({"name": cluster.name, "distribution": cluster.distribution}) }
    }

    pub fn render(&self, name: &str, mut context: Json, findings: &mut Findings) -> String {
        context["cluster"] = self.cluster.clone();
        let rendered =
            self.environment.get_template(name).and_then(|template| template.render(Value::from(Serde(&context))));
        rendered.unwrap_or_else(|error: Error| {
            let path = Path::Key(&Path::Key(&Path::Root, "templates"), error.name().unwrap_or(name));
            findings.add(invalid_template::RULE.finding(path, error.to_string(), "Correct the template."));
            String::new()
        })
    }
}
