//! `select`: which of a folder's files count. Every host that reads a folder asks this, so that all read the same.

use std::collections::{BTreeMap, HashSet};

use super::archive::RECORD;
use crate::findings::Findings;
use crate::order::Order;
use crate::read::Files;
use crate::report::Outcome;
use crate::request::{Input, Options};
use crate::response::{LeftOut, Response, Selection};
use crate::syntax::Sources;

const HIDDEN: &str = "its name starts with a dot";
const OUTPUT: &str = "it holds fairlead's own output";
const UNREAD: &str = "fairlead reads nothing in it";

pub fn run<'a>(input: Input<'a>, options: &Options, sources: &mut Sources<'a>) -> Outcome {
    let entries = options.entries.as_deref().unwrap_or_default();
    // The folder that the user chose is read, whatever it is called or holds.
    let outputs: HashSet<_> = entries.iter().filter_map(|entry| entry.strip_suffix(RECORD)).collect();
    let (mut read, mut left_out) = (Vec::new(), BTreeMap::new());
    for (entry, at) in entries.iter().zip(0..) {
        match passed_over(entry, &outputs) {
            Some(part) => left_out.extend([part]),
            None => read.push(at),
        }
    }
    read.order_by_key(|&at: &u32| entries[at as usize].split('/').collect::<Vec<_>>());
    left_out.extend(Files::add(input.files, sources).unread().iter().map(|source| (source.name, UNREAD)));
    let left_out = left_out.into_iter().map(|(name, why)| LeftOut { name: name.into(), why }).collect();
    let response = Response { selection: Some(Selection { read, left_out }), ..Response::default() };
    Outcome { response, ..Outcome::of(Findings::default()) }
}

/// The topmost part of a path that does not count, and why.
fn passed_over<'e>(entry: &'e str, outputs: &HashSet<&str>) -> Option<(&'e str, &'static str)> {
    let mut parts = entry.split_inclusive('/');
    let mut end = parts.next()?.len();
    parts.find_map(|part| {
        end += part.len();
        let is_output = part.ends_with('/') && outputs.contains(&entry[..end]);
        part.starts_with('.').then_some(HIDDEN).or(is_output.then_some(OUTPUT)).map(|why| (&entry[..end], why))
    })
}
