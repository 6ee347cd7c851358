//! The settings of a systemd service, in its unit, drop-ins and environment files.

use std::collections::BTreeMap;

/// The lines that set a service up, the weakest first, without comments. `files` maps paths to texts.
pub fn lines_of_service<'a>(files: &BTreeMap<&str, &'a str>, service: &str) -> Vec<&'a str> {
    let (unit, drop_in) = (format!("/{service}.service"), format!("/{service}.service.d/"));
    let environments = [
        format!("/etc/default/{service}"),
        format!("/etc/sysconfig/{service}"),
        format!("/{service}.env"),
        format!("{unit}.env"),
    ];
    // Drop-ins count in the order of their names, and an environment file beats them all.
    let units = files.iter().filter(|(path, _)| path.ends_with(&unit));
    let drop_ins = files.iter().filter(|(path, _)| path.contains(&drop_in) && path.ends_with(".conf"));
    let environments = environments.iter().flat_map(|end| files.iter().filter(move |(path, _)| path.ends_with(end)));
    let lines = units.chain(drop_ins).chain(environments).flat_map(|(_, text)| text.lines()).map(str::trim);
    lines.filter(|line| !line.starts_with(['#', ';'])).collect()
}

/// The value that a line of a unit or of an environment file gives a variable.
pub fn assigned<'l>(line: &'l str, name: &str) -> Option<&'l str> {
    const QUOTES: [char; 2] = ['"', '\''];
    let (before, after) = line.rsplit_once(&format!("{name}="))?;
    if before.ends_with(|letter: char| letter.is_alphanumeric() || letter == '_') {
        return None;
    }
    let is_bare_word = line.contains("Environment=") && !before.ends_with(QUOTES) && !after.starts_with(QUOTES);
    let ends: &[char] = if is_bare_word { &[' ', '\t'] } else { &QUOTES };
    after.strip_prefix(QUOTES).unwrap_or(after).split(ends).next()
}
