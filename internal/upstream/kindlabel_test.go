//go:build unix

package upstream_test

import (
	"os"
	"path/filepath"
	"testing"

	kindapi "sigs.k8s.io/kind/pkg/cluster"

	"github.com/podsim/podsim/internal/upstream"
)

// Only a script is on the PATH, so no Docker is reached.
func TestKindFindsItsNodesByTheLabel(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("PATH", dir)
	docker := "#!/bin/sh\ncase \"$*\" in *label=" + upstream.KindClusterLabel + "=mine*) echo the-node;; esac"
	if err := os.WriteFile(filepath.Join(dir, "docker"), []byte(docker), 0o755); err != nil {
		t.Fatal(err)
	}
	nodes, err := kindapi.NewProvider(kindapi.ProviderWithDocker()).ListNodes("mine")
	if err != nil || len(nodes) != 1 {
		t.Errorf("got the nodes %v, %v; want one", nodes, err)
	}
}
