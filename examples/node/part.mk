.PHONY: test-node

examples/node/node_modules/.package-lock.json: examples/node/package-lock.json
	cd examples/node && npm ci --ignore-scripts --no-audit --no-fund

test: test-node
test-node: dist/fairlead.wasm examples/node/node_modules/.package-lock.json dist/kubectl-fairlead
	cd examples/node && npm run --silent transpile
	tests/consumer/agrees node examples/node/render.js
	node examples/node/runs.js examples/haproxy.yaml >dist/runs.txt
	dist/kubectl-fairlead render examples/haproxy.yaml -o json | node tests/languages/runs.js | diff - dist/runs.txt
