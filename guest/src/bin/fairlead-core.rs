//! The core module, which is also the inside of the component.
#![cfg_attr(target_family = "wasm", no_main)]

#[cfg(not(target_family = "wasm"))]
fn main() {}

#[cfg(target_family = "wasm")]
mod plugin {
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

    /// Not part of the WIT interface. The Go library calls it once, and starts every call from the memory that it leaves.
    #[unsafe(no_mangle)]
    extern "C" fn fairlead_warm_up() {
        /// Enough that a call for some hundreds of hosts need not grow the memory.
        const SPARE_BYTES: usize = 384 << 10;
        ::fairlead::warm_up();
        std::hint::black_box(Vec::<u8>::with_capacity(SPARE_BYTES));
    }
}
