// Package wait polls for something to come true, patiently enough for a loaded machine.
package wait

import (
	"testing"
	"time"
)

const patience = 3 * time.Minute

// Until calls check until it returns nil, and fails the test with its last error if it never does.
func Until(t testing.TB, what string, check func() error) {
	t.Helper()
	deadline := time.Now().Add(patience)
	for {
		err := check()
		if err == nil {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("waited %s until %s: %v", patience, what, err)
		}
		time.Sleep(100 * time.Millisecond)
	}
}
