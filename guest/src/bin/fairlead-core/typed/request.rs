//! A typed request as the JSON of `call`.

use serde_json::Value;

use crate::bindings::exports::fairlead::plugin::typed::{Input, Login, Request, Source, Switches};

/// The error is the response to a part that is not JSON.
type Written = Result<(), Box<fairlead::Response>>;

const SWITCHES: [(Switches, &str); 9] = [
    (Switches::STRICT, "strict"),
    (Switches::FLEET, "fleet"),
    (Switches::REMOVE, "remove"),
    (Switches::TEARDOWN, "teardown"),
    (Switches::SSH_BY_NAME, "sshByName"),
    (Switches::COLOR, "color"),
    (Switches::BUNDLE, "bundle"),
    (Switches::TOPOLOGY, "topology"),
    (Switches::PROBE_TARGETS, "probeTargets"),
];

pub fn to_json(request: Request) -> Result<String, Box<fairlead::Response>> {
    let mut fields = Fields::default();
    fields.text("op", Some(request.op));
    fields.input(request.input)?;
    for (key, side) in [("old", request.old), ("new", request.new)] {
        if let Some(side) = side {
            fields.object(key, |fields| fields.input(side))?;
        }
    }
    fields.text("host", request.host);
    fields.text("code", request.code);
    fields.text("format", request.format);
    if let Some(login) = request.ssh {
        fields.add("ssh", &ssh(login));
    }
    for (_, key) in SWITCHES.iter().filter(|(switch, _)| request.switches.contains(*switch)) {
        fields.add(key, "true");
    }
    Ok(fields.end())
}

fn ssh(login: Login) -> String {
    let mut fields = Fields::default();
    fields.text("user", login.user);
    fields.text("identityFile", login.identity_file);
    if let Some(port) = login.port {
        fields.add("port", &port.to_string());
    }
    fields.end()
}

fn source(source: Source) -> String {
    let mut fields = Fields::default();
    fields.text("name", Some(source.name));
    fields.text("text", Some(source.text));
    fields.text("template", source.template);
    fields.add("fromFolder", &source.from_folder.to_string());
    fields.add("policy", &source.policy.to_string());
    fields.end()
}

/// A JSON object that is being written.
#[derive(Default)]
struct Fields {
    /// Where it is in the request, with a dot at the end.
    path: String,
    json: String,
}

impl Fields {
    fn add(&mut self, key: &str, json: &str) {
        let separator = if self.json.is_empty() { "{" } else { "," };
        self.json.extend([separator, &Value::from(key).to_string(), ":", json]);
    }

    fn text(&mut self, key: &str, text: Option<String>) {
        if let Some(text) = text {
            self.add(key, &Value::from(text).to_string());
        }
    }

    /// Unchecked, the caller's JSON could end the field and start another.
    fn checked(&mut self, key: &str, json: &str) -> Written {
        if let Some(refusal) = fairlead::refuse_unless_json(&format!("{}{key}", self.path), json) {
            return Err(refusal.into());
        }
        self.add(key, json);
        Ok(())
    }

    fn object(&mut self, key: &str, write: impl FnOnce(&mut Self) -> Written) -> Written {
        let mut inner = Self { path: format!("{}{key}.", self.path), json: String::new() };
        write(&mut inner)?;
        self.add(key, &inner.end());
        Ok(())
    }

    fn input(&mut self, input: Input) -> Written {
        if !input.sources.is_empty() {
            self.add("sources", &format!("[{}]", input.sources.into_iter().map(source).collect::<Vec<_>>().join(",")));
        }
        let parts = [
            ("cluster", input.cluster),
            ("hosts", input.hosts),
            ("observed", input.observed),
            ("policy", input.policy),
        ];
        for (key, json) in parts {
            json.map_or(Ok(()), |json| self.checked(key, &json))?;
        }
        if !input.templates.is_empty() {
            let mut templates = Self::default();
            input.templates.into_iter().for_each(|(name, text)| templates.text(&name, Some(text)));
            self.add("templates", &templates.end());
        }
        if !input.set.is_empty() {
            self.object("set", |set| input.set.iter().try_for_each(|(path, json)| set.checked(path, json)))?;
        }
        input.more.iter().try_for_each(|(key, json)| self.checked(key, json))
    }

    fn end(self) -> String {
        if self.json.is_empty() { "{}".into() } else { self.json + "}" }
    }
}
