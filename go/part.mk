.PHONY: refresh-module check-module test-go lint-go soak

# Every Go build here embeds the engine that was just built, not the committed copy: depend on GO_ENGINE and pass
# GO_FLAGS to the go command.
GO_ENGINE := dist/fairlead.core.wasm dist/overlay.json
GO_FLAGS := -overlay $(CURDIR)/dist/overlay.json
GO_SOURCES := go/go.mod go/go.sum $(filter-out %_test.go,$(wildcard go/*.go go/runner/*.go go/runner/ssh/*.go go/internal/sandbox/*.go go/internal/hostlists/*.go))

# Lints the Go module in the folder $(1).
go-lint = cd $(1) && { ! gofmt -l . | grep .; } && go vet ./... && staticcheck ./...

# Checked on every run, since the paths in it change when the checkout moves.
dist/overlay.json: overlay = {"Replace": {"$(CURDIR)/go/fairlead.core.wasm": "$(CURDIR)/dist/fairlead.core.wasm"}}
dist/overlay.json: FORCE
	@mkdir -p dist
	@echo '$(overlay)' | cmp -s - $@ || echo '$(overlay)' >$@
FORCE:

# `go get` runs no build, so the module is committed. Its bytes differ between machines; its sources' digest does not.
refresh-module: dist/fairlead.core.wasm
	cp dist/fairlead.core.wasm go/fairlead.core.wasm
	@scripts/module-digest $(ENGINE_SOURCES) >go/fairlead.core.digest
	go run -C go ./internal/generate >dist/generated.go
	mv dist/generated.go go/generated.go

check-module: stale = { echo '$(1) is stale: run `make refresh-module` and commit the result' >&2; exit 1; }
check-module:
	@scripts/module-digest $(ENGINE_SOURCES) | cmp -s - go/fairlead.core.digest || $(call stale,go/fairlead.core.wasm)
	@go run -C go ./internal/generate | cmp -s - go/generated.go || $(call stale,go/generated.go)

# Each example compiles the module, which takes the race detector too long.
test: test-go
test-go: $(GO_ENGINE)
	go test -C go $(GO_FLAGS) -race -run ^Test . ./runner/...
	go test -C go $(GO_FLAGS) -run ^Example . ./admission

bench: soak
soak: $(GO_ENGINE)
	go test -C go $(GO_FLAGS) -count 1 -timeout 1h -v -run TestEngine_soak . -soak-calls 100000

lint: lint-go
lint-go: setup-lint
	$(call go-lint,go)
