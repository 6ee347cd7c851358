mod first_boot;
mod hosts;
mod mutations;
mod pairs;
mod surveys;
mod tally;

use serde_json::{Value as Json, json};

use crate::Response;

fn call(request: &Json) -> Response {
    crate::call(request.to_string().as_bytes())
}

fn render(document: &Json) -> Response {
    let mut request = document.clone();
    request["op"] = "render".into();
    call(&request)
}

fn diff(old: &Json, new: &Json) -> Response {
    call(&json!({"op": "diff", "old": old, "new": new}))
}
