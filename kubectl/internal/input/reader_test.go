package input

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	fairlead "github.com/fairlead-lb/fairlead/go"
)

var sharedEngine = sync.OnceValues(func() (*fairlead.Engine, error) {
	return fairlead.New(context.Background(), fairlead.WithInterpreter())
})

func choose(entries []string) (*fairlead.Selection, error) {
	engine, err := sharedEngine()
	if err != nil {
		return nil, err
	}
	return engine.Select(context.Background(), entries)
}

func inFolderWith(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range files {
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		write := func() error { return os.WriteFile(name, []byte(text), 0o644) }
		if target, isLink := strings.CutPrefix(text, "-> "); isLink {
			write = func() error { return os.Symlink(target, name) }
		}
		if err := write(); err != nil {
			t.Fatal(err)
		}
	}
}

func want(t *testing.T, got any, err error, want string) {
	t.Helper()
	if err != nil {
		got = err
	}
	if fmt.Sprint(got) != want {
		t.Errorf("got  %v\nwant %s", got, want)
	}
}

func TestReader_Sources_encodings(t *testing.T) {
	const text = "name: zürich 🌍\r\n"
	for name, saved := range map[string]encoding.Encoding{
		"UTF-8":          unicode.UTF8,
		"UTF-8 with BOM": unicode.UTF8BOM,
		"UTF-16LE":       unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		"UTF-16BE":       unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		t.Run(name, func(t *testing.T) {
			encoded, _ := saved.NewEncoder().String(text)
			sources, err := NewReader(strings.NewReader(encoded), io.Discard, choose).Sources(Stdin)
			want(t, sources, err, "[{<stdin> "+text+" false  false}]")
		})
	}
}

func TestReader_Sources_latin1(t *testing.T) {
	var warnings strings.Builder
	sources, err := NewReader(strings.NewReader("a: 1\n# z\xfcrich"), &warnings, choose).Sources(Stdin)
	want(t, sources, err, "[{<stdin> a: 1\n# z\uFFFDrich false  false}]")
	if !strings.Contains(warnings.String(), "<stdin>:2 is not UTF-8") {
		t.Errorf("the warning is %q", &warnings)
	}
}

func TestReader_Sources_folder(t *testing.T) {
	inFolderWith(t, map[string]string{
		"inv/hosts.ini": "h", "inv/host_vars/a.yml": "a", "inv/group_vars": "-> ../common", "common/all.yml": "g",
		"inv/.hidden": "-> nowhere", "inv/.git/config": "x", "inv/loop": "-> .", "inv/kubectl": "\x7fELF\x00",
		"inv/out/.fairlead-output": "{}", "inv/out/pod.yaml": "x", "extra.yaml": "e",
	})
	sources, err := NewReader(nil, io.Discard, choose).Sources("inv/", "extra.yaml")
	want(t, sources, err, "[{inv/group_vars/all.yml g true  false} {inv/host_vars/a.yml a true  false} {inv/hosts.ini h true  false} {extra.yaml e false  false}]")
}

func TestReader_Sources_errors(t *testing.T) {
	inFolderWith(t, map[string]string{"empty/.keep": "", "broken/vars": "-> nowhere"})
	for paths, message := range map[string]string{
		"empty":  "the folder empty holds no text files",
		"broken": "stat broken/vars: no such file or directory",
		"- -":    "standard input can be read only once, and - is given twice",
	} {
		sources, err := NewReader(strings.NewReader(""), io.Discard, choose).Sources(strings.Fields(paths)...)
		want(t, sources, err, message)
	}
}

func TestReader_Templates(t *testing.T) {
	inFolderWith(t, map[string]string{"t/haproxy.cfg.j2": "a\r\n", "t/pod.yaml": "b", "twice/x": "", "twice/x.j2": ""})
	templates, err := NewReader(nil, io.Discard, choose).Templates("t")
	want(t, templates, err, "map[haproxy.cfg:a\n pod.yaml:b]")
	templates, err = NewReader(nil, io.Discard, choose).Templates("twice")
	want(t, templates, err, "twice holds both x and x.j2: keep one")
}

func TestReader_HostFiles(t *testing.T) {
	inFolderWith(t, map[string]string{"seen/w1/etc/hosts": "1", "seen/w2/etc/a/b": "2", "seen/README": "x", "flat/hosts": ""})
	files, err := NewReader(nil, io.Discard, choose).HostFiles("seen")
	want(t, files, err, "map[w1:map[/etc/hosts:1] w2:map[/etc/a/b:2]]")
	files, err = NewReader(nil, io.Discard, choose).HostFiles("flat")
	want(t, files, err, "the folder flat holds no host's files: lay them out as flat/HOST/etc/hosts")
}
