.PHONY: test-python

dist/python/installed: examples/python/requirements.txt | setup-servers
	python3 -m venv dist/python
	dist/python/bin/pip install -q --disable-pip-version-check -r $<
	touch $@

test: test-python
test-python: dist/fairlead.wasm dist/python/installed dist/kubectl-fairlead
	tests/consumer/agrees dist/python/bin/python examples/python/render.py dist/fairlead.wasm
