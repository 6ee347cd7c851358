//! The build for browsers.
#![cfg_attr(target_family = "wasm", no_main)]

#[cfg(not(target_family = "wasm"))]
fn main() {}

#[cfg(target_family = "wasm")]
mod binding {
    use wasm_bindgen::prelude::wasm_bindgen;

    #[wasm_bindgen]
    extern "C" {
        #[wasm_bindgen(js_namespace = console, js_name = error)]
        fn log_error(message: &str);
    }

    #[wasm_bindgen(start)]
    fn start() {
        fairlead_allocator::give_no_turns();
        std::panic::set_hook(Box::new(|panic| log_error(&format!("fairlead: {panic}"))));
    }

    /// Answers a JSON request with a JSON response. Bad input is a diagnostic in the response, not an exception.
    #[wasm_bindgen]
    pub fn call(request: &str) -> String {
        fairlead::call(request.as_bytes()).to_json()
    }
}
