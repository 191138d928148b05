package gobuild

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/podsim/podsim/internal/upstream/overlay"
)

// useEnvtest ends each reason why a program cannot run under virtual time.
const useEnvtest = "Use --backend envtest, or sim.Envtest in Go, which runs an ordinary build"

// A virtualBuild is the go command with podsim's changes to the standard library.
type virtualBuild struct {
	goCommand
	version string
}

// prepareVirtual writes the overlay into folder.
func prepareVirtual(g goCommand, folder string) (*virtualBuild, error) {
	// In the program's own folder, the go command switches to the toolchain that its module asks for.
	text, err := g.output("env", "-json", "GOROOT", "GOVERSION", "GOOS", "GOARCH", "GOMODCACHE", "GOFLAGS")
	if err != nil {
		return nil, err
	}
	var env struct {
		overlay.Toolchain
		GOMODCACHE, GOFLAGS string
	}
	if err := json.Unmarshal([]byte(text), &env); err != nil {
		return nil, fmt.Errorf("go env: %w", err)
	}
	files, err := env.Files()
	if err != nil {
		return nil, fmt.Errorf("%w. %s", err, useEnvtest)
	}
	root := env.GOROOT
	// The go command allows no overlay in the module cache, where a downloaded toolchain is. It goes by the name alone.
	if inCache, _ := filepath.Rel(env.GOMODCACHE, root); filepath.IsLocal(inCache) {
		root = filepath.Join(folder, "goroot")
		if err := errors.Join(os.RemoveAll(root), os.Symlink(env.GOROOT, root)); err != nil {
			return nil, err
		}
		g.path, g.env = filepath.Join(root, "bin", "go"), append(g.env, "GOROOT="+root, "GOTOOLCHAIN=local")
	}
	index, err := writeOverlay(filepath.Join(folder, "overlay"), filepath.Join(root, "src"), files)
	g.env = append(g.env, "CGO_ENABLED=0")
	// With no paths and no revision in it, the program is the same in every checkout. Nobody debugs it, and DWARF is slow to make.
	g.flags = []string{
		"-overlay", index, "-tags", tagsWith(overlay.Tag, env.GOFLAGS), "-race=false", "-trimpath", "-buildvcs=false",
		"-gcflags=all=-dwarf=false", "-ldflags=-s -w",
	}
	return &virtualBuild{g, env.GOVERSION}, err
}

// tagsWith keeps the tags that the user has set in GOFLAGS, which a flag would replace.
func tagsWith(tag, goflags string) string {
	tags := tag
	for flag := range strings.FieldsSeq(goflags) {
		if own, ok := strings.CutPrefix(strings.TrimLeft(flag, "-"), "tags="); ok {
			tags = tag + "," + own
		}
	}
	return tags
}

// writeOverlay returns the path of the file that tells the go command of the others.
func writeOverlay(folder, source string, files map[string][]byte) (string, error) {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return "", err
	}
	replace := map[string]string{}
	for name, content := range files {
		path := filepath.Join(folder, strings.ReplaceAll(name, "/", "-"))
		if err := os.WriteFile(path, content, 0o600); err != nil {
			return "", err
		}
		replace[filepath.Join(source, name)] = path
	}
	index := filepath.Join(folder, "overlay.json")
	text, _ := json.Marshal(struct{ Replace map[string]string }{replace}) // Strings always encode.
	return index, os.WriteFile(index, text, 0o600)
}

// ownPackages gives the pattern for the module that holds a package, and for the modules whose paths lie below its own.
const ownPackages = "{{with .Module}}{{.Path}}/...{{else}}{{.ImportPath}}{{end}}"

// build has the program count which of its own blocks of code it enters, if it compiles that way.
// Either way, the flags override those for coverage in GOFLAGS.
func (v *virtualBuild) build(ctx context.Context, r request, compile func(flags ...string) error) error {
	own, withCoverage := v.output("list", "-find", "-f", ownPackages, r.pkg)
	if withCoverage == nil {
		withCoverage = compile("-covermode=set", "-coverpkg="+strings.TrimSpace(own))
	}
	if withCoverage == nil || ctx.Err() != nil {
		return withCoverage
	}
	err := compile("-cover=false")
	switch {
	case err == nil:
		fmt.Fprintf(os.Stderr, "podsim: %s does not build with -cover, so its code cannot guide a search: %v\n", r.label, withCoverage)
	case ctx.Err() == nil:
		err = v.explain(ctx, r.pkg, err)
	}
	return err
}

// explain adds to a failed build's error, if virtual time may be its cause.
func (v *virtualBuild) explain(ctx context.Context, pkg string, failure error) error {
	withCgo := v.goCommand
	withCgo.env = append(slices.Clone(v.env), "CGO_ENABLED=1")
	users, err := withCgo.list(pkg, "{{if and .CgoFiles (not .Standard)}}{{.ImportPath}}{{end}}")
	switch {
	case err != nil: // The module itself is at fault.
		return failure
	case v.run(ctx, io.Discard, "build", "net", "os/signal", "crypto/rand") != nil:
		return fmt.Errorf("podsim's changes do not fit the standard library of %s. %s.\n%w", v.version, useEnvtest, failure)
	case len(users) > 0:
		return fmt.Errorf("virtual time has no cgo, which %s uses. %s.\n%w", strings.Join(users, " and "), useEnvtest, failure)
	}
	return failure
}
