//! A file that an editor, a tool or a person saved in another way gives the same document.

use crate::support::*;

const ENDINGS: [&str; 4] = ["yaml", "json", "ini", "tfvars"];

/// Changes every example with one of these endings that `change` has something to do in.
fn assert_same(endings: &[&str], change: impl Fn(&str) -> String) {
    let mut compared = 0;
    for path in files_in("examples").into_iter().chain(files_in("examples/imports")) {
        let clean = read(&path);
        if !endings.iter().any(|ending| path.extension().is_some_and(|own| own == *ending)) || change(&clean) == clean {
            continue;
        }
        let (expected, found) = (import(&clean), import(&change(&clean)));
        assert!(expected["document"].is_object());
        assert_eq!(
            (&found["document"], codes(&found)),
            (&expected["document"], codes(&expected)),
            "{}",
            path.display()
        );
        compared += 1;
    }
    assert!(compared > 0, "no example was changed");
}

#[test]
fn byte_order_mark() {
    assert_same(&ENDINGS, |text| format!("\u{feff}{text}"));
}

#[test]
fn line_ends() {
    assert_same(&ENDINGS, |text| text.replace('\n', "\r\n"));
    assert_same(&ENDINGS, |text| text.trim_end().to_owned());
}

#[test]
fn stray_spaces_and_blank_lines() {
    assert_same(&ENDINGS, |text| format!("\n\n{}\n", text.replace('\n', "  \n")));
    assert_same(&["ini", "tfvars"], |text| text.replace('\n', "\n\n\t").replace(" ip=", "\t ip="));
    assert_same(&["yaml"], |text| text.replace("type: haproxy", "type: ' haproxy '"));
}

#[test]
fn empty_documents() {
    assert_same(&["yaml"], |text| format!("---\n# nothing\n---\n{text}...\n---\nnull\n---\n"));
}

#[test]
fn quoted_numbers() {
    for number in ["6443", "8443", "8081", "8082", "30001"] {
        assert_same(&["yaml", "json"], |text| text.replace(&format!(": {number}"), &format!(": \"{number}\"")));
    }
    assert_same(&["ini", "tfvars"], |text| text.replace("=8081", "='8081'").replace("= 50", "= \"50\""));
    assert_same(&["yaml"], |text| text.replace("active: 3", "active: '3'").replace("minSize: 3", "minSize: '3'"));
}

#[test]
fn letter_case_of_known_values() {
    for word in ["haproxy", "kube-vip", "digitalocean", "Master", "InternalIP", "BareMetalHost"] {
        assert_same(&["yaml"], |text| text.replace(&format!(": {word}"), &format!(": {}", word.to_uppercase())));
    }
    assert_same(&["ini", "tfvars"], |text| text.replace("=haproxy", "=HAProxy").replace("\"master\"", "\"Master\""));
}

#[test]
fn nulls() {
    assert_same(&["yaml"], |text| {
        text.replace("\ncluster:\n", "\nx-note: ~\ncluster:\n  imageRegistry: null\n  anonymousAuth:\n")
    });
    assert_same(&["ini"], |text| text.replace("[all:vars]\n", "[all:vars]\nkube_version=None\nkube_proxy_mode=\n"));
    assert_same(&["tfvars"], |text| format!("{text}ssh_pub_key = null\n"));
}

#[test]
fn yes_and_no() {
    let inventory = example("kubespray-folder/hosts.ini");
    let variables = example("kubespray-folder/group_vars/all/balancer.yml");
    for (word, kind) in [("yes", "kube-vip"), ("'True'", "kube-vip"), ("On", "kube-vip"), ("no", "external")] {
        let response = import_all(&[("i/hosts", &inventory), ("i/group_vars/all", &edited(&variables, "true", word))]);
        assert_eq!(response["document"]["cluster"]["balancer"]["type"], kind, "{word}");
    }
}

#[test]
fn anchors_and_merge_keys() {
    let clean = example("kubekey.yaml");
    let anchored = edited(&clean, "- {name: node1,", "- &first {name: node1,");
    let merged = edited(&anchored, "- {name: node2,", "- {<<: *first, name: node2,");
    assert_eq!(import(&merged)["document"], import(&clean)["document"]);
}

#[test]
fn what_is_ambiguous_names_its_cause() {
    let kubekey = example("kubekey.yaml");
    let cases = [
        (edited(&kubekey, "    port: 6443", "    port: 6443\n    port: 8443"), "appears twice"),
        (edited(&kubekey, "    port: 6443", "\tport: 6443"), "tab"),
        (edited(&example("kubespray-ini.ini"), "ip=192.0.2.11", "ip = 192.0.2.11"), "no spaces around `=`"),
        (edited(&example("exoscale.tfvars"), "\"prod\"", "prod"), "needs double quotes"),
    ];
    for (file, cause) in cases {
        let diagnostic = &import(&file)["diagnostics"][0];
        assert!(text(&diagnostic["message"]).contains(cause) && diagnostic["location"].is_object(), "{diagnostic}");
    }
}

#[test]
fn a_mark_of_pasting_or_saving_is_named_in_the_hint() {
    let cases = [
        (format!("```yaml\n{}```\n", example("kubekey.yaml")), "Markdown fence"),
        (edited(&example("kubekey.yaml"), "kind: Cluster", "kind:\u{a0}Cluster"), "no-break space"),
        (format!("// saved today\n{}", example("ansible-inventory.json")), "no comments"),
        (edited(&example("kubespray-ini.ini"), "\n", "\r"), "lone CR"),
        (edited(&example("exoscale.tfvars"), "\n", "\r"), "lone CR"),
        (format!("a: [}}\nb: |\n  ```\n{}", example("kubekey.yaml")), "brackets"),
    ];
    for (file, cause) in cases {
        let diagnostic = &import(&file)["diagnostics"][0];
        assert!(text(&diagnostic["hint"]).contains(cause) && diagnostic["location"].is_object(), "{diagnostic}");
    }
}

#[test]
fn an_object_with_a_mistyped_kind_is_not_passed_over() {
    for (file, kind) in [("sip.yaml", "BareMetalHost"), ("kops.yaml", "Cluster"), ("kubekey-v4.yaml", "Inventory")] {
        for typo in [format!("kind: {}\n", &kind[1..]), "kind:\n".into()] {
            let response = import(&example(file).replacen(&format!("kind: {kind}\n"), &typo, 1));
            assert_eq!(errors(&response), ["unknown-format"], "{file}: {typo}");
            assert!(text(&response["diagnostics"][0]["hint"]).contains(kind));
        }
    }
}
