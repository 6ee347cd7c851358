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
    for mut holder in cases::artifacts(|artifact| artifact.kind == "manifest" && artifact.id.ends_with("-config"))? {
        let object: Value = serde_saphyr::from_str(&holder.content)?;
        let data = object.get("data").unwrap_or(&object["stringData"]);
        holder.content = data["haproxy.cfg"].as_str().context("no config in the object")?.into();
        configs.push(holder);
    }
    for config in configs {
        // -dW makes a warning fatal.
        let printed = check(&config.content, "haproxy -c -dW -f rendered", &config)?;
        assert!(!printed.contains("WARNING"), "{}: {printed}", config.case);
    }
    Ok(())
}

#[test]
fn haproxy_binds_a_low_port_with_its_pods_rights_and_serves_without_them() -> Result<()> {
    let of_case = |id: &str| cases::artifacts(|artifact| artifact.case == "haproxy-low-port" && artifact.id == id);
    let (config, pod) = (&of_case("haproxy-config")?[0], &of_case("haproxy-pod")?[0]);
    let pod: Value = serde_saphyr::from_str(&pod.content)?;
    let context = &pod["spec"]["containers"][0]["securityContext"];
    let added = context["capabilities"]["add"].as_array().context("no capabilities")?.iter().filter_map(Value::as_str);
    let capabilities: String = added.map(|name| format!(",+{}", name.to_lowercase())).collect();
    // The image's entry point adds -W -db, and it is stopped by SIGUSR1.
    let commands = format!(
        "install -m 600 rendered own.cfg
        setpriv --reuid {user} --no-new-privs --bounding-set=-all{capabilities} haproxy -W -db -f own.cfg >log 2>&1 &
        trap 'kill -9 $! 2>/dev/null || :' EXIT
        curl -sS --noproxy '*' --retry 20 --retry-delay 1 --retry-all-errors http://127.0.0.1:8081/healthz
        ss -Hltn 'sport = :443'
        grep -E '^(Uid|CapEff)' /proc/$(cut -d' ' -f1 /proc/$!/task/$!/children)/status
        kill -USR1 $!; timeout 20 tail --pid $! -f /dev/null",
        user = context["runAsUser"]
    );
    let printed = check(&config.content, &commands, config)?;
    for wanted in ["config ", "127.0.0.1:443", "Uid:\t99\t99\t99", "CapEff:\t0000000000000000"] {
        assert!(printed.contains(wanted), "{printed}");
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
            "ip link add {interface} type bridge; mount -t tmpfs -o mode=755 tmpfs /usr/libexec; \
             install -D -m 755 /bin/true /usr/libexec/keepalived/fairlead-check.sh; keepalived -t -f rendered"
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
