module github.com/fairlead-lb/fairlead/tests/lab

go 1.25.0

require (
	go.yaml.in/yaml/v3 v3.0.4
	golang.org/x/sys v0.47.0
)
