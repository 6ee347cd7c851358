pub mod losses;

use std::collections::BTreeMap;

use crate::audit::Subject;
use crate::document::{Asset, Text};
use crate::findings::examples::{Example, KUBE_VIP};
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::job::Rendering;
use crate::model::Cluster;
use crate::observe::Files;
use crate::observe::keepalived::election;
use crate::observe::pod::{Pod, objects};
use crate::order::Order;
use crate::state::installed::{HostGroup, Place, Program};
use crate::state::{Installed, Purpose};
use crate::syntax::Span;
use crate::values::HostName;
use crate::words::names;
use losses::{Loss, of_election, of_pod, of_program};

pub static RULE: Rule = Rule {
    code: "lost-on-takeover",
    severity: RuleSeverity::LowerableError,
    finds: "A VIP, a listener, a router id, a password, an image or Services' addresses that the running balancer has, \
        and that neither the new one keeps nor `cluster.giveUp` lists. Services' addresses also count in a `diff` and a \
        `remove`. Another setting or list of backends is a warning, and so is another image that the input names.",
    breaks: "Whoever uses that address or port is cut off. While the hosts differ in their router id or \
        password, two of them hold the VIP. A node that is offline cannot pull another image.",
    example: Example::both(
        "observed:\n  files:\n    cp-1:\n      /etc/kubernetes/manifests/kube-vip.yaml: |\n        kind: Pod\n        spec:\n          containers:\n            - image: ghcr.io/kube-vip/kube-vip:v1.2.3\n              env: [{name: svc_enable, value: \"true\"}]\n",
        &[("", KUBE_VIP)],
        &[("", KUBE_VIP), ("{type: kube-vip}", "{type: kube-vip, metricsPort: 2112, env: {svc_enable: \"true\"}}")],
    ),
};

pub fn check(
    cluster: &Cluster,
    observed: &BTreeMap<HostName, Files>,
    present: &Installed,
    wanted: &Rendering,
    findings: &mut Findings,
) {
    let pods_in =
        |path: &str, text| -> Vec<Pod> { objects(text).iter().flat_map(|object| Pod::all_in(object, path)).collect() };
    let new_pods =
        wanted.artifacts.iter().filter(|artifact| matches!(artifact.purpose, Purpose::StaticPod | Purpose::Workload));
    let new_pods: Vec<_> =
        new_pods.flat_map(|file| pods_in("", &file.content).into_iter().map(move |pod| (file, pod))).collect();
    let mut losses: BTreeMap<Loss, Vec<&HostName>> = BTreeMap::new();
    for HostGroup { hosts, setup } in &present.hosts {
        let programs = || setup.programs.iter();
        let workloads = setup.files.iter().filter(|file| file.purpose == Purpose::Workload).map(|file| &*file.path);
        let manifests = programs().filter_map(Program::manifest).chain(workloads);
        let old_pods: Vec<_> = manifests.flat_map(|path| pods_in(path, observed[&hosts[0]][path])).collect();
        for host in hosts.iter() {
            let of_pods = old_pods.iter().flat_map(|old| {
                let same_program = new_pods.iter().filter(|(_, new)| new.program == old.program);
                of_pod(cluster, old, same_program.min_by_key(|(file, _)| !file.hosts.has(host)).map(|(_, new)| new))
            });
            let new = wanted.installed.on(host);
            let found = of_pods.chain(programs().flat_map(|old| of_program(cluster, old, new)));
            found.filter(|loss| !loss.is_given_up(cluster)).for_each(|loss| losses.entry(loss).or_default().push(host));
        }
    }
    for (Loss { path, what, hint, severity, place, .. }, mut hosts) in losses {
        let span = span_of(cluster, hosts[0], &place);
        hosts.order();
        hosts.dedup();
        let message = format!("the balancer on {} now has {what}; the new one would not", names(&hosts));
        findings.add(RULE.finding(path, message, hint).severity(severity).hosts(hosts).span(span.unwrap_or_default()));
    }
}

/// The same for a balancer whose configs are part of the input, and so belong to no host.
pub fn check_given(cluster: &Cluster, running: &Subject, to: &Installed, findings: &mut Findings) {
    let is_kept = |asset: &Asset| match *asset {
        Asset::Port(port) => to.programs().flat_map(|new| &new.listeners).any(|listener| listener.covers(port)),
        _ => to.programs().flat_map(|new| &new.claims).any(|claim| Asset::Address(claim.address) == *asset),
    };
    let extras = running.extras().into_iter().filter(|(asset, _)| !is_kept(asset));
    let mut losses: Vec<_> = extras.map(|(asset, span)| (Loss::of_asset(asset), span)).collect();
    for instance in running.instances.iter().take(1) {
        let Some(old) = election(&instance.config.directives, instance.block) else { continue };
        let new = to.programs().flat_map(|new| &new.claims).find(|claim| Some(claim.address) == cluster.vip());
        losses.extend(
            new.into_iter().flat_map(|new| of_election(&old, &new.election)).map(|it| (it, instance.block.span())),
        );
    }
    for (loss, span) in
        losses.into_iter().filter(|(loss, _)| cluster.balancer.entry().is_on_hosts() && !loss.is_given_up(cluster))
    {
        let message = format!("the running balancer has {}; the new one would not", loss.what);
        findings.add(RULE.finding(loss.path, message, loss.hint).span(span));
    }
}

/// kube-vip may also hold the addresses of Services, which nothing else that fairlead installs does.
pub fn check_services(cluster: &Cluster, from: &Installed, to: &Installed, findings: &mut Findings) {
    let is_dropped = |old: &Program| old.serves_services && to.programs().all(|new| new.name != old.name);
    if let Some(program) = from.programs().find(|old| is_dropped(old)).filter(|_| !findings.has(RULE.code)) {
        let what = format!("{} now holds addresses for Services, and nothing would after this", program.name);
        let loss = Loss::new("cluster.balancer.type", what, "First move those Services to another balancer.")
            .stopping(Asset::Services);
        if !loss.is_given_up(cluster) {
            findings.add(RULE.finding(loss.path, loss.what, loss.hint));
        }
    }
}

/// Where a place in one of the host's files is in the input.
fn span_of(cluster: &Cluster, host: &HostName, place: &Place) -> Option<Span> {
    let place = place.0.as_ref()?;
    let Text(text, span) = *cluster.document.observed_files()?.get(host)?.get(&place.path)?;
    Some(cluster.sources.within(span, text, text.floor_char_boundary(place.offset)))
}
