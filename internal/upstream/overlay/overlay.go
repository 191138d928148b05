package overlay

import (
	"bytes"
	"embed"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"go/version"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Tag is the build tag that the changed library needs.
const Tag = "faketime"

// The releases of Go, the systems and the processors that the edits are written for.
var (
	releases   = []string{"go1.26", "go1.27"}
	systems    = []string{"linux", "darwin"}
	processors = []string{"amd64", "arm64"}
)

var (
	//go:embed all:_std
	added embed.FS
	//go:embed podsimlink/protocol.go
	protocol []byte
)

// A Toolchain is an installation of Go, and what it builds for.
type Toolchain struct {
	GOROOT, GOVERSION, GOOS, GOARCH string
}

// Check says why the toolchain cannot build for virtual time, if it cannot.
func (t Toolchain) Check() error {
	release, _, _ := strings.Cut(t.GOVERSION, " ") // Experiments may follow.
	switch {
	case !slices.Contains(systems, t.GOOS):
		return fmt.Errorf("virtual time needs Linux or macOS, and this is %s", t.GOOS)
	case !slices.Contains(processors, t.GOARCH):
		return fmt.Errorf("virtual time needs %s, and this is %s", strings.Join(processors, " or "), t.GOARCH)
	case !slices.Contains(releases, version.Lang(release)):
		return fmt.Errorf("virtual time changes Go's standard library, and this podsim knows that of %s, not of %s",
			strings.Join(releases, " and "), t.GOVERSION)
	}
	return nil
}

// Files returns the content of each file that is added or changed, by its path from GOROOT/src.
func (t Toolchain) Files() (map[string][]byte, error) {
	if err := t.Check(); err != nil {
		return nil, err
	}
	files := map[string][]byte{"internal/podsimlink/protocol.go": protocol}
	err := fs.WalkDir(added, "_std", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[strings.TrimPrefix(name, "_std/")], err = added.ReadFile(name)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	byFile := map[string][]edit{}
	for _, e := range edits(t.GOOS, t.GOARCH) {
		byFile[e.file] = append(byFile[e.file], e)
	}
	for _, name := range slices.Sorted(maps.Keys(byFile)) {
		source, err := os.ReadFile(filepath.Join(t.GOROOT, "src", name))
		if err == nil {
			files[name], err = apply(source, byFile[name])
		}
		if err != nil {
			return nil, fmt.Errorf("the standard library of %s is not as podsim knows it: %s: %w", t.GOVERSION, name, err)
		}
	}
	return files, nil
}

// A splice replaces the bytes from start to end.
type splice struct {
	start, end int
	code       string
}

func apply(source []byte, edits []edit) ([]byte, error) {
	file, err := parser.ParseFile(token.NewFileSet(), "", source, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	offset := func(p token.Pos) int { return int(p - file.FileStart) }
	var splices []splice
	for _, e := range edits {
		if e.function == "" {
			if count := bytes.Count(source, []byte(e.old)); count != 1 {
				return nil, fmt.Errorf("%q is there %d times", e.old, count)
			}
			start := bytes.Index(source, []byte(e.old))
			splices = append(splices, splice{start, start + len(e.old), e.code})
			continue
		}
		body := bodyOf(file, e.function)
		if body == nil {
			return nil, fmt.Errorf("it has no function %s", e.function)
		}
		splices = append(splices, splice{offset(body.Lbrace) + 1, offset(body.Lbrace) + 1, e.code + ";"})
	}
	if slices.ContainsFunc(edits, func(e edit) bool { return strings.Contains(e.code, "podsimlink.") }) {
		splices = append(splices, splice{offset(file.Name.End()), offset(file.Name.End()), `; import "internal/podsimlink"`})
	}
	slices.SortFunc(splices, func(a, b splice) int { return b.start - a.start })
	for _, s := range splices {
		source = slices.Concat(source[:s.start], []byte(s.code), source[s.end:])
	}
	return source, nil
}

// bodyOf finds "name" or "Type.name".
func bodyOf(file *ast.File, function string) *ast.BlockStmt {
	for _, declaration := range file.Decls {
		f, ok := declaration.(*ast.FuncDecl)
		if !ok {
			continue
		}
		name := f.Name.Name
		if f.Recv != nil {
			name = strings.TrimPrefix(types.ExprString(f.Recv.List[0].Type), "*") + "." + name
		}
		if name == function {
			return f.Body
		}
	}
	return nil
}
