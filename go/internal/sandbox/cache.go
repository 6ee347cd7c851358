package sandbox

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/experimental"
)

const (
	buildPrefix = "fairlead-module-"
	staleAfter  = 30 * 24 * time.Hour
	// An entry for amd64 is 4.5 times the size of the module.
	entrySizeFactor = 5
)

func buildDir(cacheDir string, module []byte) string {
	return filepath.Join(cacheDir, fmt.Sprintf("%s%08x", buildPrefix, crc32.ChecksumIEEE(module)))
}

// compileCached uses wazero's cache, in a folder for this build of the module. wazero neither replaces a damaged entry
// nor removes an old one, so those two jobs are done here.
func compileCached(ctx context.Context, cacheDir string, module []byte) (*program, error) {
	dir := buildDir(cacheDir, module)
	removeStaleBuilds(cacheDir, dir)
	compile := func() (*program, error) {
		cache, err := wazero.NewCompilationCacheWithDir(dir)
		if err != nil {
			return nil, err
		}
		return compileWith(ctx, wazero.NewRuntimeConfig(), cache, module)
	}
	p, err := compile()
	if err != nil && ctx.Err() == nil && os.RemoveAll(dir) == nil {
		return compile()
	}
	return p, err
}

// loadCached gives nil unless the cache has a sound entry for this module, wazero and processor. It never compiles.
func loadCached(cacheDir string, module []byte) *program {
	dir := buildDir(cacheDir, module)
	removeStaleBuilds(cacheDir, dir)
	// Spares wazero decoding the module for nothing.
	if entries, _ := fs.Glob(os.DirFS(dir), "*/*"); len(entries) == 0 {
		return nil
	}
	cache, err := wazero.NewCompilationCacheWithDir(dir)
	if err != nil {
		return nil
	}
	// wazero has no call that only loads. But it looks in the cache first, and only its workers heed the context.
	cancelled, cancel := context.WithCancel(experimental.WithCompilationWorkers(context.Background(), 2))
	cancel()
	p, err := compileWith(cancelled, wazero.NewRuntimeConfig(), cache, module)
	if err != nil {
		return nil
	}
	if checkInterface(p.compiled) != nil {
		p.close()
		return nil
	}
	return p
}

// canCache tells whether an entry for the module could be saved. Only writing as much shows a quota or a full disk.
func canCache(cacheDir string, module []byte) bool {
	dir := buildDir(cacheDir, module)
	if os.MkdirAll(dir, 0o700) != nil {
		return false
	}
	// wazero writes to a folder of its own in there, which another user may have made.
	if inner, _ := fs.Glob(os.DirFS(dir), "wazero-*"); len(inner) > 0 {
		dir = filepath.Join(dir, inner[len(inner)-1])
	}
	file, err := os.CreateTemp(dir, "probe-")
	if err != nil {
		return false
	}
	// Removed at once where the system allows it, so that a process that is killed leaves nothing.
	if os.Remove(file.Name()) != nil {
		defer os.Remove(file.Name())
	}
	for i := 0; i < entrySizeFactor && err == nil; i++ {
		_, err = file.Write(module)
	}
	return errors.Join(err, file.Close()) == nil
}

func removeStaleBuilds(cacheDir, current string) {
	builds, _ := filepath.Glob(filepath.Join(cacheDir, buildPrefix+"*"))
	for _, dir := range builds {
		if info, err := os.Stat(dir); err == nil && dir != current && time.Since(info.ModTime()) > staleAfter {
			_ = os.RemoveAll(dir)
		}
	}
}
