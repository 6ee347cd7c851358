//! Small damage to a file, of the kinds that people and tools do.

use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::samples::Sample;

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "", " ", "\n", "\r", "\t", "\0", ":", ": ", "- ", ",", "#", "=", "\"", "'", "\\", "[", "]", "{", "}", "[]", "{}", "|", ">",
    "&a ", "*a", "<<: ", "!!binary ", "? ", "---\n", "{{", "}}", "{%", "%}", "${", "/", "..", "é", "\u{1f980}", "\u{feff}",
    "\u{2028}", "\u{1b}[2J", "null", "yes", "0", "-1", "1", "65535", "65536", "4294967295", "18446744073709551616", "1e999",
    "0s", "999999h", "::", "::1/0", "2001:db8::1/128", "0.0.0.0/0", "192.0.2.11", "255.255.255.255/33", "[1:3]", "[3:1]",
    "[a:z]", "absent", "draining", "control-plane", "worker", "balancer", "k3s", "rke2", "haproxy", "nginx", "kube-vip",
    "keepalived", "hosted", "digitalocean", "external", "cp-1",
];

#[derive(Clone, Debug)]
enum Edit {
    Insert(&'static str),
    DeleteCharacter,
    ReplaceWord(&'static str),
    CopyWord(Index),
    DeleteLine,
    CopyLine(Index),
    Indent,
    Outdent,
    Truncate,
}

fn edit() -> impl Strategy<Value = Edit> {
    prop_oneof![
        3 => select(PIECES).prop_map(Edit::Insert),
        2 => Just(Edit::DeleteCharacter),
        6 => select(PIECES).prop_map(Edit::ReplaceWord),
        3 => any::<Index>().prop_map(Edit::CopyWord),
        4 => Just(Edit::DeleteLine),
        1 => any::<Index>().prop_map(Edit::CopyLine),
        1 => select(vec![Edit::Indent, Edit::Outdent, Edit::Truncate]),
    ]
}

/// One of the samples, and the same with up to three edits.
pub fn damaged(samples: Vec<Sample>) -> impl Strategy<Value = (Sample, Sample)> {
    let edits = prop::collection::vec((any::<Index>(), any::<Index>(), edit()), 1..=3);
    (select(samples), edits).prop_map(|(original, edits)| {
        let mut sample = original.clone();
        for (file, place, edit) in edits {
            apply(&mut file.get_mut(&mut sample.files).1, place, &edit);
        }
        (original, sample)
    })
}

fn apply(text: &mut String, place: Index, edit: &Edit) {
    let offset = |place: &Index| text.floor_char_boundary(place.index(text.len() + 1));
    let around = |at: usize, ends: &[char]| {
        text[..at].rfind(ends).map_or(0, |end| end + 1)..text[at..].find(ends).map_or(text.len(), |end| at + end)
    };
    let word = |at| around(at, &[' ', '\n', ',', '[', ']', '{', '}', '"', '=']);
    let at = offset(&place);
    let line = around(at, &['\n']);
    let (range, replacement) = match edit {
        Edit::Insert(piece) => (at..at, piece.to_string()),
        Edit::DeleteCharacter => (at..text.ceil_char_boundary(at + 1), String::new()),
        Edit::ReplaceWord(piece) => (word(at), piece.to_string()),
        Edit::CopyWord(from) => (word(at), text[word(offset(from))].to_owned()),
        Edit::DeleteLine => (line, String::new()),
        Edit::CopyLine(from) => (line.start..line.start, format!("{}\n", &text[around(offset(from), &['\n'])])),
        Edit::Indent => (line.start..line.start, "  ".into()),
        Edit::Outdent => (line.clone(), text[line].trim_start().to_owned()),
        Edit::Truncate => (at..text.len(), String::new()),
    };
    text.replace_range(range, &replacement);
}
