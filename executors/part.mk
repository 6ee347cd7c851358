.PHONY: test-executors lint-executors

# These need no server. tests/kube and tests/digitalocean have the rest.
test: test-executors
test-executors:
	go test -C executors ./...

lint: lint-executors
lint-executors: setup-lint
	$(call go-lint,executors)
