//! `check`, `render` and `script`.

mod machines;

use super::cluster::{check, chosen_host, is_cut_short, require_renderable, with_cluster};
use super::topology::{probe_targets, topology};
use crate::audit::{self, Subject};
use crate::balancers;
use crate::change::rules::lost_on_takeover;
use crate::change::{self, Goal, ProvedPlan, start};
use crate::findings::{Findings, Severity};
use crate::job::Rendering;
use crate::model::Cluster;
use crate::policy;
use crate::read::Reading;
use crate::rendering::render;
use crate::report::{Outcome, Work, kubeadm_control_plane, objects_to_apply};
use crate::request::{Format, Input, Op, Options};
use crate::response::{Endpoint, Response};
use crate::rules::document::{dropped_step, retired_revision};
use crate::rules::endpoint::{missing_cert_san, proxied_endpoint, unreachable_server};
use crate::state::Installed;
use crate::syntax::Sources;

pub fn run<'a>(input: Input<'a>, options: &Options, sources: &mut Sources<'a>) -> Outcome {
    let mut findings = Findings::default();
    let result = with_cluster(input, options, sources, &mut findings, |reading, cluster, findings| {
        let running = reading.given.as_ref().map(|given| given.subject(cluster));
        answer(reading, running.as_ref(), cluster, options, findings)
    });
    let (response, work) = result.unwrap_or_default();
    Outcome { findings, response, work }
}

pub fn answer(
    reading: &Reading,
    running: Option<&Subject>,
    cluster: &Cluster,
    options: &Options,
    findings: &mut Findings,
) -> (Response, Option<Work>) {
    let only_checks = options.op == Some(Op::Check);
    // The other operations replace a running balancer, so its faults do not matter to them.
    if let Some(running) = running.filter(|_| only_checks) {
        audit::check(running, findings);
    }
    let response = Response {
        topology: (options.topology == Some(true)).then(|| topology(cluster)),
        probe_targets: (options.probe_targets == Some(true)).then(|| probe_targets(cluster)),
        audited: running.map(|running| audit::summary(running, cluster.sources)),
        ..about_cluster(cluster)
    };
    if only_checks && reading.is_derived() {
        // The document is only derived, and what its rules would find is not true of the running balancer.
        policy::severity::check(cluster, findings);
        unreachable_server::check(cluster, findings);
        missing_cert_san::check(cluster, findings);
        return (response, None);
    } else if only_checks {
        retired_revision::finding(cluster).into_iter().for_each(|note| findings.add(note.severity(Severity::Note)));
    } else {
        require_renderable(cluster, findings);
        chosen_host(cluster, options, findings);
    }
    // Some faults show only in rendering, so `check` renders too if the input has anything that could cause one.
    let may_fail_late = cluster.document.templates.is_some()
        || cluster.stated.cloud_init.is_some()
        || cluster.document.observed.is_some();
    let passes = match &reading.cluster_api {
        Some(input) => machines::check(cluster, input, options, findings),
        None => check(cluster, options, findings),
    };
    let renders = passes && cluster.balancer_type.is_some() && (!only_checks || may_fail_late);
    let work = renders.then(|| render(cluster, findings)).and_then(|wanted| {
        if let Some(running) = running.filter(|_| !only_checks) {
            lost_on_takeover::check_given(cluster, running, &wanted.installed, findings);
        }
        let printed =
            reading.cluster_api.as_ref().and_then(|input| kubeadm_control_plane(cluster, &wanted, input, findings));
        if reading.has_stand_ins() {
            return Some(Work::only_printing(printed));
        }
        let plan = plan(start::unknown(cluster, &wanted.installed), cluster, &wanted, findings)?;
        (!only_checks).then(|| work(cluster, wanted, plan, printed, options, findings))
    });
    if reading.has_stand_ins() {
        machines::refuse_files(options, findings);
        let is_known = reading.cluster_api.as_ref().is_some_and(|input| input.variables.is_empty());
        let endpoint = response.endpoint.filter(|_| is_known);
        return (Response { balancer: response.balancer, endpoint, ..Response::default() }, work);
    }
    (response, work)
}

/// The plan from a state, as the hosts' files correct it, to a rendering.
pub fn plan(mut from: Installed, cluster: &Cluster, wanted: &Rendering, findings: &mut Findings) -> Option<ProvedPlan> {
    let to = &wanted.installed;
    if let Some(observation) = start::observe(cluster, &from, to, findings) {
        let unexpected = start::foreign(&observation.installed, &observation.files, &from, to);
        lost_on_takeover::check(cluster, &observation.files, &unexpected, wanted, findings);
        from = observation.over(from, to);
    }
    lost_on_takeover::check_services(cluster, &from, to, findings);
    if is_cut_short(findings) {
        return None;
    }
    let plan = change::plan(&from, &Goal::of(cluster, wanted), findings)?;
    proxied_endpoint::check(cluster, &plan.steps, findings);
    Some(plan)
}

fn work(
    cluster: &Cluster,
    rendering: Rendering,
    plan: ProvedPlan,
    printed: Option<String>,
    options: &Options,
    findings: &mut Findings,
) -> Work {
    let printed = match options.format {
        Some(Format::Manifests) => objects_to_apply(&rendering.artifacts, findings),
        _ => printed,
    };
    if options.format == Some(Format::Manifests) || options.op == Some(Op::Function) {
        dropped_step::check(&plan.steps, &rendering.artifacts, options.op == Some(Op::Function), findings);
    }
    let mut work = Work::new(cluster, plan, rendering.artifacts, Some(rendering.installed));
    (work.printed, work.images) = (printed, Some(rendering.images));
    work
}

pub fn about_cluster(cluster: &Cluster) -> Response {
    let endpoint = Endpoint {
        url: cluster.url(),
        address: cluster.balancer.address(cluster),
        address6: cluster.endpoint.address6,
        cert_sans: cluster.cert_names(),
    };
    let (balancer, provider) = (cluster.balancer_type, balancers::installer(cluster).at_provider(cluster));
    Response { balancer, provider, endpoint: Some(endpoint), ..Response::default() }
}
