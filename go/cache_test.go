//go:build unix

package fairlead_test

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"syscall"
	"testing"
	"time"

	fairlead "github.com/fairlead-lb/fairlead/go"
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
		folder := filepath.Dir(entry)
		check(t, os.Remove(entry))
		check(t, os.Chmod(folder, 0o500))
		defer os.Chmod(folder, 0o700)
		if os.Geteuid() == 0 {
			// No mode stops root, so the cache is used as nobody.
			for parent := filepath.Dir(folder); parent != filepath.Dir(filepath.Dir(dir)); parent = filepath.Dir(parent) {
				check(t, os.Chmod(parent, 0o755))
			}
			check(t, os.Chmod(folder, 0o555))
			check(t, syscall.Seteuid(65534))
			defer syscall.Seteuid(0)
		}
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
