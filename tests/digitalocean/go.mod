module github.com/fairlead-lb/fairlead/tests/digitalocean

go 1.25.0

require (
	github.com/digitalocean/godo v1.258.0
	github.com/fairlead-lb/fairlead/go v0.0.0
)

require (
	github.com/google/go-querystring v1.1.0 // indirect
	github.com/hashicorp/go-cleanhttp v0.5.2 // indirect
	github.com/hashicorp/go-retryablehttp v0.7.7 // indirect
	github.com/tetratelabs/wazero v1.12.0 // indirect
	golang.org/x/oauth2 v0.27.0 // indirect
	golang.org/x/sys v0.44.0 // indirect
	golang.org/x/time v0.6.0 // indirect
)

replace github.com/fairlead-lb/fairlead/go => ../../go
