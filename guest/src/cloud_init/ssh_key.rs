//! Tells a line of `authorized_keys` from what only looks like one.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use crate::secrets;

/// Each type of key, and how many fields follow the type's name in its body.
const TYPES: [(&str, usize); 8] = [
    ("ssh-ed25519", 1),
    ("ssh-rsa", 2),
    ("ecdsa-sha2-nistp256", 2),
    ("ecdsa-sha2-nistp384", 2),
    ("ecdsa-sha2-nistp521", 2),
    ("sk-ssh-ed25519@openssh.com", 2),
    ("sk-ecdsa-sha2-nistp256@openssh.com", 3),
    ("ssh-dss", 4),
];

#[derive(Debug, PartialEq)]
pub enum Fault {
    Private,
    SeveralLines,
    UnknownType,
    NotBase64,
    OtherType,
    Damaged,
}

pub fn check(line: &str) -> Result<(), Fault> {
    if secrets::is_private_key(line) {
        return Err(Fault::Private);
    }
    if line.contains(|character: char| character.is_control() && character != '\t') {
        return Err(Fault::SeveralLines);
    }
    let typed = |text| {
        let mut words = str::split_ascii_whitespace(text);
        let first = words.next()?;
        Some((*TYPES.iter().find(|(name, _)| *name == first)?, words.next().unwrap_or_default()))
    };
    let ((name, count), body) = typed(line).or_else(|| typed(after_options(line))).ok_or(Fault::UnknownType)?;
    let body = STANDARD.decode(body).ok().filter(|body| !body.is_empty()).ok_or(Fault::NotBase64)?;
    let (inner_name, mut rest) = field(&body).ok_or(Fault::Damaged)?;
    if inner_name != name.as_bytes() {
        return Err(Fault::OtherType);
    }
    for at in 0..count {
        let (value, after) = field(rest).ok_or(Fault::Damaged)?;
        if value.is_empty() || (at == 0 && name.contains("ed25519") && value.len() != 32) {
            return Err(Fault::Damaged);
        }
        rest = after;
    }
    if rest.is_empty() { Ok(()) } else { Err(Fault::Damaged) }
}

/// Options such as `from="a, b"` end at the first space outside quotes.
fn after_options(line: &str) -> &str {
    let (mut is_quoted, mut previous) = (false, ' ');
    let end = line.find(|character: char| {
        is_quoted ^= character == '"' && previous != '\\';
        previous = character;
        character.is_ascii_whitespace() && !is_quoted
    });
    end.map_or("", |end| &line[end..])
}

/// A field with its length in front, and what follows it.
fn field(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let (length, rest) = bytes.split_first_chunk()?;
    rest.split_at_checked(u32::from_be_bytes(*length) as usize)
}

#[cfg(test)]
mod tests {
    use super::*;

    const BODY: &str = "AAAAC3NzaC1lZDI1NTE5AAAAIAcHBwcHBwcHBwcHBwcHBwcHBwcHBwcHBwcHBwcHBwcH";

    #[test]
    fn options_and_comments_may_surround_a_key() {
        for (before, after) in [("", ""), ("", "\tops: #1"), (r#"restrict,command="echo \" ssh-rsa x" "#, " é")] {
            assert_eq!(check(&format!("{before}ssh-ed25519 {BODY}{after}")), Ok(()));
        }
    }

    #[test]
    fn each_fault_is_told_apart() {
        let faults = [
            ("-----BEGIN OPENSSH PRIVATE KEY-----\nAAAA".to_owned(), Fault::Private),
            (format!("ssh-ed25519 {BODY}\nssh-ed25519 {BODY}"), Fault::SeveralLines),
            (BODY.into(), Fault::UnknownType),
            ("~/.ssh/id_ed25519.pub".into(), Fault::UnknownType),
            ("ssh-rsa put-your-key-here".into(), Fault::NotBase64),
            ("ssh-rsa".into(), Fault::NotBase64),
            (format!("ssh-rsa {BODY}"), Fault::OtherType),
            (format!("ssh-ed25519 {}", &BODY[..60]), Fault::Damaged),
            (format!("ssh-ed25519 {BODY}AAAA"), Fault::Damaged),
        ];
        for (line, fault) in faults {
            assert_eq!(check(&line), Err(fault), "{line}");
        }
    }
}
