//! The cases that every host runs.
//!
//! A case is a file or a folder in `tests/cases/`, `examples/` or `examples/imports/`, which is rendered. One named
//! `*.request.yaml` is a whole request instead, in which `{file: PATH}` stands for a source from this repository.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::repository;

pub struct Case {
    pub name: String,
    pub request: Value,
}

/// What `tests/cases/expected/` holds for a case. Other hosts need nothing else.
#[derive(Serialize, Deserialize)]
pub struct Expected {
    pub request: Value,
    /// Of the response's exact bytes.
    pub sha256: String,
    pub response: Value,
}

/// An artifact of an expected response.
#[derive(Deserialize)]
pub struct Artifact {
    #[serde(skip)]
    pub case: String,
    pub id: String,
    pub kind: String,
    pub hosts: Vec<String>,
    #[serde(default)]
    pub path: String,
    pub content: String,
    pub sha256: String,
}

pub fn expected_dir() -> PathBuf {
    repository().join("tests/cases/expected")
}

impl Case {
    pub fn expected_path(&self) -> PathBuf {
        expected_dir().join(format!("{}.json", self.name))
    }

    pub fn expected(&self) -> Result<Expected> {
        let text = fs::read(self.expected_path()).with_context(|| format!("{}: run `make update-cases`", self.name))?;
        Ok(serde_json::from_slice(&text)?)
    }
}

pub fn all() -> Result<Vec<Case>> {
    let mut cases: Vec<Case> = Vec::new();
    for (folder, prefix) in [("tests/cases", ""), ("examples", "example-"), ("examples/imports", "example-import-")] {
        for path in entries(&repository().join(folder))? {
            let file_name = name_of(&path);
            if (folder == "examples" && !file_name.ends_with(".yaml"))
                || file_name == "expected"
                || file_name.ends_with(".md")
            {
                continue;
            }
            let name = format!("{prefix}{}", file_name.split('.').next().unwrap_or_default());
            ensure!(cases.iter().all(|case| case.name != name), "two cases are named {name}");
            cases.push(Case { name, request: request(&path).with_context(|| path.display().to_string())? });
        }
    }
    Ok(cases)
}

/// Every distinct artifact of the cases' expected responses that is `wanted`. There must be some.
pub fn artifacts(wanted: impl Fn(&Artifact) -> bool) -> Result<Vec<Artifact>> {
    let mut found: Vec<Artifact> = Vec::new();
    for case in all()? {
        let Expected { request, response, .. } = case.expected()?;
        for artifact in serde_json::from_value::<Vec<Artifact>>(response["artifacts"].clone())? {
            let artifact = Artifact { case: case.name.clone(), ..artifact };
            let is_masked = request["op"] == "diff" && crate::sha256(&artifact.content) != artifact.sha256;
            if !is_masked && wanted(&artifact) && found.iter().all(|known| known.sha256 != artifact.sha256) {
                found.push(artifact);
            }
        }
    }
    ensure!(!found.is_empty(), "no case has such an artifact");
    Ok(found)
}

fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    if folder.exists() {
        paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<_>>()?;
    }
    paths.sort();
    Ok(paths)
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into()
}

fn request(path: &Path) -> Result<Value> {
    if !name_of(path).ends_with(".request.yaml") {
        return Ok(json!({"op": "render", "sources": sources(path, &name_of(path), false)?}));
    }
    let mut request = serde_saphyr::from_str(&fs::read_to_string(path)?)?;
    load_files(&mut request)?;
    Ok(request)
}

fn sources(path: &Path, name: &str, from_folder: bool) -> Result<Vec<Value>> {
    if !path.is_dir() {
        let mut source = json!({"name": name, "text": fs::read_to_string(path)?});
        if from_folder {
            source["fromFolder"] = true.into();
        }
        return Ok(vec![source]);
    }
    let inner = entries(path)?.into_iter().map(|entry| sources(&entry, &format!("{name}/{}", name_of(&entry)), true));
    Ok(inner.collect::<Result<Vec<_>>>()?.concat())
}

fn load_files(request: &mut Value) -> Result<()> {
    if let Some(listed) = request.get_mut("sources").and_then(Value::as_array_mut) {
        let load = |source: &Value| match source["file"].as_str().map(|file| repository().join(file)) {
            Some(path) => sources(&path, &name_of(&path), false),
            None => Ok(vec![source.clone()]),
        };
        *listed = listed.iter().map(load).collect::<Result<Vec<_>>>()?.concat();
    }
    ["old", "new"].into_iter().try_for_each(|side| request.get_mut(side).map_or(Ok(()), load_files))
}
