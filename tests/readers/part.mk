.PHONY: test-readers

test: test-readers
test-readers: setup-rust setup-servers
	cargo build --locked -q -p fairlead --bin fairlead-cli
	go test -C tests/readers -count 1 .
