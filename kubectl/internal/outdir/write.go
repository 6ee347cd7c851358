// Package outdir writes the engine's files to a folder: all of them or none, and nothing outside it.
package outdir

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
)

// File is one item of a response's `files`.
type File struct {
	Paths   []string `json:"paths"`
	Mode    string   `json:"mode"`
	Content string   `json:"content"`
}

// Summary says what [Write] did.
type Summary struct {
	// Files counts the files of the output, changed or not.
	Files int
	// Removed counts the files of an earlier output that this one lacks.
	Removed int
	// Kept lists those of them that were edited since, and so are still there.
	Kept []string
}

type entry struct {
	path    string
	mode    fs.FileMode
	content []byte
}

// Write makes files the output in dir, in place of any earlier one. It neither replaces nor removes a file that it did
// not write. If it fails, or ctx ends, dir is as it was.
func Write(ctx context.Context, dir string, files []File) (summary Summary, err error) {
	entries, wanted, err := expand(files)
	if err != nil {
		return summary, err
	}
	made := missingFolders(dir)
	defer func() {
		if err != nil {
			for _, folder := range made {
				_ = os.Remove(folder)
			}
		}
	}()
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return summary, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return summary, err
	}
	defer root.Close()
	return replaceOutput(ctx, root, entries, wanted)
}

func expand(files []File) ([]entry, record, error) {
	var entries []entry
	wanted := record{}
	for _, file := range files {
		mode, err := strconv.ParseUint(file.Mode, 8, 9)
		if err != nil {
			return nil, nil, fmt.Errorf("%q is not a file mode", file.Mode)
		}
		content := []byte(file.Content)
		digests := []string{digest(content)}
		for _, name := range file.Paths {
			if _, err := filepath.Localize(name); err != nil || name == "." || name == recordName {
				return nil, nil, fmt.Errorf("%q cannot be a file inside the folder", name)
			}
			if wanted[name] != nil {
				return nil, nil, fmt.Errorf("two files have the path %s", name)
			}
			wanted[name] = digests
			entries = append(entries, entry{name, fs.FileMode(mode), content})
		}
	}
	return entries, wanted, nil
}

// missingFolders lists dir and its parents as far as they do not exist, the deepest first.
func missingFolders(dir string) []string {
	dir = filepath.Clean(dir)
	if _, err := os.Lstat(dir); !errors.Is(err, fs.ErrNotExist) || filepath.Dir(dir) == dir {
		return nil
	}
	return append([]string{dir}, missingFolders(filepath.Dir(dir))...)
}

func replaceOutput(ctx context.Context, root *os.Root, entries []entry, wanted record) (Summary, error) {
	earlier, err := readRecord(root)
	if err != nil {
		return Summary{}, err
	}
	changed, err := changedEntries(root, entries, earlier)
	if err != nil {
		return Summary{}, err
	}
	stale, edited := staleFiles(root, earlier, wanted)

	change, err := begin(root)
	if err != nil {
		return Summary{}, err
	}
	apply := func() error {
		// Both outputs go on record first, so that the run after a kill knows every file as its own.
		for _, file := range append([]entry{earlier.union(wanted).file()}, changed...) {
			if err := errors.Join(context.Cause(ctx), change.put(file)); err != nil {
				return err
			}
		}
		for _, name := range stale {
			if err := change.remove(name); err != nil {
				return err
			}
		}
		return change.put(wanted.file())
	}
	if err := change.finish(apply()); err != nil {
		return Summary{}, err
	}
	for _, name := range stale {
		removeEmptyFolders(root, path.Dir(name))
	}
	return Summary{Files: len(entries), Removed: len(stale), Kept: edited}, nil
}

// changedEntries leaves out the files that are already right, and fails if anybody else's is in the way.
func changedEntries(root *os.Root, entries []entry, earlier record) ([]entry, error) {
	var changed []entry
	for _, file := range entries {
		content, mode, err := readRegular(root, file.path)
		same := err == nil && bytes.Equal(content, file.content)
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return nil, err
		case same && mode == file.mode:
			continue
		case !same && earlier[file.path] == nil:
			return nil, fmt.Errorf("%s is in the way, and fairlead did not write it: move it, or use another folder", file.path)
		}
		changed = append(changed, file)
	}
	return changed, nil
}

// staleFiles finds what only the earlier output has, and tells apart what has been edited since.
func staleFiles(root *os.Root, earlier, wanted record) (stale, edited []string) {
	for _, name := range slices.Sorted(maps.Keys(earlier)) {
		if wanted[name] != nil {
			continue
		}
		content, _, err := readRegular(root, name)
		if err == nil && slices.Contains(earlier[name], digest(content)) {
			stale = append(stale, name)
		} else if !errors.Is(err, fs.ErrNotExist) {
			edited = append(edited, name)
		}
	}
	return stale, edited
}

func readRegular(root *os.Root, name string) ([]byte, fs.FileMode, error) {
	info, err := root.Lstat(name)
	if err != nil {
		return nil, 0, err
	}
	if !info.Mode().IsRegular() {
		return nil, 0, fmt.Errorf("%s is in the way, and is not a regular file: move it, or use another folder", name)
	}
	content, err := root.ReadFile(name)
	return content, info.Mode().Perm(), err
}

func removeEmptyFolders(root *os.Root, dir string) {
	for ; dir != "."; dir = path.Dir(dir) {
		if info, err := root.Lstat(dir); err != nil || !info.IsDir() || root.Remove(dir) != nil {
			return
		}
	}
}
