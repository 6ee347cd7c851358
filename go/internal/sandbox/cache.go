package sandbox

import (
	"context"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"time"

	"github.com/tetratelabs/wazero"
)

const (
	buildPrefix = "fairlead-module-"
	staleAfter  = 30 * 24 * time.Hour
)

// compileCached uses wazero's cache, in a folder for this build of the module. wazero neither replaces a damaged entry
// nor removes an old one, so those two jobs are done here.
func compileCached(ctx context.Context, cacheDir string, module []byte) (*program, error) {
	dir := filepath.Join(cacheDir, fmt.Sprintf("%s%08x", buildPrefix, crc32.ChecksumIEEE(module)))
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

func removeStaleBuilds(cacheDir, current string) {
	builds, _ := filepath.Glob(filepath.Join(cacheDir, buildPrefix+"*"))
	for _, dir := range builds {
		if info, err := os.Stat(dir); err == nil && dir != current && time.Since(info.ModTime()) > staleAfter {
			_ = os.RemoveAll(dir)
		}
	}
}
