package upstream_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/podsim/podsim/internal/upstream"
)

// These tests check that a change is an error. The end-to-end suites check the same code against a real containerd.

func TestRunningContainer(t *testing.T) {
	entry := func(id, status string, second int, container string) string {
		return fmt.Sprintf(`{"id":%q,"status":%q,"created":"2030-01-01T00:00:0%dZ","annotations":{
			"io.kubernetes.cri.sandbox-namespace":"ns","io.kubernetes.cri.sandbox-name":"p","io.kubernetes.cri.container-name":%q}}`,
			id, status, second, container)
	}
	listing := "[" + strings.Join([]string{
		entry("sandbox", "running", 1, ""), entry("new", "running", 3, "app"),
		entry("old", "running", 2, "app"), entry("ended", "stopped", 4, "init"),
	}, ",") + "]"
	for container, want := range map[string]string{"": "sandbox", "app": "new", "init": ""} {
		if id, err := upstream.RunningContainer(listing, "ns", "p", container); id != want || err != nil {
			t.Errorf("container %q: got %q, %v; want %q", container, id, err, want)
		}
	}
	if id, err := upstream.RunningContainer("null", "ns", "p", "app"); id != "" || err != nil {
		t.Errorf("on an empty node: got %q, %v", id, err)
	}
	if _, err := upstream.RunningContainer(strings.ReplaceAll(listing, ".cri.", ".other."), "ns", "p", "app"); err == nil {
		t.Error("other annotations were taken for a container that is not running")
	}
}

func TestAwaitOOMScriptRefusesAnUnknownStatusFile(t *testing.T) {
	file := filepath.Join(t.TempDir(), "status")
	for content, known := range map[string]bool{`{"Version":"v1","Reason":"OOMKilled"}`: true, `{"Version":"v2"}`: false} {
		if err := os.WriteFile(file, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		output, err := exec.CommandContext(t.Context(), "sh", "-euc", upstream.AwaitOOMScript, "sh", file).CombinedOutput()
		if (err == nil) != known || strings.Contains(string(output), "does not know") == known {
			t.Errorf("%s: got %v, %q", content, err, output)
		}
	}
}
