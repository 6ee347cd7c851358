//! `explain`, `schema` and `version`: the operations that need no cluster.

use crate::findings::{Findings, Rule};
use crate::policy::{catalogue, severity};
use crate::report::Outcome;
use crate::response::{Response, Revision, RulePage, Versions};

pub fn explain(code: Option<&str>) -> Outcome {
    let wanted = catalogue::all().filter(|rule| code.is_none_or(|code| code.eq_ignore_ascii_case(rule.code)));
    let page = |rule: &Rule| RulePage {
        code: rule.code,
        severity: rule.default_severity(),
        summary: rule.finds,
        page: rule.page(),
    };
    let pages: Vec<_> = wanted.map(page).collect();
    let mut findings = Findings::default();
    if let (Some(code), []) = (code, &*pages) {
        findings.add(severity::unknown_code("code", code));
    }
    Outcome { findings, response: Response { rules: Some(pages), ..Response::default() }, work: None }
}

pub fn schema() -> Outcome {
    // A test keeps this file equal to what the types give; generating it here would add to the module's size.
    let schema = serde_json::from_str(include_str!("../../../docs/schema.json")).expect("the schema is JSON");
    answer(Response { schema: Some(schema), ..Response::default() })
}

pub fn version() -> Outcome {
    let version = Versions { engine: env!("CARGO_PKG_VERSION"), contract: "1.0.0", revision: Revision::default() };
    answer(Response { version: Some(version), ..Response::default() })
}

fn answer(response: Response) -> Outcome {
    Outcome { response, ..Outcome::of(Findings::default()) }
}
