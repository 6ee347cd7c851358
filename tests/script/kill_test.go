package script_test

import (
	"os"
	"strconv"
)

// killAtEachCall kills a script before its first call of a program that makes a change take effect, then before its second,
// and so on. Each round calls reset, afterKill, and, once a second run has ended, afterRerun.
func (sh *shell) killAtEachCall(script string, reset, afterKill, afterRerun func()) {
	sh.t.Helper()
	spied := sh.spying("dd", "mv", "rm", "systemctl", "truncate")
	for call := 0; !sh.t.Failed(); call++ {
		check(os.RemoveAll("/var/lib/fairlead"))
		reset()
		write("/run/count", "0\n", 0o644)
		status, output := spied.with("KILL_AT=" + strconv.Itoa(call)).try(script)
		if status == 0 && call > 0 {
			sh.t.Logf("killed at %d calls", call)
			return
		}
		if status != -1 {
			sh.t.Fatalf("exit status %d, though call %d should have killed it\n%s", status, call, output)
		}
		afterKill()
		sh.exits(0, script)
		afterRerun()
		sh.exits(0, script, "--check")
		if sh.t.Failed() {
			sh.t.Logf("that was the kill at call %d, after:\n%s", call, output)
		}
	}
}
