.PHONY: test-docs update-docs

DOCS_NEEDS := dist/kubectl-fairlead setup-kubernetes setup-servers

# The pages run programs, which go's cache of test results cannot see.
test: test-docs
test-docs: $(DOCS_NEEDS)
	go test -C tests/docs -count 1 .

update-docs: $(DOCS_NEEDS)
	go test -C tests/docs -count 1 -run TestTranscripts . -update
