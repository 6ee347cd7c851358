.PHONY: test-consumer lint-consumer

test: test-consumer
test-consumer: dist/fairlead.core.wasm dist/kubectl-fairlead
	tests/consumer/from-git

lint: lint-consumer
lint-consumer: setup-lint
	$(call go-lint,examples/go)
