.PHONY: test-limits

test: test-limits
test-limits: $(GO_ENGINE)
	go test -C tests/limits $(GO_FLAGS) -count=1 .
