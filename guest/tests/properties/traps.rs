//! No input traps the guest. Here a trap is a panic, and an overflow panics too.

use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value as Json, json};

use crate::mutation::damaged;
use crate::samples::{self, Sample};
use crate::{call, config, with};

const OPS: &[&str] =
    &["render", "render", "render", "check", "import", "share", "select", "remove", "script", "diff", "diff", "fn"];
const FORMATS: &[&str] = &["text", "text", "text", "json", "yaml", "sarif", "github", "script", "manifests", "capi"];

const OWN_TEXTS: &str = r#"policy:
  severity: {mine: note}
  rules:
    - code: mine
      for: host
      when: host.roles | length * 2 > 1
      assert: host.address is in_subnet([ cluster.podSubnets[0], '10.0.0.0/8' ]) or host.labels['rack'][:1] == "é"
      message: "{{ host.name ~ 1 }} of {{ hosts | map(attribute='name') | join(', ') }}"
templates:
  haproxy.yaml: |
    {% extends "haproxy.yaml" %}
    {% block labels %}{{ super() }}
    {% for key, value in { "é": [ 1, 2 ] * 2, 'b': image } | items if key is ne program %}
        {{ key }}: {{ value | string | indent(2) | block_text(8) }}
    {% endfor %}
    {% endblock %}
  haproxy.cfg: |
    {% macro line(a, b=1) %}{{ a[b] }} {{ "%5d" | format(b) }}{% endmacro %}
    {% set n = namespace(all=[]) %}{% set n.all = n.all + routes[0].servers | batch(2, 0) | list %}
    {{ line(n.all) }} {{ healthBinds | slice(3) | list }} {{ 7 // 2 ** 1 }} {{ range(1, 9, 2) | sum | round(1) }}
"#;

fn assert_sound(request: &Json) {
    let response = call(request);
    let has_error = response.to_json().contains(r#""severity":"error""#);
    assert_eq!(response.ok, !has_error);
    assert!(response.ok || (response.artifacts.is_empty() && response.plan.is_empty() && response.installed.is_none()));
    assert!(response.diagnostics.iter().all(|found| !found.message.is_empty() && !found.hint.is_empty()));
}

proptest! {
    #![proptest_config(config(2_500))]

    #[test]
    fn on_damaged_files(
        (original, sample) in damaged(samples::ALL.clone()),
        op in select(OPS),
        format in select(FORMATS),
        host in select(&[None, None, Some("cp-1"), Some("node-1")][..]),
        [extras, reversed] in any::<[bool; 2]>(),
    ) {
        let input = match (op, reversed) {
            ("diff", false) => json!({"old": original.input(), "new": sample.input()}),
            ("diff", true) => json!({"old": sample.input(), "new": original.input()}),
            _ => sample.input(),
        };
        let options = json!({"op": op, "format": format, "host": host, "bundle": extras, "topology": extras, "probeTargets": extras, "stages": extras, "standIns": extras, "archive": extras});
        assert_sound(&with(&input, options));
    }
}

proptest! {
    #![proptest_config(config(500))]

    #[test]
    fn on_damaged_rules_and_templates((_, mut sample) in damaged(vec![Sample::of("own.yaml", OWN_TEXTS)])) {
        sample.files.extend(samples::clusters().remove(0).files);
        assert_sound(&with(&sample.input(), json!({"op": "render", "format": "text"})));
    }

    #[test]
    fn on_damaged_requests((_, sample) in damaged(requests())) {
        fairlead::call(sample.files[0].1.as_bytes()).to_json();
    }

    #[test]
    fn between_any_two_clusters(old in select(samples::DOCUMENTS.clone()), new in select(samples::DOCUMENTS.clone())) {
        assert_sound(&json!({"op": "diff", "old": old, "new": new, "format": "text"}));
    }
}

fn requests() -> Vec<Sample> {
    let set =
        json!({"hosts[0].state": "draining", "cluster.certSANs": "[a.example]", "hosts[cp-1].labels[\"a.b\"]": "c"});
    let options = json!({"op": "render", "format": "text", "strict": false, "set": set});
    samples::DOCUMENTS
        .iter()
        .map(|document| Sample::of("request", &format!("{:#}", with(document, options.clone()))))
        .collect()
}

#[test]
fn the_undamaged_rules_and_templates_render() {
    let mut sample = samples::clusters().remove(0);
    sample.files.push(("own.yaml".into(), OWN_TEXTS.into()));
    let response = call(&with(&sample.input(), json!({"op": "render"})));
    assert!(response.ok, "{}", response.to_json());
}
