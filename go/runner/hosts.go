package runner

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"unicode"
)

// readsAtOnce bounds the connections of work that changes nothing.
const readsAtOnce = 32

// linesKept is how much of a script's output an error repeats.
const linesKept = 12

// onEach does work for some hosts at once, and gives all of their errors in the hosts' order.
func onEach(hosts []string, atOnce int, work func(host string) error) error {
	errs, slots := make([]error, len(hosts)), make(chan struct{}, atOnce)
	var running sync.WaitGroup
	for i, host := range hosts {
		slots <- struct{}{}
		running.Go(func() {
			errs[i] = work(host)
			<-slots
		})
	}
	running.Wait()
	return errors.Join(errs...)
}

// An outcome is how a script ended.
type outcome struct {
	host   string
	status int
	lines  []string
}

// run runs a script, and hands each line that it prints to onLine. With a stdout, that gets the script's own.
func (j *job) run(ctx context.Context, host, script string, arguments []string, stdout io.Writer, onLine func(string)) (outcome, error) {
	result := outcome{host: host}
	login, isKnown := j.logins[host]
	switch {
	case ctx.Err() != nil:
		return result, context.Cause(ctx)
	case j.Hosts == nil || !isKnown:
		return result, &HostError{Host: host, Unreachable: true, Err: errors.New("the runner has no way to reach it")}
	}
	var guard sync.Mutex
	note := func(line string) {
		guard.Lock()
		defer guard.Unlock()
		line = strings.TrimPrefix(line, "fairlead: ")
		result.lines = append(result.lines, line)
		if onLine != nil {
			onLine(line)
		}
	}
	out, complaints := &lineWriter{each: note}, &lineWriter{each: note}
	if stdout == nil {
		stdout = out
	}
	var err error
	result.status, err = j.Hosts.Run(ctx, login, Command{Script: script, Arguments: arguments, Stdout: stdout, Stderr: complaints})
	out.flush()
	complaints.flush()
	if err != nil {
		return result, &HostError{Host: host, Unreachable: true, Err: fmt.Errorf("%w%s", err, result.tail())}
	}
	return result, nil
}

func (o outcome) failure() error {
	return &HostError{Host: o.host, Err: fmt.Errorf("the script ended with status %d%s", o.status, o.tail())}
}

func (o outcome) tail() (text string) {
	for _, line := range o.lines[max(0, len(o.lines)-linesKept):] {
		text += "\n  " + line
	}
	return text
}

// A lineWriter hands on whole lines. It keeps a host's control characters off the user's terminal.
type lineWriter struct {
	each    func(string)
	partial []byte
}

func (w *lineWriter) Write(data []byte) (int, error) {
	w.partial = append(w.partial, data...)
	for {
		line, rest, isWhole := bytes.Cut(w.partial, []byte("\n"))
		if !isWhole {
			return len(data), nil
		}
		w.partial = rest
		if text := strings.TrimSpace(string(line)); text != "" {
			w.each(strings.Map(printable, text))
		}
	}
}

func (w *lineWriter) flush() {
	_, _ = w.Write([]byte("\n"))
}

func printable(character rune) rune {
	if unicode.IsControl(character) {
		return ' '
	}
	return character
}
