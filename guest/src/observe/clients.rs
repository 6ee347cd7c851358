//! What a host's clients dial: its kubeconfigs, its agent's settings and `/etc/hosts`.

use std::net::IpAddr;

use super::files::Files;
use super::pod::objects;
use crate::document::{Agent, Distribution};
use crate::state::installed::{Client, Dial, HostsEntry};
use crate::syntax::Node;
use crate::syntax::configs::environment;
use crate::values::{Scalar, split_url};

/// A k3s or RKE2 server's kubelet talks to its own process, whatever server its config names.
pub fn dials(files: &Files, is_server: bool) -> Vec<Dial> {
    let from_kubeconfig = |client, path| Some(Dial::new(client, kubeconfig_server(files.get(path)?)?));
    let mut dials = Vec::new();
    for distribution in Distribution::ALL {
        match &distribution.agent {
            None => {
                dials.extend(from_kubeconfig(Client::Kubelet, distribution.kubelet_kubeconfig));
                dials.extend(from_kubeconfig(Client::Admin, distribution.admin_kubeconfig));
            }
            Some(_) if is_server => {}
            Some(agent) => {
                let url = agent_server(files, agent, distribution.worker_services);
                dials.extend(url.map(|url| Dial::new(Client::Kubelet, url)));
            }
        }
    }
    dials
}

/// The server of the cluster that the current context names, or else of the only cluster.
pub fn kubeconfig_server(text: &str) -> Option<String> {
    fn named<'n, 'a>(list: &'n Node<'a>, name: &Node) -> Option<&'n Node<'a>> {
        list.items().iter().find(|item| name.str().is_some() && item.get("name").str() == name.str())
    }
    let config = objects(text).into_iter().next()?;
    let clusters = config.get("clusters");
    let cluster = match (named(config.get("contexts"), config.get("current-context")), clusters.items()) {
        (Some(context), _) => named(clusters, context.at("context.cluster"))?,
        (None, [only]) => only,
        (None, _) => return None,
    };
    cluster.at("cluster.server").str().map(String::from)
}

/// A flag beats a variable, which beats the config file. Among config files, the last wins.
fn agent_server(files: &Files, agent: &Agent, services: &[&str]) -> Option<String> {
    let lines = services.iter().flat_map(|service| environment::lines_of_service(files, service)).collect::<Vec<_>>();
    let by_flag = lines.iter().rev().find_map(|line| {
        let mut words = line.split([' ', '\t', '=', '"', '\'']).filter(|word| !word.is_empty() && *word != "\\");
        words.find(|word| matches!(*word, "--server" | "-s"))?;
        words.next().filter(|url| url.starts_with("https://"))
    });
    let by_variable = || lines.iter().rev().find_map(|line| environment::assigned(line, agent.url_variable));
    let is_config = |path: &str| {
        let rest = path.strip_prefix(agent.config_file);
        rest.is_some_and(|rest| {
            rest.is_empty() || (rest.starts_with(".d/") && (rest.ends_with(".yaml") || rest.ends_with(".yml")))
        })
    };
    let mut configs = files.iter().rev().filter(|(path, _)| is_config(path)).flat_map(|(_, text)| objects(text));
    let stated = by_flag.or_else(by_variable).filter(|url| !url.is_empty()).map(String::from);
    stated.or_else(|| configs.find_map(|config| config.get("server").str().map(String::from)))
}

/// The entries of `/etc/hosts` for `domains`, and for the names in `dials`.
pub fn names(files: &Files, dials: &[Dial], domains: &[&str]) -> Vec<HostsEntry> {
    let dialled = dials.iter().map(|dial| split_url(&dial.url).0.to_lowercase());
    // That entry is the system's own, whoever dials it.
    let names = dialled.chain(domains.iter().map(|domain| domain.to_lowercase())).filter(|name| name != "localhost");
    let text = files.get("/etc/hosts").copied().unwrap_or_default();
    let entries = |name: String| {
        hosts_entries(text, &name).into_iter().map(move |address| HostsEntry { name: name.clone(), address })
    };
    names.flat_map(entries).collect()
}

/// The addresses that a hosts(5) file gives a name.
pub fn hosts_entries(text: &str, name: &str) -> Vec<IpAddr> {
    let address = |line: &str| {
        let mut words = line.split('#').next()?.split_whitespace();
        IpAddr::parse(words.next()?).filter(|_| words.any(|word| word.eq_ignore_ascii_case(name)))
    };
    text.trim_start_matches('\u{feff}').lines().filter_map(address).collect()
}
