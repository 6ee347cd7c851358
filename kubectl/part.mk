.PHONY: release refresh-profile test-kubectl lint-kubectl

PLUGIN_SOURCES := kubectl/go.mod kubectl/go.sum kubectl/main.go kubectl/default.pgo $(filter-out %_test.go,$(wildcard kubectl/internal/*/*.go executors/go.* executors/*/*.go))
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64

build: dist/kubectl-fairlead
dist/kubectl-fairlead: $(GO_ENGINE) $(GO_SOURCES) $(PLUGIN_SOURCES)
	go build -C kubectl $(GO_FLAGS) -ldflags '-s -w' -o ../$@ .
	@touch $@

# Go's compiler reads this profile by itself, and inlines the small functions with which wazero validates the module.
refresh-profile: $(GO_ENGINE)
	go test -C kubectl $(GO_FLAGS) -trimpath -run '^$$' -bench Start -benchtime 8s -o ../dist/cli.test -cpuprofile default.pgo ./internal/cli

release: $(GO_ENGINE)
	CGO_ENABLED=0 GOFLAGS="$$(go env GOFLAGS) -trimpath" scripts/release dist/release $(PLATFORMS)

# The end-to-end tests run programs, which go's cache of test results cannot see.
test: test-kubectl
test-kubectl: dist/kubectl-fairlead setup-kubernetes
	go test -C kubectl ./internal/input ./internal/outdir
	go test -C tests/kubectl -count 1 -timeout 30m .

lint: lint-kubectl
lint-kubectl: setup-lint
	$(call go-lint,kubectl)
