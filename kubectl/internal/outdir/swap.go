package outdir

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
)

// A new output is built whole in stagingDir. A rename to readyDir commits it, and its top-level entries then take
// the places of the old ones, which go to retiredDir.
const (
	scratchPrefix = ".fairlead-writing-"
	stagingDir    = scratchPrefix + "new"
	readyDir      = scratchPrefix + "ready"
	retiredDir    = scratchPrefix + "old"
)

// topOf gives the first part of a path.
func topOf(name string) string {
	top, _, _ := strings.Cut(name, "/")
	return top
}

// stage builds the top-level entries that changed and stale have a part in. The other files in them are linked.
func stage(ctx context.Context, root *os.Root, changed []entry, stale []string) error {
	tops, replaced := map[string]bool{}, map[string]bool{}
	for _, file := range changed {
		tops[topOf(file.path)], replaced[file.path] = true, true
	}
	for _, name := range stale {
		tops[topOf(name)], replaced[name] = true, true
	}
	if err := root.Mkdir(stagingDir, 0o700); err != nil {
		return err
	}
	for top := range tops {
		if err := carryOver(root, top, replaced); err != nil {
			return err
		}
	}
	for _, file := range changed {
		if err := errors.Join(context.Cause(ctx), writeStaged(root, file)); err != nil {
			return err
		}
	}
	for _, name := range stale {
		removeEmptyFolders(root, path.Join(stagingDir, path.Dir(name)))
	}
	// An entry that the new output lacks altogether is noted, so that it goes too.
	for top := range tops {
		if _, err := root.Lstat(path.Join(stagingDir, top)); errors.Is(err, fs.ErrNotExist) {
			if err := root.WriteFile(path.Join(stagingDir, scratchPrefix+top), nil, 0o600); err != nil {
				return err
			}
		}
	}
	return nil
}

func carryOver(root *os.Root, top string, replaced map[string]bool) error {
	if info, err := root.Lstat(top); errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err == nil && info.Mode()&fs.ModeSymlink != 0 {
		return fmt.Errorf("%s is in the way, and is a link: move it, or use another folder", top)
	}
	return fs.WalkDir(root.FS(), top, func(name string, found fs.DirEntry, err error) error {
		if err != nil || replaced[name] {
			return err
		}
		staged := path.Join(stagingDir, name)
		info, err := found.Info()
		switch {
		case err != nil:
			return err
		case found.IsDir():
			return errors.Join(root.Mkdir(staged, 0o700), root.Chmod(staged, info.Mode()))
		case root.Link(name, staged) == nil:
			return nil
		}
		// Some file systems have no links.
		content, mode, err := readRegular(root, name)
		if err != nil {
			return err
		}
		return writeStaged(root, entry{name, mode, content})
	})
}

func writeStaged(root *os.Root, file entry) error {
	staged := path.Join(stagingDir, file.path)
	if err := root.MkdirAll(path.Dir(staged), 0o755); err != nil {
		return err
	}
	// Unlike the mode of a new file, one that is set is not narrowed by the umask.
	return errors.Join(root.WriteFile(staged, file.content, 0o600), root.Chmod(staged, file.mode))
}

// swap puts a committed output in place. Every old entry leaves before the first new one comes, and the scripts are
// the first to leave and the last to come, so that a kill leaves no script beside files of another output.
func swap(root *os.Root, rename func(from, to string) error) error {
	ready, err := fs.ReadDir(root.FS(), readyDir)
	if err != nil {
		return err
	}
	var tops []string
	for _, found := range ready {
		tops = append(tops, strings.TrimPrefix(found.Name(), scratchPrefix))
	}
	rank := map[string]int{recordName: -1, "RUN.md": 1, "scripts": 2}
	slices.SortStableFunc(tops, func(a, b string) int { return cmp.Compare(rank[a], rank[b]) })

	if err := root.MkdirAll(retiredDir, 0o700); err != nil {
		return err
	}
	for _, top := range slices.Backward(tops) {
		// The record is replaced in one move, since it marks the folder as an output.
		if top == recordName {
			continue
		}
		if err := rename(top, path.Join(retiredDir, top)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	for _, top := range tops {
		if err := rename(path.Join(readyDir, top), top); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// finishEarlierRun completes an output that a killed run had committed, and clears the rest of its files away.
func finishEarlierRun(root *os.Root) error {
	if err := swap(root, root.Rename); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return removeScratch(root)
}

func removeScratch(root *os.Root) error {
	leftovers, err := fs.Glob(root.FS(), scratchPrefix+"*")
	for _, leftover := range leftovers {
		err = errors.Join(err, root.RemoveAll(leftover))
	}
	return err
}

func removeEmptyFolders(root *os.Root, dir string) {
	for dir != stagingDir && root.Remove(dir) == nil {
		dir = path.Dir(dir)
	}
}
