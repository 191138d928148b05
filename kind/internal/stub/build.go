package stub

import (
	"context"
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/podsim/podsim/internal/atexit"
	"github.com/podsim/podsim/internal/script"
)

//go:embed protocol/*.go program/*.go agent/*.go
var source embed.FS

// The sources are laid out as they are in podsim's module, so that their imports resolve.
const (
	goMod     = "module github.com/podsim/podsim\n\ngo 1.24\n"
	stubDir   = "kind/internal/stub"
	scriptDir = "internal/script"
)

// Build compiles the stub as a static Linux program for this machine's architecture. It needs the
// go command, whose cache makes every build after the first quick, and no network.
func Build(ctx context.Context) ([]byte, error) { return build(ctx, "program") }

// AgentVersion changes with the agent's source. The program itself differs from build to build.
func AgentVersion() string {
	hash := sha256.New()
	names, _ := fs.Glob(source, "*/*.go") // The pattern is well formed, and an embedded file can be read.
	for _, name := range names {
		text, _ := source.ReadFile(name)
		hash.Write(text)
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// BuildAgent compiles the nodes' agent in the same way.
func BuildAgent(ctx context.Context) ([]byte, error) { return build(ctx, "agent") }

func build(ctx context.Context, folder string) ([]byte, error) {
	dir, remove, err := atexit.TempDir("podsim-stub-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = remove() }() // At worst it is left in the temporary folder.
	err = errors.Join(
		os.CopyFS(filepath.Join(dir, stubDir), source),
		os.CopyFS(filepath.Join(dir, scriptDir), script.Source),
		os.WriteFile(filepath.Join(dir, "go.mod"), []byte(goMod), 0o600),
	)
	if err != nil {
		return nil, err
	}
	command := exec.CommandContext(ctx, "go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", "stub", "./"+stubDir+"/"+folder)
	command.Dir = dir
	command.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS=linux", "GOARCH=", "GOFLAGS=", "GOWORK=off")
	if output, err := command.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("building the containers' stub, which takes Go 1.24 or later on the PATH: %w\n%s", err, output)
	}
	return os.ReadFile(filepath.Join(dir, "stub"))
}
