.PHONY: test-digitalocean

test: test-digitalocean
test-digitalocean: $(GO_ENGINE)
	cd tests/digitalocean && go test $(GO_FLAGS) -count=1 ./...
