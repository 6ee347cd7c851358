.PHONY: test-lab lint-lab bench-failover bench-quiet

LAB_NEEDS := dist/kubectl-fairlead setup-servers setup-kubernetes
# The tests run programs, which go's cache of results cannot see.
LAB_TEST = go test -C tests/lab -count 1 $(AS_ROOT)
QUIET ?= 2m

test: test-lab
test-lab: $(LAB_NEEDS)
	$(LAB_TEST) -timeout 30m ./...

bench: bench-failover bench-quiet
bench-failover: $(LAB_NEEDS)
	$(LAB_TEST) -tags bench -timeout 1h -run TestFigures

bench-quiet: $(LAB_NEEDS)
	$(LAB_TEST) -tags bench -timeout 0 -run TestQuietConnections -quiet $(QUIET)

lint: lint-lab
lint-lab: setup-lint
	export GOFLAGS="$$(go env GOFLAGS) -tags=bench" && $(call go-lint,tests/lab)
