.PHONY: test-kube

# The tests run programs, which go's cache of results cannot see.
test: test-kube
test-kube: $(GO_ENGINE) setup-kubernetes
	go test -C tests/kube $(GO_FLAGS) -count 1 .
