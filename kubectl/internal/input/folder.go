package input

import (
	"os"
	"path"
	"path/filepath"
	"slices"

	fairlead "github.com/fairlead-lb/fairlead/go"
)

// Chooser asks the engine which of a folder's entries count, as [fairlead.Engine.Select] does.
type Chooser func(entries []string) (*fairlead.Selection, error)

// entry is something in a folder, with symbolic links followed.
type entry struct {
	path   string
	parent *entry
	info   os.FileInfo
	// err matters only if the entry counts.
	err      error
	isListed bool
}

// filesUnder gives the paths of the files under dir that count, relative to it. It lists one level at a time, so that it
// never goes into a subfolder that does not count.
func (r *Reader) filesUnder(dir string) ([]string, error) {
	info, err := os.Stat(dir)
	if err != nil {
		return nil, err
	}
	var known []*entry
	var names []string
	chosen := []*entry{{info: info}}
	for slices.ContainsFunc(chosen, (*entry).needsListing) {
		for _, folder := range chosen {
			for _, child := range folder.list(dir) {
				known, names = append(known, child), append(names, child.name())
			}
			if folder.parent == nil && folder.err != nil {
				return nil, folder.err
			}
		}
		selection, err := r.choose(names)
		if err != nil {
			return nil, err
		}
		chosen = chosen[:0]
		for _, at := range selection.Read {
			chosen = append(chosen, known[at])
		}
	}
	var files []string
	for _, e := range chosen {
		if r.isFatal(e.err) {
			return nil, e.err
		} else if e.err == nil && e.info.Mode().IsRegular() {
			files = append(files, e.path)
		}
	}
	return files, nil
}

func (e *entry) isFolder() bool {
	return e.info != nil && e.info.IsDir()
}

func (e *entry) name() string {
	if e.isFolder() {
		return "./" + e.path + "/"
	}
	return "./" + e.path
}

func (e *entry) needsListing() bool {
	if e.isListed || !e.isFolder() {
		return false
	}
	for above := e.parent; above != nil; above = above.parent {
		if os.SameFile(above.info, e.info) {
			return false
		}
	}
	return true
}

// list gives what is in a folder, once.
func (e *entry) list(root string) []*entry {
	if !e.needsListing() {
		return nil
	}
	found, err := os.ReadDir(filepath.Join(root, e.path))
	e.err, e.isListed = err, true
	children := make([]*entry, len(found))
	for i, item := range found {
		child := &entry{path: path.Join(e.path, item.Name()), parent: e}
		child.info, child.err = os.Stat(filepath.Join(root, child.path))
		children[i] = child
	}
	return children
}
