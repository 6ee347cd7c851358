use serde_json::{Value as Json, json};

use crate::{assert_has, call, only, with_code};

fn render(balancer: &str, templates: Json) -> Json {
    call(json!({"op": "render", "templates": templates}), balancer, "")
}

#[track_caller]
fn content<'r>(response: &'r Json, id: &str) -> &'r str {
    let artifact = response["artifacts"].as_array().unwrap().iter().find(|artifact| artifact["id"] == id);
    artifact.unwrap_or_else(|| panic!("no {id}: {:#}", response["diagnostics"]))["content"].as_str().unwrap()
}

fn extension(name: &str, block: &str, body: &str) -> Json {
    json!({name: format!("{{% extends '{name}' %}}\n{{% block {block} %}}\n{body}\n{{% endblock %}}\n")})
}

#[test]
fn a_template_replaces_the_built_in_one_and_the_proxy_reloads_it() {
    let text =
        "{% for server in routes[0].servers %}{{ server.name }} {% endfor %}{{ hosts[0].address | with_port(80) }}";
    let response = render("haproxy", json!({"haproxy.cfg": text}));
    assert_eq!(content(&response, "haproxy-config"), "cp-1 cp-2 cp-3 192.0.2.11:80");
    assert!(
        response["plan"].to_string().contains("reload-proxy") && !response["plan"].to_string().contains("settingsId")
    );
}

#[test]
fn a_block_is_extended_and_the_rest_stays() {
    let response = render("haproxy", extension("haproxy.cfg", "defaults", "{{ super() }}    timeout queue 9s"));
    assert_has(content(&response, "haproxy-config"), "server-fin 30s\n    timeout queue 9s\n\nfrontend health");
}

#[test]
fn overriding_a_shared_part_changes_those_that_use_it() {
    let response = render("haproxy", extension("proxy-pod.yaml", "labels", "{{ super() }}    team: {{ 'a: b' }}"));
    assert_has(content(&response, "haproxy-pod"), "    team: \"a: b\"\n");
    let part = "{% include 'hosted-metadata.yaml' %}\n    team: edge\n";
    assert_has(
        content(&render("hosted", json!({"hosted-metadata.yaml": part})), "api-service"),
        "    team: edge\nspec:",
    );
}

#[test]
fn metering_leaves_the_language_as_it_is() {
    let cases = [
        (
            "{% set n = namespace(sum=0) %}{% for i in range(4) %}{% set n.sum = n.sum + i %}{% endfor %}{{ n.sum }}",
            "6",
        ),
        (
            "{% macro twice(x, by=2) %}{{ x * by }}{{ caller() }}{% endmacro %}{% call twice('a') %}b{% endcall %}",
            "aab",
        ),
        (
            "{% from 'parts' import shout %}{% import 'parts' as p %}{{ shout('a') }}{{ p.shout(cluster.name) }}",
            "AQUAY",
        ),
        ("{% for k, v in {'a': 1} | items %}{{ k }}{{ v }}{{ loop.index }}{{ loop.cycle('x') }}{% endfor %}", "a11x"),
        ("{% for x in [[1], 2] recursive %}{{ loop(x) if x is sequence else x }}{% endfor %}", "12"),
        ("{% for g in hosts | groupby('subnet') %}{{ g.list | length }}{% endfor %}", "14"),
        ("{% for key, members in hosts | groupby('state') %}{{ key }}{% endfor %}", "active"),
        (
            "{% filter upper %}a{% endfilter %}{% set b | trim %} b {% endset %}{% with c = b %}{{ c }}{% endwith %}",
            "Ab",
        ),
        ("{{ missing | default('é') }}{{ 1 if missing is defined }}{{- 'x' -}}", "éx"),
        ("{{ dict(**{'a': [1, 2][::-1]}).a[0] }}{{ '%s' | format(*[(3, 4)[1]]) }}", "24"),
    ];
    for (text, wanted) in cases {
        let text = format!("{{% import 'parts' as unused %}}{text}");
        let parts = "{% macro shout(text) %}{{ text | upper }}{% endmacro %}";
        let response = render("haproxy", json!({"haproxy.cfg": text, "parts": parts}));
        assert_eq!(content(&response, "haproxy-config"), wanted, "{text}");
    }
}

#[test]
fn an_unknown_name_suggests_the_nearest() {
    let config = |text: &str| json!({"haproxy.cfg": text});
    let cases = [
        (json!({"haproxy.conf": "x"}), "Did you mean `haproxy.cfg`?"),
        (config("{% extends 'haproxy.cgf' %}"), "no template `haproxy.cgf`. Did you mean `haproxy.cfg`?"),
        (
            extension("haproxy.cfg", "default", ""),
            "line 2: `haproxy.cfg` has no block `default`. Did you mean `defaults`?",
        ),
        (extension("nginx.yaml", "lables", ""), "Did you mean `labels`?"),
        (
            config("\n{{ maxConections }}"),
            "line 2: there is no variable `maxConections`. Did you mean `maxConnections`?",
        ),
        (
            config("{% for s in routes[0].servers %}\n{{ s.adress }}{% endfor %}"),
            "line 2: there is no field `adress`. Did you mean `address`?",
        ),
        (
            extension("haproxy.cfg", "extra", "{{ timeouts.idel }}"),
            "line 3: there is no field `idel`. Did you mean `idle`?",
        ),
        (config("{% if false %}{{ 1 | uper }}{% endif %}"), "Did you mean `upper`?"),
        (config("{% extends 'haproxy.cfg' %}\nlisten stats\n"), "line 2: text outside a block would be lost"),
    ];
    for (templates, wanted) in cases {
        assert_has(&only(&render("haproxy", templates), "invalid-template"), wanted);
    }
}

#[test]
fn an_error_points_at_its_line_in_the_file() {
    for broken in ["{% frob %}", "{{ 1 + 'a' }}", "{{ nothing }}"] {
        let file = format!("templates:\n  haproxy.cfg: |\n    global\n\n      {broken}\n    defaults\n");
        let response = call(json!({"op": "check"}), "haproxy", &file);
        assert_has(&only(&response, "invalid-template"), "5: template `haproxy.cfg`, line 3: ");
        assert_eq!(with_code(&response, "invalid-template")[0]["location"]["source"], "own.yaml");
    }
}

#[test]
fn an_error_in_an_included_part_names_that_part() {
    let response = render("hosted", json!({"hosted-metadata.yaml": "metadata:\n  name: {{ nmae }}\n"}));
    assert_has(&only(&response, "invalid-template"), "template `hosted-metadata.yaml`, line 2");
}

#[test]
fn check_reports_a_broken_template_beside_other_errors_and_if_it_is_not_used() {
    let request =
        json!({"op": "check", "set": {"hosts[cp-1].address": "nowhere"}, "templates": {"nginx.conf": "{% if %}"}});
    let response = call(request, "haproxy", "");
    assert_has(&only(&response, "invalid-value"), "nowhere");
    assert_has(&only(&response, "invalid-template"), "template `nginx.conf`, line 1");
}

#[test]
fn the_result_of_a_yaml_template_must_parse() {
    let cases = [
        (extension("haproxy.yaml", "spec", "  a: [b"), "not valid YAML"),
        (extension("haproxy.yaml", "spec", "  image: \"{{ image }}\""), "no quotes around"),
        (extension("haproxy.yaml", "spec", "  hostNetwork: false"), "`hostNetwork: false`: a key appears twice"),
        (json!({"haproxy.yaml": "just text"}), "not a YAML mapping"),
        (json!({"haproxy.yaml": ""}), "not a YAML mapping"),
        (json!({"haproxy.yaml": "a: {{ {[1]: 2} }}"}), "cannot be YAML"),
    ];
    for (templates, wanted) in cases {
        let response = render("haproxy", templates);
        assert_has(&only(&response, "invalid-template"), wanted);
        assert_eq!(response["artifacts"], json!([]));
    }
}

#[test]
fn an_error_repeats_no_secret_and_is_reported_once_for_all_hosts() {
    let cases = [
        ("keepalived", json!({"keepalived.conf": "{% include authPass %}"})),
        ("keepalived", json!({"keepalived.conf": "{{ authPass | subnet }}"})),
        ("keepalived", json!({"keepalived.conf": "{{ debug() }}"})),
        (
            "kube-vip",
            json!({"kube-vip.yaml": "a: {{ env | map(attribute='value') | select('string') | select('startingwith', 'zq') | first }}: ["}),
        ),
    ];
    for (balancer, templates) in cases {
        assert!(!only(&render(balancer, templates), "invalid-template").contains("zq7"));
    }
}

#[test]
fn the_example_in_the_docs_renders() {
    let example =
        include_str!("../../../docs/templates.md").split("```yaml\n").nth(1).unwrap().split("```").next().unwrap();
    let response = call(json!({"op": "render"}), "haproxy", example);
    assert_has(content(&response, "haproxy-config"), "frontend metrics\n");
    assert_has(content(&response, "haproxy-pod"), "    example.org/cluster: quay\n");
}

#[test]
fn a_config_never_gets_the_word_none() {
    let response = render("haproxy", json!({"haproxy.cfg": "global\n{{ none | with_port(80) }}"}));
    assert_has(&only(&response, "invalid-template"), "line 2: this prints a value that is `none`");
}
