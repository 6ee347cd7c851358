module github.com/fairlead-lb/fairlead/examples/installer

go 1.25.0

replace github.com/fairlead-lb/fairlead/go => ../../go

require github.com/fairlead-lb/fairlead/go v0.0.0-00010101000000-000000000000

require (
	github.com/tetratelabs/wazero v1.12.0 // indirect
	golang.org/x/sys v0.44.0 // indirect
)
