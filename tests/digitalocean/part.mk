.PHONY: test-digitalocean lint-digitalocean

test: test-digitalocean
test-digitalocean: $(GO_ENGINE)
	cd tests/digitalocean && go test $(GO_FLAGS) -count=1 ./...

lint: lint-digitalocean
lint-digitalocean: setup-lint
	$(call go-lint,tests/digitalocean)
