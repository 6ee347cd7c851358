.PHONY: lint-installer

# The lab's scenario `Installer` runs it.
dist/installer: $(GO_ENGINE) $(GO_SOURCES) examples/installer/main.go
	go build -C examples/installer $(GO_FLAGS) -o $(abspath $@) .
	@touch $@

lint: lint-installer
lint-installer: setup-lint
	$(call go-lint,examples/installer)
