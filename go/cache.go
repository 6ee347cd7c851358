package fairlead

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tetratelabs/wazero"
)

// The cache has a folder for each build of the module, and wazero keeps its entries in that. wazero's own checksum
// leaves out an entry's table of function offsets, and a wrong offset would crash the process. So each entry gets an
// empty seal file beside it, named for the checksum of all its bytes, and an entry with no such seal is not used.
const (
	buildPrefix = "fairlead-module-"
	staleAfter  = 30 * 24 * time.Hour
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func compileCached(ctx context.Context, cacheDir string, module []byte) (*program, error) {
	dir := filepath.Join(cacheDir, fmt.Sprintf("%s%08x", buildPrefix, crc32.Checksum(module, castagnoli)))
	sealed := map[string]bool{}
	for _, entry := range cacheEntries(dir) {
		if sealed[entry] = isSealed(entry); sealed[entry] {
			continue
		}
		if err := os.RemoveAll(entry); err != nil {
			return nil, err
		}
	}

	cache, err := wazero.NewCompilationCacheWithDir(dir)
	if err != nil {
		return nil, err
	}
	p, err := compileWith(ctx, wazero.NewRuntimeConfig(), cache, module)
	if err != nil {
		return nil, err
	}

	for _, entry := range cacheEntries(dir) {
		if !sealed[entry] {
			// Without its seal the entry is compiled again next time, which is all the harm.
			_ = seal(entry)
			removeStaleBuilds(cacheDir, dir)
		}
	}
	return p, nil
}

// cacheEntries lists wazero's finished entries. Its temporary files, like seals, have an extension.
func cacheEntries(dir string) []string {
	var entries []string
	versions, _ := os.ReadDir(dir)
	for _, version := range versions {
		files, _ := os.ReadDir(filepath.Join(dir, version.Name()))
		for _, file := range files {
			if filepath.Ext(file.Name()) == "" {
				entries = append(entries, filepath.Join(dir, version.Name(), file.Name()))
			}
		}
	}
	return entries
}

func sealName(entry string) (string, error) {
	file, err := os.Open(entry)
	if err != nil {
		return "", err
	}
	sum := crc32.New(castagnoli)
	_, err = io.Copy(sum, file)
	return fmt.Sprintf("%s.%08x", entry, sum.Sum32()), errors.Join(err, file.Close())
}

func isSealed(entry string) bool {
	name, err := sealName(entry)
	if err == nil {
		_, err = os.Stat(name)
	}
	return err == nil
}

func seal(entry string) error {
	name, err := sealName(entry)
	if err != nil {
		return err
	}
	return os.WriteFile(name, nil, 0o600)
}

// removeStaleBuilds keeps the cache from growing with every upgrade.
func removeStaleBuilds(cacheDir, current string) {
	builds, _ := os.ReadDir(cacheDir)
	for _, build := range builds {
		dir := filepath.Join(cacheDir, build.Name())
		info, err := build.Info()
		if err == nil && dir != current && strings.HasPrefix(build.Name(), buildPrefix) && time.Since(info.ModTime()) > staleAfter {
			_ = os.RemoveAll(dir)
		}
	}
}
