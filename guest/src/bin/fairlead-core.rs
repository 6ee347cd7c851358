//! The core module, which is also the inside of the component.
#![cfg_attr(target_family = "wasm", no_main)]

#[cfg(not(target_family = "wasm"))]
fn main() {}

#[cfg(target_family = "wasm")]
mod plugin {
    use std::alloc::{GlobalAlloc, Layout, System};
    use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

    use exports::fairlead::plugin::engine::{Artifact, Diagnostic, Endpoint, Guest, Location, Rendering};

    wit_bindgen::generate!({ path: "../wit", world: "plugin" });

    struct Plugin;
    export!(Plugin with_types_in self);

    impl Guest for Plugin {
        fn call(request: String) -> String {
            ::fairlead::call(request.as_bytes()).to_json()
        }

        fn render(cluster: String, hosts: String) -> Rendering {
            let response = ::fairlead::render(&cluster, &hosts);
            let artifacts = response.artifacts.into_iter().map(|artifact| Artifact {
                id: artifact.id,
                kind: artifact.kind.to_string(),
                hosts: artifact.hosts.iter().map(ToString::to_string).collect(),
                path: artifact.path,
                mode: artifact.mode.map(|mode| mode.to_string()),
                secret: artifact.secret,
                content: artifact.content,
                sha256: artifact.sha256,
            });
            let diagnostics = response.diagnostics.into_iter().map(|diagnostic| Diagnostic {
                code: diagnostic.code,
                severity: diagnostic.severity.to_string(),
                message: diagnostic.message,
                hint: diagnostic.hint,
                path: diagnostic.path,
                host: diagnostic.host.map(|host| host.to_string()),
                location: diagnostic.location.map(|at| Location {
                    source: at.source,
                    line: at.line,
                    column: at.column,
                }),
            });
            Rendering {
                ok: response.ok,
                artifacts: artifacts.collect(),
                diagnostics: diagnostics.collect(),
                endpoint: response.endpoint.map(|endpoint| Endpoint {
                    url: endpoint.url,
                    address: endpoint.address.map(|address| address.to_string()),
                    cert_sans: endpoint.cert_sans,
                }),
                plan_json: serde_json::to_string(&response.plan).expect("a step has only string keys"),
            }
        }
    }

    /// Go cannot preempt compiled WebAssembly, so a long call would stall a whole operator at its next garbage
    /// collection. Growing the memory by nothing, now and then, hands control to the host.
    struct Yielding(AtomicU32);

    #[global_allocator]
    static ALLOCATOR: Yielding = Yielding(AtomicU32::new(0));

    // SAFETY: every request goes to the system allocator unchanged.
    unsafe impl GlobalAlloc for Yielding {
        unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
            if self.0.fetch_add(1, Relaxed).is_multiple_of(4096) {
                core::arch::wasm32::memory_grow(0, 0);
            }
            unsafe { System.alloc(layout) }
        }

        unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
            unsafe { System.dealloc(pointer, layout) }
        }

        unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
            unsafe { System.realloc(pointer, layout, size) }
        }
    }
}
