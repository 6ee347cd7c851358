.PHONY: test-script

test: test-script
test-script: setup-rust setup-servers setup-kubernetes
	cargo build --locked -q -p fairlead --bin fairlead-cli
	cd tests/script && go test $(AS_ROOT) -count=1 -parallel=4 ./...
