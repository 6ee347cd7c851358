module github.com/fairlead-lb/fairlead/tests/sarif

go 1.25.0

require (
	github.com/fairlead-lb/fairlead/go v0.0.0
	github.com/xeipuuv/gojsonschema v1.2.0
)

require (
	github.com/owenrumney/go-sarif/v3 v3.3.1
	github.com/tetratelabs/wazero v1.12.0 // indirect
	github.com/xeipuuv/gojsonpointer v0.0.0-20180127040702-4e3ac2762d5f // indirect
	github.com/xeipuuv/gojsonreference v0.0.0-20180127040603-bd5ef7bd5415 // indirect
	golang.org/x/sys v0.44.0 // indirect
)

replace github.com/fairlead-lb/fairlead/go => ../../go
