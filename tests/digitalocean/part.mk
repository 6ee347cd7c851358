.PHONY: test-digitalocean

test: test-digitalocean
test-digitalocean: $(GO_ENGINE) dist/kubectl-fairlead
	cd tests/digitalocean && go test $(GO_FLAGS) -count=1 ./...
