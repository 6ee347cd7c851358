# As a terminal shows them.
op: check
format: text
sources: [{file: tests/cases/many-faults.yaml}]
