.PHONY: test-limits lint-limits

test: test-limits
test-limits: $(GO_ENGINE)
	go test -C tests/limits $(GO_FLAGS) -count=1 .

lint: lint-limits
lint-limits: setup-lint
	$(call go-lint,tests/limits)
