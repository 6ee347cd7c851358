// Package ssh reaches hosts with the user's own ssh program, so that their config, agent, jump hosts and known hosts hold.
package ssh

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	fairlead "github.com/fairlead-lb/fairlead/go"
	"github.com/fairlead-lb/fairlead/go/runner"
)

// connectionFailed is ssh's own exit status.
const connectionFailed = 255

// asRoot is short and plain, since the user's login shell need not be a POSIX one.
const asRoot = `sh -c 'if [ "$(id -u)" = 0 ]; then exec sh -s -- "$@"; else exec sudo sh -s -- "$@"; fi' sh`

// A terminal would mangle the script. Without the timeouts, a dead host would be waited for without end.
var defaultProgram = []string{"ssh", "-T", "-o", "ConnectTimeout=20", "-o", "ServerAliveInterval=15"}

// A Connector is a [runner.Connector].
type Connector struct {
	// Program replaces ssh, and may have arguments. It is given `[-l USER] [-p PORT] [-i KEY] -- ADDRESS COMMAND`, and
	// must exit with 255 if the connection fails.
	Program []string
}

// Run uses sudo unless the user is root.
func (c Connector) Run(ctx context.Context, host fairlead.Login, command runner.Command) (int, error) {
	argv := slices.Clone(defaultProgram)
	if len(c.Program) > 0 {
		argv = slices.Clone(c.Program)
	}
	if host.User != "" {
		argv = append(argv, "-l", host.User)
	}
	if host.Port != 0 {
		argv = append(argv, "-p", strconv.Itoa(host.Port))
	}
	if host.IdentityFile != "" {
		argv = append(argv, "-i", host.IdentityFile)
	}
	remote := asRoot
	for _, argument := range command.Arguments {
		remote += " '" + strings.ReplaceAll(argument, "'", `'\''`) + "'"
	}

	cmd := exec.CommandContext(ctx, argv[0], append(argv[1:], "--", host.Address, remote)...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(command.Script), command.Stdout, command.Stderr
	// A ControlMaster that ssh starts keeps its output open.
	cmd.WaitDelay = time.Second
	err := cmd.Run()
	switch status := cmd.ProcessState.ExitCode(); {
	case status == connectionFailed:
		return 0, fmt.Errorf("the connection to %s failed", host.Address)
	case status >= 0:
		return status, nil
	}
	return 0, errors.Join(context.Cause(ctx), err)
}
