.PHONY: engine test-guest test-corpus lint-rust generate

WASM := target/wasm32-unknown-unknown/release
# Everything that decides the engine's bytes.
ENGINE_SOURCES := Cargo.toml Cargo.lock allocator/Cargo.toml guest/Cargo.toml docs/schema.json $(sort $(shell find allocator/src guest/src wit -type f))
ENGINE := dist/fairlead.core.wasm dist/fairlead.wasm dist/fairlead-cli.wasm dist/fairlead-wasip1.wasm dist/bindgen/fairlead_bg.wasm

build: engine
engine: $(ENGINE)

dist/fairlead.wasm dist/fairlead-cli.wasm dist/fairlead-wasip1.wasm dist/bindgen/fairlead_bg.wasm: dist/fairlead.core.wasm ;

# Panic messages name source files, so the paths are remapped to keep this machine out of the module.
dist/fairlead.core.wasm: $(ENGINE_SOURCES) package/src/main.rs | setup-rust setup-wasm-opt
	CARGO_ENCODED_RUSTFLAGS="$$(scripts/remap-paths)" \
		cargo build --locked --release -p fairlead --target wasm32-unknown-unknown
	cargo run --locked -q -p fairlead-package -- $(WASM) dist

test: test-guest
test-guest: setup-rust
	cargo test --locked -p fairlead

# Reads published files that are not in this repository.
test-corpus: setup-rust
	FAIRLEAD_CORPUS=$(abspath $(FAIRLEAD_CORPUS)) FAIRLEAD_BALANCER_CORPUS=$(abspath $(FAIRLEAD_BALANCER_CORPUS)) \
		cargo test --locked -p fairlead --test formats corpus -- --ignored

# Rewrites the schema and the rule pages from the code.
generate: setup-rust
	FAIRLEAD_UPDATE=1 cargo test --locked -p fairlead --lib generated

# `cargo fmt` would miss the modules that a macro declares.
lint: lint-rust
lint-rust: setup-rust
	git ls-files -co --exclude-standard '*.rs' | xargs rustfmt --edition 2024 --check
	cargo clippy --locked --workspace --all-targets -- -D warnings
	cargo clippy --locked -p fairlead -p fairlead-allocator --target wasm32-unknown-unknown -- -D warnings
