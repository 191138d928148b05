package docs_test

import (
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

// repository is the checkout. All paths in these tests are relative to it.
var repository = os.DirFS("..")

// A page is what there is to check in a Markdown file.
type page struct {
	blocks       []block
	spans, links []string
	anchors      map[string]bool
}

// A block is fenced code.
type block struct {
	line           int
	language, text string
	// words follow the language, as "key" or "key=value".
	words map[string]string
}

func read(t *testing.T, name string) string {
	t.Helper()
	data, err := fs.ReadFile(repository, name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// find returns the files whose paths match, but for those that git ignores.
func find(t *testing.T, pattern string) (names []string) {
	t.Helper()
	wanted, ignored := regexp.MustCompile(pattern), regexp.MustCompile(`^(bin|dist|\.git|\.tools)$`)
	err := fs.WalkDir(repository, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir() && ignored.MatchString(name):
			return fs.SkipDir
		case !entry.IsDir() && wanted.MatchString(name):
			names = append(names, name)
		}
		return err
	})
	if err != nil || len(names) == 0 {
		t.Fatalf("no file matches %s: %v", pattern, err)
	}
	return names
}

var notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)

func readPage(t *testing.T, name string) *page {
	t.Helper()
	source := []byte(read(t, name))
	p := &page{anchors: map[string]bool{}}
	root := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	_ = ast.Walk(root, func(n ast.Node, entering bool) (ast.WalkStatus, error) { // it returns no error
		if entering {
			p.add(n, source)
		}
		return ast.WalkContinue, nil
	})
	return p
}

func (p *page) add(n ast.Node, source []byte) {
	switch n := n.(type) {
	case *ast.FencedCodeBlock:
		p.blocks = append(p.blocks, newBlock(n, source))
	case *ast.CodeSpan:
		p.spans = append(p.spans, textOf(n, source))
	case *ast.Link:
		p.links = append(p.links, string(n.Destination))
	case *ast.Image:
		p.links = append(p.links, string(n.Destination))
	case *ast.Heading:
		p.anchors[strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(textOf(n, source)), ""), " ", "-")] = true
	}
}

func newBlock(n *ast.FencedCodeBlock, source []byte) block {
	b := block{language: string(n.Language(source)), words: map[string]string{}}
	for _, line := range n.Lines().Sliced(0, n.Lines().Len()) {
		b.text += string(line.Value(source))
	}
	if n.Lines().Len() > 0 {
		b.line = strings.Count(string(source[:n.Lines().At(0).Start]), "\n")
	}
	if n.Info != nil {
		for _, word := range strings.Fields(string(n.Info.Segment.Value(source)))[1:] {
			key, value, _ := strings.Cut(word, "=")
			b.words[key] = value
		}
	}
	return b
}

func textOf(n ast.Node, source []byte) (all string) {
	if leaf, ok := n.(*ast.Text); ok {
		return strings.ReplaceAll(string(leaf.Segment.Value(source)), "\n", " ")
	}
	for child := n.FirstChild(); child != nil; child = child.NextSibling() {
		all += textOf(child, source)
	}
	return all
}
