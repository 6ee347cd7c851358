.PHONY: test-wasip1

test: test-wasip1
test-wasip1: dist/fairlead-wasip1.wasm
	go test -C tests/languages -count=1 .
