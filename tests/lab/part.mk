.PHONY: test-lab test-nodes test-nodes-quick test-vm bench-nodes bench-failover bench-quiet

LAB_NEEDS := dist/kubectl-fairlead setup-servers setup-kubernetes
# The tests run programs, which go's cache of results cannot see.
LAB_TEST = go test -C tests/lab -count 1 $(AS_ROOT)
SUDO = $(if $(filter 0,$(shell id -u)),,sudo env PATH=$(PATH))
QUIET ?= 2m

test: test-lab
test-lab: $(LAB_NEEDS)
	$(LAB_TEST) -timeout 30m ./...

# `make test-nodes SCENARIO=Haproxy` runs one scenario.
SCENARIO ?= .*
TAGS = nodes
test: test-nodes-quick
test-nodes-quick: SCENARIO = (Quick|Installer)
test-nodes: dist/released/kubectl-fairlead
test-nodes test-nodes-quick bench-nodes: $(LAB_NEEDS) dist/installer setup-nodes
	root=$$($(SUDO) tests/lab/nodes/root/build $(FAIRLEAD_TOOLS)) && \
		go test -C tests/lab -count 1 -tags $(TAGS) -timeout 2h -v -run '^Test$(SCENARIO)$$' \
		-exec "$(SUDO) env FAIRLEAD_NODE_ROOT=$$root FAIRLEAD_KUBE_VIP=$(abspath $(FAIRLEAD_KUBE_VIP)) \
			FAIRLEAD_RELEASED=$(abspath dist/released/kubectl-fairlead)" ./nodes

# The upgrade's scenario starts from what this version sets up.
RELEASED := 1ec92398fd3c
dist/released/kubectl-fairlead:
	mkdir -p dist/released/source
	git archive $(RELEASED) go kubectl | tar -x -C dist/released/source
	go build -C dist/released/source/kubectl -o $(abspath $@) .

test-vm: $(LAB_NEEDS) setup-nodes setup-vm
	root=$$($(SUDO) tests/lab/nodes/root/build $(FAIRLEAD_TOOLS)) && \
		image=$$($(SUDO) tests/lab/vm/build-image $(FAIRLEAD_TOOLS) $$root) && \
		go test -C tests/lab -count 1 -tags vm -timeout 1h -v -run '^Test$(SCENARIO)$$' \
		-exec "$(SUDO) env FAIRLEAD_NODE_ROOT=$$root FAIRLEAD_VM_IMAGE=$$image" ./vm

bench-nodes: SCENARIO = Figures.*
bench-nodes: TAGS = nodes,bench

bench: bench-failover bench-quiet
bench-failover: $(LAB_NEEDS)
	$(LAB_TEST) -tags bench -timeout 1h -run TestFigures

bench-quiet: $(LAB_NEEDS)
	$(LAB_TEST) -tags bench -timeout 0 -run TestQuietConnections -quiet $(QUIET)
