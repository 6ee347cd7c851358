//! The interface `typed`. It goes by way of `call`, so that the two cannot disagree.

mod request;
mod response;

use crate::Plugin;
use crate::bindings::exports::fairlead::plugin::typed::{Guest, Request, Response};

impl Guest for Plugin {
    fn answer(request: Request) -> Response {
        response::from(match request::to_json(request) {
            Ok(json) => fairlead::call(json.as_bytes()),
            Err(refusal) => *refusal,
        })
    }
}
