.PHONY: test-script lint-script

test: test-script
test-script: setup-rust setup-servers setup-kubernetes
	cargo build --locked -q -p fairlead --bin fairlead-cli
	cd tests/script && go test -count=1 -parallel=4 ./...

lint: lint-script
lint-script: setup-lint
	cd tests/script && { ! gofmt -l . | grep .; } && go vet ./... && staticcheck ./...
