package outdir

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
)

// transaction changes a folder by renames that it can undo.
type transaction struct {
	root *os.Root
	// scratch holds new files before they are moved in, and old ones after they are moved out.
	scratch string
	names   int
	undo    []func() error
}

const scratchPrefix = ".fairlead-writing-"

func begin(root *os.Root) (*transaction, error) {
	// A run that was killed has left its own.
	leftovers, _ := fs.Glob(root.FS(), scratchPrefix+"*")
	for _, leftover := range leftovers {
		if err := root.RemoveAll(leftover); err != nil {
			return nil, err
		}
	}
	scratch := scratchPrefix + rand.Text()
	return &transaction{root: root, scratch: scratch}, root.Mkdir(scratch, 0o700)
}

func (t *transaction) scratchName() string {
	t.names++
	return path.Join(t.scratch, strconv.Itoa(t.names))
}

func (t *transaction) put(file entry) error {
	staged := t.scratchName()
	if err := t.root.WriteFile(staged, file.content, 0o600); err != nil {
		return err
	}
	// Unlike the mode of a new file, this one is not narrowed by the umask.
	if err := t.root.Chmod(staged, file.mode); err != nil {
		return err
	}
	if err := t.makeDir(path.Dir(file.path)); err != nil {
		return err
	}
	if err := t.remove(file.path); err != nil {
		return err
	}
	return t.rename(staged, file.path)
}

func (t *transaction) remove(name string) error {
	if err := t.rename(name, t.scratchName()); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func (t *transaction) rename(from, to string) error {
	if err := t.root.Rename(from, to); err != nil {
		return err
	}
	t.undo = append(t.undo, func() error { return t.root.Rename(to, from) })
	return nil
}

func (t *transaction) makeDir(dir string) error {
	if _, err := t.root.Stat(dir); !errors.Is(err, fs.ErrNotExist) || dir == "." {
		return err
	}
	if err := t.makeDir(path.Dir(dir)); err != nil {
		return err
	}
	if err := t.root.Mkdir(dir, 0o755); err != nil {
		return err
	}
	t.undo = append(t.undo, func() error { return t.root.Remove(dir) })
	return nil
}

// finish keeps the changes if failure is nil, and else undoes them.
func (t *transaction) finish(failure error) error {
	if failure != nil {
		for _, undo := range slices.Backward(t.undo) {
			if err := undo(); err != nil {
				return fmt.Errorf("%w; putting the old files back failed too, so some are in %s: %w", failure, t.scratch, err)
			}
		}
	}
	return errors.Join(failure, t.root.RemoveAll(t.scratch))
}
