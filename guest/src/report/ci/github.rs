//! GitHub Actions' workflow commands, which become annotations on a pull request.

use super::repository_path;
use crate::findings::Severity;
use crate::report::excerpt::printable;
use crate::response::Diagnostic;

pub fn github(diagnostics: &[Diagnostic]) -> String {
    diagnostics.iter().map(command).collect()
}

fn command(diagnostic: &Diagnostic) -> String {
    let level = match diagnostic.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Note => "notice",
    };
    let (place, prefix) = match &diagnostic.location {
        Some(at) => {
            let file = property(&repository_path(&at.source));
            let columns = format!("col={},endColumn={}", at.column, at.end_column);
            (format!("file={file},line={},endLine={},{columns},", at.line, at.end_line), String::new())
        }
        None if diagnostic.path.is_empty() => Default::default(),
        None => (String::new(), format!("{}: ", diagnostic.path)),
    };
    let text = data(&format!("{prefix}{}\n{}", diagnostic.message, diagnostic.hint));
    format!("::{level} {place}title={}::{text}\n", property(&diagnostic.code))
}

/// A line end would let the text start a command of its own.
fn data(text: &str) -> String {
    printable(text).replace('%', "%25").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
