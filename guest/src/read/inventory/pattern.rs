//! Ansible's host patterns, such as `node[01:20:2].example.org:2222`.

use super::{Refusal, too_many_hosts};
use crate::findings::input::invalid_value;
use crate::limits;
use crate::syntax::Span;
use crate::values::{HostName, Scalar};
use crate::words::quoted;

const LETTERS: &str = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
const LONGEST: usize = 300;

/// The names that a pattern stands for.
pub fn expand(pattern: &str, span: Span) -> Result<Vec<String>, Refusal> {
    let malformed = || -> Refusal {
        let hint = "Write a host's name, or a rising range such as `node[1:3]`, `node[01:20]` or `node-[a:f]`.";
        let message = format!("{} is not a host or a range", quoted(pattern));
        invalid_value::RULE.finding("hosts", message, hint).span(span).into()
    };
    if pattern.is_empty() || pattern.len() > LONGEST {
        return Err(malformed());
    }
    let (mut names, mut rest) = (vec![String::new()], without_port(pattern));
    while let Some((prefix, after)) = rest.split_once('[') {
        let (inside, after) = after.split_once(']').ok_or_else(malformed)?;
        let range = Range::parse(inside).ok_or_else(malformed)?;
        if (range.last - range.first) / range.step >= (limits::HOSTS / names.len()) as u64 {
            return Err(too_many_hosts(span));
        }
        names = names.iter().flat_map(|name| range.words().map(move |word| format!("{name}{prefix}{word}"))).collect();
        rest = after;
    }
    // If the first name of a large range is invalid, all are. Report that once, and not for each name.
    let first = names[0].clone() + rest;
    if names.len() > limits::FINDINGS_OF_A_RULE && HostName::parse(&first).is_none() {
        let message = format!("{} stands for names such as {}, which is not valid", quoted(pattern), quoted(&first));
        return Err(invalid_value::RULE.finding("hosts", message, HostName::hint(&first)).span(span).into());
    }
    Ok(names.into_iter().map(|name| name + rest).collect())
}

fn without_port(pattern: &str) -> &str {
    let is_ipv6 = |host: &str| host.rsplit(']').take(1).any(|end| end.contains(':'));
    match pattern.rsplit_once(':') {
        Some((host, port)) if port.parse::<u16>().is_ok() && !is_ipv6(host) => host,
        _ => pattern,
    }
}

struct Range {
    first: u64,
    last: u64,
    step: u64,
    /// The digits that a number is padded to, or none for letters.
    width: Option<usize>,
}

impl Range {
    fn parse(text: &str) -> Option<Self> {
        let (first, last, step) = match *text.split(':').map(str::trim).collect::<Vec<_>>() {
            [first, last] => (first, last, 1),
            [first, last, step] => (first, last, step.parse::<u32>().ok().filter(|step| *step > 0)?.into()),
            _ => return None,
        };
        let letter = |text: &str| LETTERS.find(text).filter(|_| text.len() == 1).map(|at| at as u64);
        let range = match (letter(first), letter(last)) {
            (Some(first), Some(last)) => Self { first, last, step, width: None },
            _ => {
                let width = if first.starts_with('0') { first.len() } else { 1 };
                let first = if first.is_empty() { 0 } else { first.parse().ok()? };
                (width == 1 || width == last.len()).then_some(Self {
                    first,
                    last: last.parse().ok()?,
                    step,
                    width: Some(width),
                })?
            }
        };
        (range.first <= range.last).then_some(range)
    }

    fn words(&self) -> impl Iterator<Item = String> {
        (self.first..=self.last).step_by(self.step as usize).map(|number| match self.width {
            Some(width) => format!("{number:0width$}"),
            None => LETTERS[number as usize..][..1].to_owned(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(pattern: &str) -> String {
        expand(pattern, Span::NONE).map_or_else(|refusal| refusal.code.into_owned(), |names| names.join(" "))
    }

    #[test]
    fn patterns_expand_as_in_ansible() {
        assert_eq!(names("node[08:10].lan:2222"), "node08.lan node09.lan node10.lan");
        assert_eq!(names("r[1:2]-[a:e:2]"), "r1-a r1-c r1-e r2-a r2-c r2-e");
        assert_eq!(names("n[:1]"), "n0 n1");
        assert_eq!(names("2001:db8::1"), "2001:db8::1");
    }

    #[test]
    fn bad_ranges_are_refused() {
        for pattern in ["n[3:1]", "n[01:100]", "n[1:", "n[1]", "n[1:3:0]", "n[a:3]"] {
            assert_eq!(names(pattern), "invalid-value", "{pattern}");
        }
        for pattern in ["n[0:100000]", "n[0:18446744073709551615]", "n[1:400]-[1:400]"] {
            assert_eq!(names(pattern), "limit-exceeded", "{pattern}");
        }
    }
}
