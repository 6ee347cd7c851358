.PHONY: operator test-operator lint-operator

# A static Linux program, for examples/operator/Dockerfile.
operator: $(GO_ENGINE)
	CGO_ENABLED=0 GOOS=linux go build -C examples/operator $(GO_FLAGS) -ldflags '-s -w' -o ../../dist/operator/fairlead-operator .

test: test-operator
test-operator: $(GO_ENGINE) setup-kubernetes
	go test -C examples/operator $(GO_FLAGS) -count 1 -timeout 30m .

lint: lint-operator
lint-operator: setup-lint
	$(call go-lint,examples/operator)
