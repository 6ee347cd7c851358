.PHONY: test-host update-cases

test: test-host
test-host: $(ENGINE) setup-rust setup-servers setup-kubernetes
	cargo test --locked -p fairlead-host-test

# Uses the native build, which is quicker to make; test-host holds the WebAssembly builds to the same bytes.
update-cases: setup-rust
	cargo build --locked -q -p fairlead --bin fairlead-cli
	cargo run --locked -q -p fairlead-host-test --bin update-cases -- target/debug/fairlead-cli
