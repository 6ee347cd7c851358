//! The engine as native code, which is the limit for every WebAssembly host.

mod timing;

fn main() {
    timing::time_requests("native", |request| fairlead::call(request.as_bytes()).to_json());
}
