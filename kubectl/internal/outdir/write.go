// Package outdir writes the engine's files to a folder: all of them or none, and nothing outside it.
package outdir

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	fairlead "github.com/fairlead-lb/fairlead/go"
	"github.com/fairlead-lb/fairlead/kubectl/internal/dirlock"
)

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
// not write, or that was edited since. If it refuses, or ctx ends, dir is as it was. Runs on one folder take turns.
func Write(ctx context.Context, dir string, files []fairlead.OutputFile) (summary Summary, err error) {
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
	held, err := lock(ctx, dir)
	if err != nil {
		return summary, err
	}
	defer held.Close()
	return replaceOutput(ctx, root, entries, wanted, root.Rename)
}

// lock waits until no other run writes to dir.
func lock(ctx context.Context, dir string) (io.Closer, error) {
	for {
		if held, err := dirlock.Try(dir); held != nil || err != nil {
			return held, err
		}
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-time.After(20 * time.Millisecond):
		}
	}
}

func expand(files []fairlead.OutputFile) ([]entry, record, error) {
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
			if _, err := filepath.Localize(name); err != nil || name == "." || strings.HasPrefix(name, ".fairlead-") {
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

func replaceOutput(ctx context.Context, root *os.Root, entries []entry, wanted record, rename func(from, to string) error) (Summary, error) {
	if err := finishEarlierRun(root); err != nil {
		return Summary{}, err
	}
	earlier, err := readRecord(root)
	if err != nil {
		return Summary{}, err
	}
	changed, err := changedEntries(root, entries, earlier)
	if err != nil {
		return Summary{}, err
	}
	stale, edited := staleFiles(root, earlier, wanted)

	if !maps.EqualFunc(earlier, wanted, slices.Equal) || earlier == nil {
		changed = append(changed, wanted.file())
	}
	summary := Summary{Files: len(entries), Removed: len(stale), Kept: edited}
	if len(changed) == 0 {
		return summary, nil
	}
	if err := stage(ctx, root, changed, stale); err != nil {
		return Summary{}, errors.Join(err, removeScratch(root))
	}
	if err := root.Rename(stagingDir, readyDir); err != nil {
		return Summary{}, errors.Join(err, removeScratch(root))
	}
	if err := swap(root, rename); err != nil {
		return Summary{}, fmt.Errorf("%w; run this again, which completes the output", err)
	}
	return summary, removeScratch(root)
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
		case !same && !slices.Contains(earlier[file.path], digest(content)):
			return nil, fmt.Errorf("%s was edited since fairlead wrote it: move it or delete it, or use another folder", file.path)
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
