.PHONY: lint-tests

lint: lint-tests
lint-tests: setup-lint
	export GOFLAGS="$$(go env GOFLAGS) -tags=bench,nodes,vm" && $(call go-lint,tests)
