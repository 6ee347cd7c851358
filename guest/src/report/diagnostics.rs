//! Findings to diagnostics: in the order of the user's files, each with its line and column.

use std::collections::HashSet;

use super::object_fields::Objects;
use crate::findings::{Finding, Findings};
use crate::order::Order;
use crate::response::Diagnostic;
use crate::syntax::Sources;

pub fn locate(findings: Findings, sources: &Sources) -> Vec<Diagnostic> {
    let mut findings = findings.into_vec();
    findings.iter_mut().for_each(|finding| finding.span = sources.first_line(finding.span));
    findings.order_by_key(|finding| finding.span.start);
    let locations: Vec<_> = sources.locate_all(findings.iter().map(|finding| finding.span)).collect();
    let mut objects = Objects::new(sources);
    let diagnostic = |(Finding { code, severity, path, message, hint, mut hosts, cluster, span, .. }, location)| {
        let mut seen = HashSet::new();
        hosts.retain(|host| seen.insert(host.clone()));
        Diagnostic {
            object: objects.field_at(span, &path),
            code: code.into_owned(),
            severity,
            message,
            hint,
            path,
            span,
            host: hosts.first().cloned(),
            hosts,
            cluster: cluster.map(|name| name.to_string()),
            location,
        }
    };
    findings.into_iter().zip(locations).map(diagnostic).collect()
}
