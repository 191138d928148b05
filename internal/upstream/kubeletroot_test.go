package upstream_test

import (
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/podsim/podsim/internal/upstream"
)

func TestKindStartsTheKubeletAsExpected(t *testing.T) {
	dir, err := exec.CommandContext(t.Context(), "go", "list", "-m", "-f", "{{.Dir}}", "sigs.k8s.io/kind").Output()
	if err != nil {
		t.Fatal(err)
	}
	const dropIn = "images/base/files/etc/systemd/system/kubelet.service.d/10-kubeadm.conf"
	unit, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(dir)), dropIn))
	if err != nil || !strings.HasSuffix(strings.TrimSpace(string(unit)), "\nExecStart="+upstream.KindKubeletCommand) {
		t.Errorf("kind's unit is now:\n%s\n%v", unit, err)
	}
}

func TestTheKubeletsFilesStayWhereTheyAre(t *testing.T) {
	if got := path.Clean(upstream.KubeletRootMeasuredBeside("/var/lib/link")); got != "/var/lib/kubelet" {
		t.Errorf("they are in %s", got)
	}
}
