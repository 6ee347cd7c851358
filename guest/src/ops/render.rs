//! `check`, `render` and `script`.

use super::cluster::{check, chosen_host, require_renderable, with_cluster};
use super::topology::{probe_targets, topology};
use crate::change::take_over;
use crate::findings::{Findings, Severity};
use crate::model::Cluster;
use crate::plan::Situation;
use crate::rendering::{Rendering, render};
use crate::report::{Outcome, Work, kubeadm_control_plane, objects_to_apply};
use crate::request::{Format, Input, Op, Options};
use crate::response::{Endpoint, Response};
use crate::rules::document::retired_revision;
use crate::syntax::Sources;

pub fn run<'a>(input: Input<'a>, options: &Options, sources: &mut Sources<'a>) -> Outcome {
    let mut findings = Findings::default();
    let result = with_cluster(input, options, sources, &mut findings, |_, cluster, findings| {
        let only_checks = options.op == Some(Op::Check);
        if only_checks {
            retired_revision::finding(cluster).into_iter().for_each(|note| findings.add(note.severity(Severity::Note)));
        } else {
            require_renderable(cluster, findings);
            chosen_host(cluster, options, findings);
        }
        // Some faults show only in rendering, so `check` renders too if the input has anything that could cause one.
        let may_fail_late = cluster.document.templates.is_some()
            || cluster.stated.cloud_init.is_some()
            || cluster.document.observed.is_some();
        let renders =
            check(cluster, options, findings) && cluster.balancer_type.is_some() && (!only_checks || may_fail_late);
        let rendering = renders.then(|| take_over(cluster, render(cluster, findings), findings));
        let response = Response {
            topology: (options.topology == Some(true)).then(|| topology(cluster)),
            probe_targets: (options.probe_targets == Some(true)).then(|| probe_targets(cluster)),
            ..about_cluster(cluster)
        };
        (response, rendering.filter(|_| !only_checks).map(|rendering| work(cluster, rendering, options, findings)))
    });
    let (response, work) = result.unwrap_or_default();
    Outcome { findings, response, work }
}

fn work(cluster: &Cluster, rendering: Rendering, options: &Options, findings: &mut Findings) -> Work {
    let printed = match options.format {
        Some(Format::Capi) => kubeadm_control_plane(cluster, &rendering, findings),
        Some(Format::Manifests) => objects_to_apply(&rendering.artifacts, findings),
        _ => None,
    };
    let mut work = Work::new(cluster, rendering, &Situation::Install);
    work.printed = printed;
    work
}

pub fn about_cluster(cluster: &Cluster) -> Response {
    let endpoint =
        Endpoint { url: cluster.url(), address: cluster.balancer.address(cluster), cert_sans: cluster.cert_names() };
    let balancer = cluster.balancer_type;
    Response { balancer, endpoint: Some(endpoint), ..Response::default() }
}
