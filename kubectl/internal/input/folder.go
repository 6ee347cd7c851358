package input

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fairlead-lb/fairlead/kubectl/internal/outdir"
)

// filesUnder lists the regular files under dir in the order of their names, as paths relative to it. It follows
// symbolic links, and passes over hidden names and subfolders that hold an earlier output.
func (r *Reader) filesUnder(dir string) ([]string, error) {
	info, err := os.Stat(dir)
	if err != nil {
		return nil, err
	}
	return r.walk(dir, "", []os.FileInfo{info})
}

func (r *Reader) walk(root, folder string, ancestors []os.FileInfo) ([]string, error) {
	entries, err := os.ReadDir(filepath.Join(root, folder))
	if r.isFatal(err) {
		return nil, err
	}
	var files []string
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		name := filepath.Join(folder, entry.Name())
		info, err := os.Stat(filepath.Join(root, name))
		if r.isFatal(err) {
			return nil, err
		} else if err != nil {
			continue
		}
		isLoop := slices.ContainsFunc(ancestors, func(ancestor os.FileInfo) bool { return os.SameFile(ancestor, info) })
		switch {
		case info.Mode().IsRegular():
			files = append(files, name)
		case info.IsDir() && !isLoop && !outdir.IsOutput(filepath.Join(root, name)):
			inside, err := r.walk(root, name, append(ancestors, info))
			if err != nil {
				return nil, err
			}
			files = append(files, inside...)
		}
	}
	return files, nil
}
