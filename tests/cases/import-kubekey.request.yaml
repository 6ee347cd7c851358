# Leaves the password out.
op: import
format: text
sources: [{file: tests/cases/kubekey-dual-stack.yaml}]
