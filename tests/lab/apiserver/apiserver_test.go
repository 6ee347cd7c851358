package apiserver_test

import (
	"strings"
	"testing"

	"github.com/fairlead-lb/fairlead/tests/lab/apiserver"
)

func TestStart_badFlag(t *testing.T) {
	_, err := apiserver.Start(t.Context(), "--no-such-flag")
	if err == nil || !strings.Contains(err.Error(), "unknown flag: --no-such-flag") {
		t.Fatalf("want the server's own complaint, got %v", err)
	}
}
