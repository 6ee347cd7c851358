# Each part keeps its own targets in a part.mk, and adds them to build, test, lint or bench.
export FAIRLEAD_TOOLS ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/fairlead-tools
export PATH := $(FAIRLEAD_TOOLS)/rust/bin:$(FAIRLEAD_TOOLS)/bin:$(PATH):/usr/sbin:/sbin
# Makes make itself look commands up in the PATH above.
SHELL := /usr/bin/env sh

.DEFAULT_GOAL := build
.DELETE_ON_ERROR:
.PHONY: build test lint bench demo clean lint-shell

# For `go test`: only root may make namespaces.
AS_ROOT = $(if $(filter 0,$(shell id -u)),,-exec 'sudo env PATH="$(PATH)"')

include guest/part.mk $(wildcard host-test/part.mk go/part.mk executors/part.mk kubectl/part.mk web/part.mk examples/*/part.mk tests/part.mk tests/*/part.mk)

setup-%:
	@scripts/setup $*

demo: dist/kubectl-fairlead
	dist/kubectl-fairlead render examples/haproxy.yaml
	rm -rf dist/demo
	dist/kubectl-fairlead render examples/haproxy.yaml --out dist/demo

lint: lint-shell
lint-shell: setup-lint
	git grep -IlE --untracked '^(#!/(usr/)?bin/(env )?(ba)?sh|# shellcheck shell=)' -- ':!*.j2' ':!*.go' ':!*.rs' ':!*.md' | xargs shellcheck -x

clean:
	rm -rf dist target
