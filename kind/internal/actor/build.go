package actor

import (
	"context"
	"embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/podsim/podsim/internal/keeper"
)

//go:embed cue/cue.go program/*.go
var source embed.FS

const module = "module github.com/podsim/podsim/kind/internal/actor\n\ngo 1.24\n"

// Build compiles the actor as a static Linux program for this machine's architecture. It needs the
// go command, whose cache makes every build after the first quick, and no network.
func Build(ctx context.Context) ([]byte, error) {
	dir, remove, err := keeper.TempDir("podsim-actor-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = remove() }() // At worst it is left in the temporary folder.
	if err := os.CopyFS(dir, source); err != nil {
		return nil, err
	}
	if err := os.WriteFile(filepath.Join(dir, "go.mod"), []byte(module), 0o600); err != nil {
		return nil, err
	}
	build := exec.CommandContext(ctx, "go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", "actor", "./program")
	build.Dir = dir
	build.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS=linux", "GOARCH=", "GOFLAGS=", "GOWORK=off")
	if output, err := build.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("building the actor, which takes Go 1.24 or later on the PATH: %w\n%s", err, output)
	}
	return os.ReadFile(filepath.Join(dir, "actor"))
}
