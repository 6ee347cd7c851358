.PHONY: test-sarif

test: test-sarif
test-sarif: $(GO_ENGINE)
	go test -C tests/sarif $(GO_FLAGS) -count=1 .
