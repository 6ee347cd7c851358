package docs

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var exactVersion = regexp.MustCompile(`/@v/v[^/]+\.(info|mod|zip)$`)

// sharedEnvironment keeps Go's caches where they are, though each page has another HOME. It also starts a module proxy like
// a company's, which has the dependencies and refuses all else. A page that makes it refuse anything fails the test.
func sharedEnvironment(t *testing.T) []string {
	output(t, "go", "mod", "download", "-C", "go")
	output(t, "go", "mod", "download", "-C", "executors")
	downloads := filepath.Join(output(t, "go", "env", "GOMODCACHE"), "cache", "download")
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		file := filepath.Join(downloads, r.URL.Path)
		if _, err := os.Stat(file); err != nil || !exactVersion.MatchString(file) || strings.Contains(r.URL.Path, "fairlead") {
			t.Errorf("the go command looked up %s", r.URL.Path)
			http.Error(w, "not on the list", http.StatusForbidden)
			return
		}
		http.ServeFile(w, r, file)
	}))
	t.Cleanup(proxy.Close)

	environment := []string{"STRICT_PROXY=" + proxy.URL, "FAIRLEAD_CACHE_DIR=" + t.TempDir()}
	for _, name := range []string{"GOCACHE", "GOMODCACHE", "GOENV"} {
		environment = append(environment, name+"="+output(t, "go", "env", name))
	}
	return environment
}
