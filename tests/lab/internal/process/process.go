// Package process runs a server for a test, and keeps its output for when the test fails.
package process

import (
	"bytes"
	"fmt"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"
)

// A Process is a running program, with its children. Goroutines may share it.
type Process struct {
	cmd  *exec.Cmd
	done chan struct{}

	mu     sync.Mutex
	output bytes.Buffer
}

// Start starts cmd in a process group of its own.
func Start(cmd *exec.Cmd) (*Process, error) {
	p := &Process{cmd: cmd, done: make(chan struct{})}
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.Setpgid = true
	cmd.Stdout, cmd.Stderr = p, p
	// A daemon that outlives the program must not hold up Wait with the pipe that it inherited.
	cmd.WaitDelay = time.Second
	if err := cmd.Start(); err != nil {
		return nil, fmt.Errorf("start %s: %w", cmd, err)
	}
	go func() {
		_ = cmd.Wait() // Err reports the outcome.
		close(p.done)
	}()
	return p, nil
}

// Write collects the program's output.
func (p *Process) Write(text []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.output.Write(text)
}

// Output is all that the program has printed.
func (p *Process) Output() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.output.String()
}

// Tail is the end of the program's output.
func (p *Process) Tail() string {
	const kept = 40
	lines := strings.Split(strings.TrimSpace(p.Output()), "\n")
	return strings.Join(lines[max(0, len(lines)-kept):], "\n")
}

// Done is closed when the program has ended.
func (p *Process) Done() <-chan struct{} { return p.done }

// Running reports whether the program has yet to end.
func (p *Process) Running() bool {
	select {
	case <-p.done:
		return false
	default:
		return true
	}
}

// Err waits for the program to end, and returns an error with its output unless it succeeded.
func (p *Process) Err() error {
	<-p.done
	if p.cmd.ProcessState.Success() {
		return nil
	}
	return fmt.Errorf("%s: %s\n%s", p.cmd, p.cmd.ProcessState, p.Tail())
}

// Signal signals the program alone.
func (p *Process) Signal(signal syscall.Signal) {
	_ = p.cmd.Process.Signal(signal) // It fails only if the program has ended.
}

// SignalAll signals the program and its children.
func (p *Process) SignalAll(signal syscall.Signal) {
	if p.Running() {
		_ = syscall.Kill(-p.cmd.Process.Pid, signal)
	}
}

// Kill ends the program and its children at once, and waits for that.
func (p *Process) Kill() {
	p.SignalAll(syscall.SIGKILL)
	<-p.done
}

// Stop sends signal, and kills the program if it still runs after the grace period.
func (p *Process) Stop(signal syscall.Signal, grace time.Duration) {
	p.Signal(signal)
	select {
	case <-p.done:
	case <-time.After(grace):
		p.Kill()
	}
}
