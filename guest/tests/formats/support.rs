use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

pub fn repository() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/.."))
}

pub fn read(path: impl AsRef<Path>) -> String {
    let path = repository().join(path);
    fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

pub fn example(name: &str) -> String {
    read(Path::new("examples/imports").join(name))
}

/// The files in a folder, but not those in its folders.
pub fn files_in(folder: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(repository().join(folder)).unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> = paths.filter(|path| path.is_file()).collect();
    files.sort();
    files
}

/// Replaces every occurrence of a text that must be there.
pub fn edited(text: &str, old: &str, new: &str) -> String {
    assert!(text.contains(old), "nothing to replace: {old}");
    text.replace(old, new)
}

pub fn call(request: &Value) -> Value {
    serde_json::from_str(&fairlead::call(request.to_string().as_bytes()).to_json()).unwrap()
}

pub fn request(op: &str, files: &[(&str, &str)]) -> Value {
    let source = |(name, text): &(&str, &str)| json!({"name": name, "text": text, "fromFolder": name.contains('/')});
    json!({"op": op, "sources": files.iter().map(source).collect::<Vec<_>>()})
}

/// A name with a slash in it was found in a folder.
pub fn import_all(files: &[(&str, &str)]) -> Value {
    call(&request("import", files))
}

pub fn import(text: &str) -> Value {
    import_all(&[("input", text)])
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn codes(response: &Value) -> Vec<&str> {
    list(&response["diagnostics"]).iter().map(|diagnostic| text(&diagnostic["code"])).collect()
}

pub fn errors(response: &Value) -> Vec<&str> {
    let errors = list(&response["diagnostics"]).iter().filter(|diagnostic| diagnostic["severity"] == "error");
    errors.map(|diagnostic| text(&diagnostic["code"])).collect()
}

pub fn has_role(host: &Value, role: &str) -> bool {
    list(&host["roles"]).contains(&role.into())
}

/// One field of each imported host that has a role.
pub fn of_hosts<'r>(response: &'r Value, role: &str, field: &str) -> Vec<&'r str> {
    let hosts = list(&response["document"]["hosts"]).iter().filter(|host| has_role(host, role));
    hosts.map(|host| text(&host[field])).collect()
}
