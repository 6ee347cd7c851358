package digitalocean_test

import (
	"os/exec"
	"strings"
	"testing"
)

func TestPlugin_takesItsTokenFromTheEnvironment(t *testing.T) {
	account := newAccount(t)
	for _, test := range []struct {
		token  string
		status int
		says   string
	}{{token, 1, "create-balancer, at the provider"}, {"", 2, "set DIGITALOCEAN_ACCESS_TOKEN"}, {"a-wrong-token", 2, "401"}} {
		apply := exec.Command("../../dist/kubectl-fairlead", "apply", "../../examples/digitalocean.yaml", "--dry-run")
		apply.Env = append(apply.Environ(), "FAIRLEAD_CACHE_DIR=", "DIGITALOCEAN_API_URL="+account.url, "DIGITALOCEAN_ACCESS_TOKEN="+test.token)
		output, err := apply.CombinedOutput()
		leaks := test.token != "" && strings.Contains(string(output), test.token)
		if apply.ProcessState.ExitCode() != test.status || !strings.Contains(string(output), test.says) || leaks {
			t.Errorf("with the token %q: %v\n%s", test.token, err, output)
		}
	}
	if len(account.changes) > 0 {
		t.Errorf("a dry run sent %v", account.changes)
	}
}
