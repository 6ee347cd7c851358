//! Finds the files that were given twice, as a policy is that lies in the folder which it checks.

use std::collections::HashMap;

use crate::request::File;

/// Each file once, in the place where it first came.
pub fn each_once<'a>(files: Vec<File<'a>>) -> Vec<File<'a>> {
    let (mut unique, mut by_name) = (Vec::<File>::with_capacity(files.len()), HashMap::<_, Vec<usize>>::new());
    for file in files {
        // Files of one name and length are few, and their texts need no hashing.
        let alike = by_name.entry((parts(file.name).next(), file.text.len(), file.template)).or_default();
        match alike.iter().rev().take(MOST_COMPARED).find(|&&at| is_same(&unique[at], &file)) {
            Some(&at) => {
                unique[at].is_policy |= file.is_policy;
                unique[at].from_folder &= file.from_folder;
            }
            None => {
                alike.push(unique.len());
                unique.push(file);
            }
        }
    }
    unique
}

/// Every host's folder may hold a `vars.yml` of the same length.
const MOST_COMPARED: usize = 16;

/// From the file's own name upwards.
fn parts(path: &str) -> impl Iterator<Item = &str> {
    path.rsplit(['/', '\\']).filter(|part| !matches!(*part, "" | "." | ".."))
}

/// One path may be absolute, and the other relative.
fn is_same(left: &File, right: &File) -> bool {
    parts(left.name).zip(parts(right.name)).all(|(left, right)| left == right) && left.text == right.text
}
