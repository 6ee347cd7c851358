//! The inputs that the properties start from: the examples, the cases, and clusters that use every text field.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use serde_json::{Value as Json, json};

use crate::{call, with};

/// Larger cases are about limits, and would only make the runs slow.
const LARGEST_FILE: usize = 20_000;

#[derive(Clone)]
pub struct Sample {
    /// Each file's name and text.
    pub files: Vec<(String, String)>,
}

impl std::fmt::Debug for Sample {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.files.iter().try_for_each(|(name, text)| write!(out, "\n==> {name}\n{text}"))
    }
}

impl Sample {
    pub fn of(name: &str, text: &str) -> Self {
        Self { files: vec![(name.into(), text.into())] }
    }

    pub fn input(&self) -> Json {
        let source =
            |(name, text): &(String, String)| json!({"name": name, "text": text, "fromFolder": self.files.len() > 1});
        json!({"sources": self.files.iter().map(source).collect::<Json>()})
    }
}

pub fn clusters() -> Vec<Sample> {
    include_str!("../clusters.yaml").split("---\n").map(|text| Sample::of("cluster.yaml", text)).collect()
}

pub static ALL: LazyLock<Vec<Sample>> = LazyLock::new(|| {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let examples = entries(&root.join("examples"))
        .into_iter()
        .filter(|path| path.is_file() && path.extension() == Some("yaml".as_ref()));
    let cases = entries(&root.join("tests/cases")).into_iter().filter(|path| !path.ends_with("expected"));
    let samples = examples.chain(cases).map(|path| Sample { files: files(&path, &root) });
    samples.filter(|sample| !sample.files.is_empty()).chain(clusters()).collect()
});

/// Those that render, as fairlead documents.
pub static DOCUMENTS: LazyLock<Vec<Json>> = LazyLock::new(|| {
    let document = |sample: &Sample| {
        let document = call(&with(&sample.input(), json!({"op": "import"}))).document?;
        let document: Json = serde_json::from_str(&fill_placeholders(&document.to_string())).unwrap();
        // A template or a rule may do as it likes.
        let is_plain = document.get("templates").is_none() && document["policy"].get("rules").is_none();
        (is_plain && call(&with(&document, json!({"op": "render"}))).ok).then_some(document)
    };
    let documents: Vec<_> = ALL.iter().filter_map(document).collect();
    assert!(documents.len() >= clusters().len());
    documents
});

fn fill_placeholders(json: &str) -> String {
    let mut parts = json.split("\"<secret:");
    let start = parts.next().unwrap().to_owned();
    parts.fold(start, |filled, part| filled + "\"zq7\"" + part.split_once(">\"").unwrap().1)
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

fn files(path: &Path, root: &Path) -> Vec<(String, String)> {
    if path.is_dir() {
        return entries(path).iter().flat_map(|inner| files(inner, root)).collect();
    }
    let name = path.strip_prefix(root).unwrap().display().to_string();
    fs::read_to_string(path)
        .into_iter()
        .filter(|text| text.len() <= LARGEST_FILE)
        .map(|text| (name.clone(), text))
        .collect()
}
