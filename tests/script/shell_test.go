package script_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

// baseTools is all that a script may assume: its PATH holds nothing else.
var baseTools = strings.Fields(`awk base64 cat chmod chown cp cut date dd env grep id ln md5sum mkdir mv readlink rm rmdir sed sh
	sha256sum sleep sort stat sync tail test timeout tr truncate wc`)

// A shell runs scripts the way `ssh HOST sh` does, on standard input.
type shell struct {
	t    *testing.T
	argv []string
	bin  string
	env  []string
}

// onShells runs body on a new machine for each shell. With busybox, the tools are busybox's too.
func onShells(t *testing.T, body func(t *testing.T, sh *shell)) {
	if os.Getenv(insideVariable) == "" {
		t.Parallel()
	}
	for _, name := range []string{"dash", "busybox", "bash"} {
		t.Run(name, func(t *testing.T) { onShell(t, name, body) })
	}
}

func onShell(t *testing.T, name string, body func(t *testing.T, sh *shell)) {
	onMachine(t, func(t *testing.T) {
		program := must(exec.LookPath(name))
		sh := &shell{t: t, bin: t.TempDir()}
		sh.argv = map[string][]string{"dash": {program}, "busybox": {program, "sh"}, "bash": {program, "--posix"}}[name]
		if name == "busybox" {
			sh.link(program, baseTools...)
		} else {
			sh.install(baseTools...)
		}
		sh.install("flock")
		sh.standIn("systemctl", "systemctl")
		body(t, sh)
	})
}

func (sh *shell) link(program string, names ...string) {
	for _, name := range names {
		check(os.Symlink(program, filepath.Join(sh.bin, name)))
	}
}

func (sh *shell) install(names ...string) {
	for _, name := range names {
		sh.link(must(exec.LookPath(name)), name)
	}
}

func (sh *shell) uninstall(name string) {
	check(os.Remove(filepath.Join(sh.bin, name)))
}

func (sh *shell) standIn(file string, names ...string) {
	sh.link(must(filepath.Abs("testdata/stand-ins/"+file)), names...)
}

// seesNoListeners lets the test's own servers stand where a pod's would.
func (sh *shell) seesNoListeners() {
	write(filepath.Join(sh.bin, "ss"), "#!/bin/sh\n", 0o755)
}

func (sh *shell) with(env ...string) *shell {
	next := *sh
	next.env = slices.Concat(sh.env, env)
	return &next
}

// spying returns a shell whose calls of these programs go through testdata/stand-ins/spy.
func (sh *shell) spying(names ...string) *shell {
	spies := &shell{bin: sh.t.TempDir()}
	spies.standIn("spy", names...)
	return sh.with("PATH="+spies.bin+":"+sh.bin, "REAL_PATH="+sh.bin)
}

// scratchRoot returns an empty folder, and a shell that has it as FAIRLEAD_ROOT.
func (sh *shell) scratchRoot() (string, *shell) {
	root := filepath.Join(sh.t.TempDir(), "a root")
	check(os.Mkdir(root, 0o755))
	return root, sh.with("FAIRLEAD_ROOT=" + root)
}

func (sh *shell) command(script string, args ...string) *exec.Cmd {
	launch := []string{"-c", `SCRIPT_GROUP=$$ exec "$@"`, "-"}
	cmd := exec.Command("/bin/sh", slices.Concat(launch, sh.argv, []string{"-s", "--"}, args)...)
	cmd.Env = append([]string{"PATH=" + sh.bin, "HOME=/var/lib"}, sh.env...)
	cmd.Stdin = strings.NewReader(script)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return cmd
}

// try returns a script's exit status, which is -1 if it was killed, and its output.
func (sh *shell) try(script string, args ...string) (int, string) {
	cmd := sh.command(script, args...)
	output, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil {
		sh.t.Fatal(err)
	}
	return cmd.ProcessState.ExitCode(), string(output)
}

func (sh *shell) exits(status int, script string, args ...string) string {
	sh.t.Helper()
	got, output := sh.try(script, args...)
	if got != status {
		sh.t.Fatalf("with %q: exit status %d, want %d\n%s", args, got, status, output)
	}
	return output
}

func (sh *shell) fails(script, message string, args ...string) {
	sh.t.Helper()
	if output := sh.exits(2, script, args...); !strings.Contains(output, message) {
		sh.t.Fatalf("the output lacks %q:\n%s", message, output)
	}
}

// converges checks that --check sees work and leaves it undone, that a run does it, and that nothing is left then.
// It returns the run's output.
func (sh *shell) converges(script string, args ...string) string {
	sh.t.Helper()
	sh.leavesAlone(1, script, append(args, "--check"))
	output := sh.exits(0, script, args...)
	sh.isConverged(script, args...)
	return output
}

func (sh *shell) isConverged(script string, args ...string) {
	sh.t.Helper()
	sh.leavesAlone(0, script, append(args, "--check"))
	sh.leavesAlone(0, script, args)
}

func (sh *shell) leavesAlone(status int, script string, args []string) {
	sh.t.Helper()
	watched := func() tree {
		found := stamps("/etc", "/var/lib", os.TempDir())
		// A wait makes and removes its own folder in here.
		delete(found, "/var/lib/fairlead")
		calls, _ := os.ReadFile("/run/calls")
		found["/run/calls"] = string(calls)
		return found
	}
	before := watched()
	sh.exits(status, script, args...)
	sameTree(sh.t, "changed by a run with ["+strings.Join(args, " ")+"]", watched(), before)
}

// steps makes a script of the whole runtime and these lines, to try actions with arguments that no plan has.
func steps(lines ...string) string {
	script := "{\n"
	for _, file := range must(filepath.Glob("../../guest/src/script/runtime/*.sh")) {
		script += strings.ReplaceAll(read(file), "\n. ./", "\n# ./")
	}
	return script + "phase_joined() {\n" + strings.Join(lines, "\n") + "\n}\nmain '' \"$@\" </dev/null\n}\n"
}

// unit gives the stand-in systemctl a service that runs these commands whenever it starts.
func unit(name, commands string) {
	write("/run/units/"+name, commands+"\n", 0o644)
}
