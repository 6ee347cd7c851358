.PHONY: test-lab lint-lab

test: test-lab
test-lab: setup-servers setup-kubernetes
	cd tests/lab && go test -count=1 ./...

lint: lint-lab
lint-lab: setup-lint
	cd tests/lab && test -z "$$(gofmt -l . | tee /dev/stderr)" && go vet ./... && staticcheck ./...
