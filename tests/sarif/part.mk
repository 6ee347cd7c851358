.PHONY: test-sarif lint-sarif

test: test-sarif
test-sarif: $(GO_ENGINE)
	go test -C tests/sarif $(GO_FLAGS) -count=1 .

lint: lint-sarif
lint-sarif: setup-lint
	$(call go-lint,tests/sarif)
