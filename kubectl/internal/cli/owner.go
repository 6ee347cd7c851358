package cli

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"

	"github.com/fairlead-lb/fairlead/kubectl/internal/dirlock"
)

var ownerID = regexp.MustCompile(`:([A-Z0-9]+)$`)

// An ownerMark names this process in a cluster's lease, and locks a folder of that name while it lives. So the next apply
// on this machine can tell that the lease is a killed one's, which a process id could not across containers.
type ownerMark struct {
	name    string
	lock    io.Closer
	folders []string
}

func newOwnerMark() (*ownerMark, error) {
	machine, _ := os.Hostname()
	id := rand.Text()[:12]
	mark := &ownerMark{name: fmt.Sprintf("%s@%s:%s", cmp.Or(os.Getenv("USER"), os.Getenv("USERNAME"), "somebody"), machine, id)}
	// With no place for the folder, the lease of a killed run just runs out.
	if os.Mkdir(markFolder(id), 0o700) != nil {
		return mark, nil
	}
	var err error
	mark.folders = []string{markFolder(id)}
	if mark.lock, err = dirlock.Try(markFolder(id)); err != nil {
		return nil, errors.Join(err, os.Remove(markFolder(id)))
	}
	return mark, nil
}

func markFolder(id string) string {
	return filepath.Join(os.TempDir(), "fairlead-apply-"+id)
}

func (m *ownerMark) hasEnded(owner string) bool {
	id := ownerID.FindStringSubmatch(owner)
	if id == nil {
		return false
	}
	lock, _ := dirlock.Try(markFolder(id[1]))
	if lock == nil {
		return false
	}
	m.folders = append(m.folders, markFolder(id[1]))
	return lock.Close() == nil
}

func (m *ownerMark) close() {
	if m.lock != nil {
		_ = m.lock.Close()
	}
	for _, folder := range m.folders {
		_ = os.Remove(folder)
	}
}
