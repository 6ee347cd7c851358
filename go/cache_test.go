//go:build unix

package fairlead_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"syscall"
	"testing"
	"time"

	fairlead "github.com/fairlead-lb/fairlead/go"
	"github.com/fairlead-lb/fairlead/go/internal/sandbox"
)

func useCache(t *testing.T, dir string) {
	t.Helper()
	wantWorking(t, newFake(t, fairlead.WithCacheDir(dir)))
}

// warmCache gives a cache and the file in it that holds the machine code.
func warmCache(t *testing.T) (dir, entry string) {
	t.Helper()
	dir = t.TempDir()
	useCache(t, dir)
	files, _ := filepath.Glob(filepath.Join(dir, "*", "*", "*"))
	if len(files) != 1 {
		t.Fatalf("want one entry on %s, got %q", runtime.GOARCH, files)
	}
	return dir, files[0]
}

// makeReadOnly lasts until the end of the test. The folder must be from TempDir.
func makeReadOnly(t *testing.T, dir string) {
	t.Helper()
	setModes := func(mode fs.FileMode) {
		check(t, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
			return errors.Join(err, os.Chmod(path, mode))
		}))
	}
	setModes(0o555)
	t.Cleanup(func() { setModes(0o700) })
	if os.Geteuid() == 0 {
		// No mode stops root, so the cache is used as nobody.
		check(t, os.Chmod(filepath.Dir(dir), 0o755))
		check(t, syscall.Seteuid(65534))
		t.Cleanup(func() { check(t, syscall.Seteuid(0)) })
	}
}

func TestWithCacheDir_reusesEntry(t *testing.T) {
	dir, entry := warmCache(t)
	past := time.Now().Add(-time.Hour).Truncate(time.Second)
	check(t, os.Chtimes(entry, past, past))
	useCache(t, dir)
	if info, err := os.Stat(entry); err != nil || !info.ModTime().Equal(past) {
		t.Errorf("the entry was written again: %v", err)
	}
}

func TestWithCacheDir_corrupt(t *testing.T) {
	dir, entry := warmCache(t)
	good, err := os.ReadFile(entry)
	check(t, err)
	damaged := [][]byte{nil, good[:len(good)/2]}
	for _, at := range []int{0, len(good) / 2} {
		flipped := bytes.Clone(good)
		flipped[at] ^= 0x55
		damaged = append(damaged, flipped)
	}
	for _, content := range damaged {
		check(t, os.WriteFile(entry, content, 0o600))
		useCache(t, dir)
		if now, _ := os.ReadFile(entry); !bytes.Equal(now, good) {
			t.Error("the entry was not mended")
		}
	}
}

func TestWithCacheDir_unwritable(t *testing.T) {
	dir, entry := warmCache(t)
	t.Run("a file in the folder's place", func(t *testing.T) { useCache(t, entry) })
	t.Run("read-only", func(t *testing.T) {
		check(t, os.Remove(entry))
		makeReadOnly(t, dir)
		useCache(t, dir)
		if _, err := os.Stat(entry); !os.IsNotExist(err) {
			t.Errorf("the folder was not read-only: %v", err)
		}
	})
}

func TestWithCacheDir_contended(t *testing.T) {
	dir := t.TempDir()
	var users sync.WaitGroup
	for range 16 {
		users.Go(func() {
			engine, err := fairlead.New(t.Context(), fairlead.WithModule(fakeModule(fakeVersion)), fairlead.WithCacheDir(dir))
			if err != nil {
				t.Error(err)
				return
			}
			defer engine.Close()
			wantWorking(t, engine)
		})
	}
	users.Wait()
}

func TestWithCacheDir_removesOnlyOldBuilds(t *testing.T) {
	dir := t.TempDir()
	ages := map[string]time.Duration{"fairlead-module-old": 1000 * time.Hour, "fairlead-module-new": time.Hour, "other": 1000 * time.Hour}
	for name, age := range ages {
		check(t, os.Mkdir(filepath.Join(dir, name), 0o700))
		check(t, os.Chtimes(filepath.Join(dir, name), time.Time{}, time.Now().Add(-age)))
	}
	useCache(t, dir)
	for name := range ages {
		if _, err := os.Stat(filepath.Join(dir, name)); (err != nil) != (name == "fairlead-module-old") {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestWithQuickStart_compilesOnTheSecondRun(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "cache")
	for run, want := range []int{0, 1} {
		wantWorking(t, newFake(t, fairlead.WithCacheDir(dir), fairlead.WithQuickStart()))
		if entries, _ := filepath.Glob(filepath.Join(dir, "*", "*", "*")); len(entries) != want {
			t.Errorf("after run %d the cache holds %q", run+1, entries)
		}
	}
}

// startsCompiled tells whether a quick start runs machine code from its first call.
func startsCompiled(t *testing.T, dir string, module []byte) bool {
	t.Helper()
	caller, err := sandbox.QuickStart(t.Context(), sandbox.Config{Module: module, CacheDir: dir, MemoryLimit: 1 << 20, MaxInstances: 1})
	check(t, err)
	defer caller.Close()
	if response, err := caller.Call(t.Context(), []byte("{}")); err != nil || string(response) != fakeVersion {
		t.Errorf("a good call gave %q, %v", response, err)
	}
	_, compiled := caller.(*sandbox.Pool)
	return compiled
}

func TestWithQuickStart_readOnlyCache(t *testing.T) {
	for _, c := range []struct {
		name     string
		change   func(entry string) error
		compiled bool
	}{
		{"with the entry", func(string) error { return nil }, true},
		{"empty", func(entry string) error { return os.RemoveAll(filepath.Dir(filepath.Dir(entry))) }, false},
		{"with only its folders", os.Remove, false},
		{"with a damaged entry", func(entry string) error { return os.Truncate(entry, 20) }, false},
		{"with another processor's entry", func(entry string) error { return os.Rename(entry, entry+"0") }, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			dir, entry := warmCache(t)
			check(t, c.change(entry))
			makeReadOnly(t, dir)
			if compiled := startsCompiled(t, dir, fakeModule(fakeVersion)); compiled != c.compiled {
				t.Errorf("compiled: %t", compiled)
			}
		})
	}
}

func TestWithQuickStart_mendsADamagedEntry(t *testing.T) {
	dir, entry := warmCache(t)
	check(t, os.Truncate(entry, 20))
	compiled := startsCompiled(t, dir, fakeModule(fakeVersion))
	if now, _ := os.ReadFile(entry); !compiled || len(now) <= 20 {
		t.Errorf("compiled: %t; the entry has %d bytes", compiled, len(now))
	}
}

// A limit on the size of files stands in for a disk that has room for the module, but not for its machine code. It
// binds root too.
func TestWithQuickStart_fullCache(t *testing.T) {
	const size = 2 << 20
	padding := slices.Concat([]byte{0}, binary.AppendUvarint(nil, size+2), []byte{1, 'x'}, make([]byte, size))
	dir, module := t.TempDir(), append(fakeModule(fakeVersion), padding...)
	var usual syscall.Rlimit
	check(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual))
	setLimit := func(limit syscall.Rlimit) { check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit)) }
	defer setLimit(usual)
	full := syscall.Rlimit{Cur: 2 * size, Max: usual.Max}
	for run, c := range []struct {
		limit    syscall.Rlimit
		compiled bool
		files    int
	}{{full, false, 0}, {full, false, 0}, {usual, true, 1}, {full, true, 1}} {
		setLimit(c.limit)
		compiled, files := startsCompiled(t, dir, module), 0
		check(t, filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				files++
			}
			return err
		}))
		if compiled != c.compiled || files != c.files {
			t.Errorf("run %d: compiled: %t; the cache holds %d files", run+1, compiled, files)
		}
	}
}
