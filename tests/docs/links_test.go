package docs

import (
	"fmt"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark/ast"
)

var notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)

// anchors are the names that GitHub gives a page's headings.
func (p page) anchors() map[string]bool {
	anchors, repeats := map[string]bool{}, map[string]int{}
	for _, node := range p.nodes {
		if node.Kind() == ast.KindHeading {
			name := strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(p.textOf(node)), ""), " ", "-")
			anchors[name] = true
			if repeats[name] > 0 {
				anchors[fmt.Sprint(name, "-", repeats[name])] = true
			}
			repeats[name]++
		}
	}
	return anchors
}

func (p page) links() (links []string) {
	for _, node := range p.nodes {
		switch node := node.(type) {
		case *ast.Link:
			links = append(links, string(node.Destination))
		case *ast.Image:
			links = append(links, string(node.Destination))
		}
	}
	return links
}

func TestLinks_leadToFilesAndHeadings(t *testing.T) {
	anchors, links := map[string]map[string]bool{}, map[string][]string{}
	for _, name := range files(t, "*.md") {
		p := readPage(t, name)
		anchors[name], links[name] = p.anchors(), p.links()
	}
	isLinked := map[string]bool{}
	for name := range links {
		for _, link := range links[name] {
			parts, err := url.Parse(link)
			check(t, err)
			if parts.IsAbs() {
				continue
			}
			target := name
			if parts.Path != "" {
				target = path.Join(path.Dir(name), parts.Path)
				isLinked[target] = true
			}
			if _, err := os.Stat(filepath.Join(repository, target)); err != nil {
				t.Errorf("%s links to %s, which does not exist", name, link)
			} else if parts.Fragment != "" && !anchors[target][parts.Fragment] {
				t.Errorf("%s links to %s, and %s has no such heading", name, link, target)
			}
		}
	}
	for _, name := range files(t, "docs/*.md") {
		if !isLinked[name] {
			t.Errorf("no page links to %s", name)
		}
	}
}

func TestLinks_inCodeAndMessagesNameRealPages(t *testing.T) {
	mentions := output(t, "git", "grep", "-IoE", `docs/[a-z/-]+\.md`, "--", "*.go", "*.rs", "*.ts", "*.sh", "*.wit", "*.mk")
	for mention := range strings.SplitSeq(mentions, "\n") {
		file, target, _ := strings.Cut(mention, ":")
		if _, err := os.Stat(filepath.Join(repository, target)); err != nil {
			t.Errorf("%s names %s, which does not exist", file, target)
		}
	}
}
