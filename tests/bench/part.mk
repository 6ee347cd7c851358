.PHONY: bench-speed bench-hosts test-bench lint-bench

BENCH = go run -C tests/bench $(GO_FLAGS) .

bench: bench-speed bench-hosts
bench-speed: test-bench dist/kubectl-fairlead setup-kubernetes setup-bench
	$(BENCH) -only peers,audit,plugin,start,stalls,scaling,changes,apply,fleet
	cargo bench --locked -q -p fairlead --bench proof

bench-hosts: $(GO_ENGINE)
	$(BENCH) -only hosts
	cargo run --locked -q -p fairlead-host-test --bin time-calls -- dist/bench/*.json
	cargo bench --locked -q -p fairlead --bench calls -- $(CURDIR)/dist/bench/*.json

# A peer that no longer gives fairlead's output would make the figures meaningless, so `bench-speed` runs this first.
test-bench: $(GO_ENGINE) setup-servers
	go test -C tests/bench $(GO_FLAGS) -count 1 .

lint: lint-bench
lint-bench: setup-lint
	$(call go-lint,tests/bench)
