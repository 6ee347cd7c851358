// Package input reads the files that a command names.
package input

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	fairlead "github.com/fairlead-lb/fairlead/go"
)

// Stdin is the file name that stands for standard input.
const Stdin = "-"

// readLimit is just more than the engine takes. Reading stops there, and the engine reports `limit-exceeded`.
const readLimit = 64<<20 + 1

// largestOfMany keeps one file, such as a log, from using up what a whole repository may hold.
const largestOfMany = 16 << 20

// Reader reads the files of one request.
type Reader struct {
	// OnUnreadable, if set, is told of each file or subfolder that cannot be read or is very large, and the
	// reading goes on.
	OnUnreadable func(error)

	stdin    io.Reader
	warnings io.Writer
	choose   Chooser
	// left is how many more bytes may be read.
	left int64
}

// NewReader makes a Reader that tells warnings of text that it had to alter.
func NewReader(stdin io.Reader, warnings io.Writer, choose Chooser) *Reader {
	return &Reader{stdin: stdin, warnings: warnings, choose: choose, left: readLimit}
}

// Sources reads each path: a file, a folder or [Stdin].
func (r *Reader) Sources(paths ...string) ([]fairlead.Source, error) {
	var sources []fairlead.Source
	for _, path := range paths {
		read := r.fileSource
		if path == Stdin {
			read = r.stdinSource
		} else if info, err := os.Stat(path); err == nil && info.IsDir() {
			read = r.folderSources
		}
		found, err := read(path)
		if err != nil {
			return nil, err
		}
		sources = append(sources, found...)
	}
	return sources, nil
}

func (r *Reader) stdinSource(string) ([]fairlead.Source, error) {
	const name = "<stdin>"
	if r.stdin == nil {
		return nil, errors.New("standard input can be read only once, and - is given twice")
	}
	text, err := r.readText(name, r.stdin)
	r.stdin = nil
	return []fairlead.Source{{Name: name, Text: text}}, err
}

func (r *Reader) fileSource(path string) ([]fairlead.Source, error) {
	text, err := r.readFile(path)
	return []fairlead.Source{{Name: filepath.ToSlash(path), Text: text}}, err
}

func (r *Reader) folderSources(dir string) ([]fairlead.Source, error) {
	var sources []fairlead.Source
	err := r.eachTextFile(dir, func(name, text string) error {
		sources = append(sources, fairlead.Source{Name: filepath.ToSlash(filepath.Join(dir, name)), Text: text, FromFolder: true})
		return nil
	})
	if err == nil && len(sources) == 0 {
		err = fmt.Errorf("the folder %s holds no text files", dir)
	}
	return sources, err
}

// Templates reads the files under dir, each named by its path there without a final .j2.
func (r *Reader) Templates(dir string) (map[string]string, error) {
	templates := map[string]string{}
	err := r.eachTextFile(dir, func(file, text string) error {
		name := strings.TrimSuffix(file, ".j2")
		if _, taken := templates[name]; taken {
			return fmt.Errorf("%s holds both %s and %s.j2: keep one", dir, name, name)
		}
		// An editor's line ends are not meant for the hosts' files.
		templates[name] = strings.ReplaceAll(text, "\r\n", "\n")
		return nil
	})
	if err == nil && len(templates) == 0 {
		err = fmt.Errorf("the folder %s holds no templates", dir)
	}
	return templates, err
}

// HostFiles reads dir/HOST/PATH as the file /PATH of that host.
func (r *Reader) HostFiles(dir string) (map[string]map[string]string, error) {
	folders, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	hosts, isHost := map[string]map[string]string{}, map[string]bool{}
	for _, folder := range folders {
		isHost[folder.Name()] = true
	}
	err = r.eachTextFile(dir, func(name, text string) error {
		host, path, inHostFolder := strings.Cut(name, "/")
		if !inHostFolder {
			r.left += int64(len(text))
			return nil
		}
		if hosts[host] == nil {
			hosts[host] = map[string]string{}
		}
		if "/"+path == fairlead.HostsFile {
			r.left += int64(len(text))
			text = fairlead.TrimHostsFile(text, isHost)
			r.left -= int64(len(text))
		}
		hosts[host]["/"+path] = text
		return nil
	})
	if err == nil && len(hosts) == 0 {
		err = fmt.Errorf("the folder %s holds no host's files: lay them out as %s", dir, filepath.Join(dir, "HOST/etc/hosts"))
	}
	return hosts, err
}

// eachTextFile gives visit each text file under dir, by its path there, with slashes.
func (r *Reader) eachTextFile(dir string, visit func(name, text string) error) error {
	names, err := r.filesUnder(dir)
	if err != nil {
		return err
	}
	for _, name := range names {
		left := r.left
		text, err := r.readFile(filepath.Join(dir, name))
		if r.OnUnreadable != nil && len(text) > largestOfMany && !isBinary(text) {
			err = fmt.Errorf("%s is larger than %d MiB", filepath.Join(dir, name), largestOfMany>>20)
		}
		if r.isFatal(err) {
			return err
		}
		if err != nil || isBinary(text) {
			r.left = left
		} else if err := visit(filepath.ToSlash(name), text); err != nil {
			return err
		}
	}
	return nil
}

func (r *Reader) isFatal(err error) bool {
	if err != nil && r.OnUnreadable != nil {
		r.OnUnreadable(err)
		return false
	}
	return err != nil
}

func (r *Reader) readFile(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	text, err := r.readText(path, file)
	return text, errors.Join(err, file.Close())
}

func (r *Reader) readText(name string, from io.Reader) (string, error) {
	var buffer strings.Builder
	size, err := io.Copy(&buffer, io.LimitReader(transform.NewReader(from, unicode.BOMOverride(unicode.UTF8.NewDecoder())), r.left))
	if err != nil {
		return "", err
	}
	r.left -= size
	text := buffer.String()
	if before, _, replaced := strings.Cut(text, "\uFFFD"); replaced && !isBinary(text) {
		line := 1 + strings.Count(before, "\n")
		fmt.Fprintf(r.warnings, "warning: %s:%d is not UTF-8, so some characters were replaced; save the file as UTF-8\n", name, line)
	}
	return text, nil
}

func isBinary(text string) bool {
	return strings.ContainsRune(text, 0)
}
