package e2e

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

func TestKrew(t *testing.T) {
	sh := newShell(t)
	check(t, os.Mkdir(sh.path("bin"), 0o755))
	sh.run(0, "go", "build", "-C", here, "-ldflags", "-s -w", "-o", sh.path("bin/kubectl-krew"), "sigs.k8s.io/krew/cmd/krew")
	sh.run(0, filepath.Join(repository, "scripts", "release"), "release", runtime.GOOS+"/"+runtime.GOARCH)
	sh.run(0, "sh", "-c", "cd release && sha256sum -c checksums.txt")
	archives, _ := filepath.Glob(sh.path("release/*.tar.gz"))

	// dist/ comes off the path, so that the only plugin is the one that krew installs. krew needs git.
	path := sh.path("bin") + ":" + sh.path("krew/bin") + ":/usr/bin:/bin"
	sh = sh.withEnv("PATH="+path, "KREW_ROOT="+sh.path("krew"), "KREW_NO_UPGRADE_CHECK=1", "GIT_ALLOW_PROTOCOL=file")
	sh.run(1, "kubectl", "fairlead", "version")
	sh.run(0, "kubectl", "krew", "install", "--manifest", "release/fairlead.yaml", "--archive", archives[0])
	sh.run(0, "kubectl", "fairlead", "render", "cluster.yaml").stdout.has("haproxy.cfg")
}
