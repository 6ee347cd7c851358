.PHONY: test-script lint-script

test: test-script
test-script: setup-servers setup-kubernetes
	cd tests/script && go test -count=1 -parallel=4 ./...

lint: lint-script
lint-script: setup-lint
	cd tests/script && { ! gofmt -l . | grep .; } && go vet ./... && staticcheck ./...
