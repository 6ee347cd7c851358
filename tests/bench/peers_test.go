package main

import (
	"testing"

	fairlead "github.com/fairlead-lb/fairlead/go"
)

// Setting a contest up compares the two sides, and ends the program if they differ.
func TestPeersGiveTheSameOutput(t *testing.T) {
	engine := must(fairlead.New(ctx, fairlead.WithCompileFirst()))
	for _, setUp := range []contest{againstTemplates, againstJSON, againstHelm, againstOPA} {
		setUp(engine, 6)
		setUp(engine, 100)
	}
	againstHAProxy(engine, t.TempDir())
}
