//go:build unix

package dirlock

import (
	"errors"
	"io"
	"os"
	"syscall"
)

// Try gives nil if another run has the folder. The kernel frees the lock of a run that was killed.
func Try(dir string) (io.Closer, error) {
	folder, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	if err = syscall.Flock(int(folder.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err == nil {
		return folder, nil
	}
	if errors.Is(err, syscall.EWOULDBLOCK) {
		err = nil
	}
	return nil, errors.Join(err, folder.Close())
}
