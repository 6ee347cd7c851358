package outdir

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	fairlead "github.com/fairlead-lb/fairlead/go"
)

func file(content string, paths ...string) fairlead.OutputFile {
	return fairlead.OutputFile{Paths: paths, Mode: "0644", Content: content}
}

func mustWrite(t *testing.T, dir string, files ...fairlead.OutputFile) Summary {
	t.Helper()
	summary, err := Write(t.Context(), dir, files)
	check(t, err)
	return summary
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// snapshot maps everything under dir to its mode and content. Folders map to "".
func snapshot(t *testing.T, dir string) map[string]string {
	t.Helper()
	found := map[string]string{}
	check(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		found[name] = ""
		if entry.Type().IsRegular() {
			info, _ := entry.Info()
			content, _ := os.ReadFile(filepath.Join(dir, name))
			found[name] = fmt.Sprintf("%o %s", info.Mode(), content)
		}
		return nil
	}))
	return found
}

func wantOutput(t *testing.T, dir string, want map[string]string) {
	t.Helper()
	got := snapshot(t, dir)
	delete(got, recordName)
	if !maps.Equal(got, want) {
		t.Errorf("the folder holds %q, want %q", got, want)
	}
}

func TestWrite_modesAndSharedContent(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new", "out")
	summary := mustWrite(t, dir, file("same", "a/f", "b/f"), fairlead.OutputFile{Paths: []string{"key"}, Mode: "0600", Content: "s"},
		fairlead.OutputFile{Paths: []string{"run"}, Mode: "0777", Content: "x"})
	wantOutput(t, dir, map[string]string{"a": "", "b": "", "a/f": "644 same", "b/f": "644 same", "key": "600 s", "run": "777 x"})
	if summary.Files != 4 {
		t.Errorf("counted %d files", summary.Files)
	}
}

func TestWrite_replacesOnlyItsOwnOutput(t *testing.T) {
	dir := t.TempDir()
	mustWrite(t, dir, file("1", "stays", "gone/deep/f", "shared/gone", "edited"))
	for _, name := range []string{"shared/notes", "edited"} {
		check(t, os.WriteFile(filepath.Join(dir, name), []byte("mine"), 0o600))
		check(t, os.Chmod(filepath.Join(dir, name), 0o600))
	}

	summary := mustWrite(t, dir, file("2", "stays"))
	wantOutput(t, dir, map[string]string{
		"stays": "644 2", "shared": "", "shared/notes": "600 mine", "edited": "600 mine",
	})
	if summary.Removed != 2 || fmt.Sprint(summary.Kept) != "[edited]" {
		t.Errorf("summary is %+v", summary)
	}
}

func TestWrite_leavesRightFilesAlone(t *testing.T) {
	dir := t.TempDir()
	mustWrite(t, dir, file("1", "f"))
	before, _ := os.Stat(filepath.Join(dir, "f"))
	mustWrite(t, dir, file("1", "f"))
	if after, _ := os.Stat(filepath.Join(dir, "f")); !os.SameFile(before, after) {
		t.Error("the file was replaced")
	}
}

func TestWrite_failureChangesNothing(t *testing.T) {
	for name, test := range map[string]struct {
		bad  fairlead.OutputFile
		want string
	}{
		"parent path":            {file("x", "../escaped"), "inside the folder"},
		"absolute path":          {file("x", "/escaped"), "inside the folder"},
		"the record":             {file("x", recordName), "inside the folder"},
		"one path twice":         {file("x", "old"), "two files"},
		"setuid":                 {fairlead.OutputFile{Paths: []string{"x"}, Mode: "4755"}, "not a file mode"},
		"another's file":         {file("x", "mine"), "did not write it"},
		"an edited file":         {file("x", "edited"), "edited was edited"},
		"link to outside folder": {file("x", "link/escaped"), "escapes"},
		"link in a file's place": {file("x", "link"), "not a regular file"},
		// This one shows only after other files have been staged.
		"file as folder": {file("x", "fresh/f/below"), "fresh/f"},
	} {
		t.Run(name, func(t *testing.T) {
			top := t.TempDir()
			dir := filepath.Join(top, "out")
			mustWrite(t, dir, file("1", "old", "stale", "edited"))
			check(t, os.WriteFile(filepath.Join(dir, "edited"), []byte("mine"), 0o644))
			check(t, os.WriteFile(filepath.Join(dir, "mine"), []byte("mine"), 0o600))
			check(t, os.Symlink("..", filepath.Join(dir, "link")))
			before := snapshot(t, top)

			_, err := Write(t.Context(), dir, []fairlead.OutputFile{file("2", "old", "fresh/f"), test.bad})
			if err == nil || !strings.Contains(err.Error(), test.want) {
				t.Errorf("got %v, want %q", err, test.want)
			}
			if after := snapshot(t, top); !maps.Equal(before, after) {
				t.Errorf("changed from %q to %q", before, after)
			}
		})
	}
}

func TestWrite_interruptedLeavesNoFolder(t *testing.T) {
	top := t.TempDir()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Write(ctx, filepath.Join(top, "a", "b"), []fairlead.OutputFile{file("1", "f")}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	wantOutput(t, top, map[string]string{})
}

func TestWrite_recordCannotReachOutside(t *testing.T) {
	top := t.TempDir()
	dir := filepath.Join(top, "out")
	mustWrite(t, dir)
	check(t, os.WriteFile(filepath.Join(top, "outside"), []byte("x"), 0o600))
	check(t, os.WriteFile(filepath.Join(dir, recordName), record{"../outside": {digest([]byte("x"))}}.file().content, 0o600))
	mustWrite(t, dir)
	if got := snapshot(t, top)["outside"]; got != "600 x" {
		t.Errorf("the file outside is now %q", got)
	}
}

func TestWrite_killedAtEachRename(t *testing.T) {
	paths := []string{"RUN.md", "hosts/a/f", "plan.json", "scripts/a.sh", "scripts/b.sh"}
	for survived := 0; ; survived++ {
		dir := t.TempDir()
		mustWrite(t, dir, file("old", append(paths, "bootstrap/f")...))
		check(t, os.WriteFile(filepath.Join(dir, "hosts/notes"), []byte("mine"), 0o600))
		root, err := os.OpenRoot(dir)
		check(t, err)
		defer root.Close()
		entries, wanted, err := expand([]fairlead.OutputFile{file("new", paths...)})
		check(t, err)
		renames := 0
		_, err = replaceOutput(t.Context(), root, entries, wanted, func(from, to string) error {
			if renames++; renames > survived {
				return errors.New("killed")
			}
			return root.Rename(from, to)
		})

		left := snapshot(t, dir)
		found := map[string]int{}
		for _, name := range paths {
			found[left[name]]++
		}
		if found["644 old"] > 0 && found["644 new"] > 0 || left["scripts/a.sh"] != "" && found[""] > 0 {
			t.Errorf("a kill after %d renames left %q", survived, left)
		}
		mustWrite(t, dir, file("third", "RUN.md"))
		wantOutput(t, dir, map[string]string{"RUN.md": "644 third", "hosts": "", "hosts/notes": "600 mine"})
		if err == nil {
			if survived < len(paths) {
				t.Errorf("only %d kills were tried", survived)
			}
			return
		}
	}
}

func TestWrite_runsTakeTurns(t *testing.T) {
	dir := t.TempDir()
	var paths []string
	for host := range 50 {
		paths = append(paths, fmt.Sprintf("scripts/%d.sh", host))
	}
	var runs sync.WaitGroup
	for run := range 8 {
		runs.Go(func() {
			if _, err := Write(t.Context(), dir, []fairlead.OutputFile{file(fmt.Sprint(run), paths...)}); err != nil {
				t.Error(err)
			}
		})
	}
	runs.Wait()
	want := map[string]string{"scripts": ""}
	for _, name := range paths {
		want[name] = snapshot(t, dir)[paths[0]]
	}
	wantOutput(t, dir, want)
}
