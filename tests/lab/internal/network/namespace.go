package network

import (
	"errors"
	"fmt"
	"os"
	"runtime"

	"golang.org/x/sys/unix"
)

// Go cannot end the main thread, so it must never be the one that enters a host.
func init() { runtime.LockOSThread() }

// namespaces are held as open files, not found by process number: a number can pass to one of the machine's processes.
type namespaces []*os.File

// The first kind must be the network.
func openNamespaces(pid int, kinds ...string) (namespaces, error) {
	var all namespaces
	for _, kind := range kinds {
		file, err := os.Open(fmt.Sprintf("/proc/%d/ns/%s", pid, kind))
		if err != nil {
			all.close()
			return nil, err
		}
		all = append(all, file)
	}
	return all, nil
}

func (n namespaces) networkOnly() namespaces { return n[:1] }

func (n namespaces) close() {
	for _, file := range n {
		file.Close()
	}
}

// enter calls do on a thread that has joined the namespaces. The thread ends afterwards.
func enter[T any](n namespaces, do func() (T, error)) (result T, err error) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		runtime.LockOSThread()
		if err = n.join(); err == nil {
			result, err = do()
		}
	}()
	<-done
	return result, err
}

func (n namespaces) join() error {
	// A thread that shares its working directory cannot change its mount namespace.
	if err := unix.Unshare(unix.CLONE_FS); err != nil {
		return err
	}
	for _, file := range n {
		raw, err := file.SyscallConn()
		if err != nil {
			return err
		}
		closed := raw.Control(func(fd uintptr) { err = unix.Setns(int(fd), 0) })
		if err := errors.Join(closed, err); err != nil {
			return fmt.Errorf("enter the host: %w", err)
		}
	}
	return nil
}
