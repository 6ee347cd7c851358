//! Every case's configs pass the check of the program that will read them.

use std::fs;

use anyhow::{Context, Result};
use fairlead_host_test::cases::{self, Artifact};
use fairlead_host_test::programs::isolated;
use serde_json::Value;

/// Runs `commands` beside a file named `rendered`.
fn check(content: &str, commands: &str, artifact: &Artifact) -> Result<String> {
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("rendered"), content)?;
    isolated(folder.path(), commands).with_context(|| format!("{}: {}", artifact.case, artifact.id))
}

fn files(name: &str) -> Result<Vec<Artifact>> {
    cases::artifacts(|artifact| artifact.path.ends_with(name))
}

#[test]
fn haproxy_accepts_every_config_with_no_warning() -> Result<()> {
    let mut configs = files("/haproxy.cfg")?;
    for mut config_map in cases::artifacts(|artifact| artifact.content.contains("kind: ConfigMap"))? {
        let object: Value = serde_saphyr::from_str(&config_map.content)?;
        config_map.content = object["data"]["haproxy.cfg"].as_str().context("no config in the ConfigMap")?.into();
        configs.push(config_map);
    }
    for config in configs {
        // -dW makes a warning fatal.
        let printed = check(&config.content, "haproxy -c -dW -f rendered", &config)?;
        assert!(!printed.contains("WARNING"), "{}: {printed}", config.case);
    }
    Ok(())
}

#[test]
fn nginx_accepts_every_config_with_no_warning() -> Result<()> {
    // Debian builds the stream module apart; the official image has it built in.
    let commands = r#"nginx -t -e stderr -c "$PWD/rendered" -g "load_module /usr/lib/nginx/modules/ngx_stream_module.so; pid $PWD/pid;""#;
    for config in files("/nginx.conf")? {
        let printed = check(&config.content, commands, &config)?;
        assert!(printed.contains("test is successful") && !printed.contains("[warn]"), "{}: {printed}", config.case);
    }
    Ok(())
}

#[test]
fn keepalived_accepts_every_config_with_no_warning() -> Result<()> {
    for config in files("/keepalived.conf")? {
        let interface =
            config.content.lines().find_map(|line| line.trim().strip_prefix("interface ")).context("no interface")?;
        let commands = format!(
            "ip link add {interface} type bridge; mount -t tmpfs -o mode=755 tmpfs /etc/keepalived; \
             install -m 755 /bin/true /etc/keepalived/fairlead-check.sh; keepalived -t -f rendered"
        );
        assert_eq!(check(&config.content, &commands, &config)?, "", "{}", config.case);
    }
    Ok(())
}

#[test]
fn shellcheck_accepts_every_check_script() -> Result<()> {
    files(".sh")?.iter().try_for_each(|script| check(&script.content, "shellcheck rendered", script).map(drop))
}

#[test]
fn kubeadm_accepts_every_cluster_configuration() -> Result<()> {
    // No current kubeadm reads v1beta2.
    for config in files("/kubeadm.yaml")?.iter().filter(|config| !config.content.contains("v1beta2")) {
        // kubeadm wants a default route, to choose the address that it would advertise. Given no version it looks
        // the newest up, and the closed proxy port makes that fail at once.
        let commands = "ip link add lan type bridge; ip link set lan up; ip address add 192.0.2.2/24 dev lan; \
                        ip route add default via 192.0.2.1; \
                        HTTPS_PROXY=http://127.0.0.1:1 kubeadm config validate --config rendered";
        assert!(check(&config.content, commands, config)?.ends_with("ok\n"), "{}", config.case);
    }
    Ok(())
}
