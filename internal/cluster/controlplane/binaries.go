package controlplane

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/podsim/podsim/internal/cluster/childprocess"
)

// Version is the release of Kubernetes that Find installs.
const Version = "1.34.3"

// The programs of a control plane.
const (
	Etcd              = "etcd"
	APIServer         = "kube-apiserver"
	ControllerManager = "kube-controller-manager"
	Scheduler         = "kube-scheduler"
)

const assetsVariable = "KUBEBUILDER_ASSETS"

// Find returns a folder that holds etcd, kube-apiserver and the other programs named. That is $KUBEBUILDER_ASSETS
// if it is set, and otherwise what micromamba or else setup-envtest installs, once, in the user's cache.
func Find(ctx context.Context, others ...string) (string, error) {
	programs := append([]string{Etcd, APIServer}, others...)
	if dir := os.Getenv(assetsVariable); dir != "" {
		if err := holds(dir, programs); err != nil {
			return "", fmt.Errorf("%s: %w\n%s", assetsVariable, err, advice())
		}
		return filepath.Abs(dir)
	}
	dir, err := install(ctx)
	if err == nil {
		err = holds(dir, programs)
	}
	if err != nil {
		return "", fmt.Errorf("%w\n%s", err, advice())
	}
	return dir, nil
}

// install returns the folder of an installation, and makes that if there is none.
func install(ctx context.Context) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	prefix := filepath.Join(cache, "podsim", "kubernetes-"+Version)
	dir := filepath.Join(prefix, "bin")
	installed := func() bool { return holds(dir, []string{Etcd, APIServer}) == nil }
	if installed() {
		return dir, nil
	}
	if err := os.MkdirAll(filepath.Dir(prefix), 0o755); err != nil {
		return "", err
	}
	// go test starts several packages at once. One of them installs, and the others wait for it.
	lock := flock.New(prefix + ".lock")
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return "", fmt.Errorf("waiting for another process to install Kubernetes: %w", err)
	}
	defer lock.Close()
	switch {
	case installed():
		return dir, nil
	case onPath("micromamba"):
		return dir, installWithMicromamba(ctx, prefix)
	case onPath("setup-envtest"):
		return output(exec.CommandContext(ctx, "setup-envtest", "use", "--print", "path", minorVersion()))
	}
	return "", errors.New("neither " + assetsVariable + ", micromamba nor setup-envtest is there to provide etcd and kube-apiserver")
}

func minorVersion() string { return Version[:strings.LastIndex(Version, ".")] + ".x" }

func micromambaArgs(prefix string) []string {
	return []string{"create", "--yes", "--prefix", prefix, "--override-channels", "--channel", "conda-forge", "kubernetes-server=" + Version, "etcd"}
}

func advice() string {
	return "To install the whole control plane:\n" +
		"  micromamba " + strings.Join(micromambaArgs("DIR"), " ") + "\n" +
		"  export " + assetsVariable + "=DIR/bin\n" +
		"or just etcd and kube-apiserver:\n" +
		"  go install sigs.k8s.io/controller-runtime/tools/setup-envtest@latest\n" +
		"  export " + assetsVariable + "=$(setup-envtest use --print path " + minorVersion() + ")"
}

func onPath(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}

func holds(dir string, programs []string) error {
	for _, program := range programs {
		if path, err := filepath.Abs(filepath.Join(dir, program)); err != nil || !onPath(path) {
			return fmt.Errorf("%s has no program named %s", dir, program)
		}
	}
	return nil
}

// installWithMicromamba moves a finished installation into place, so that an interrupted one is never used.
func installWithMicromamba(ctx context.Context, prefix string) error {
	partial := prefix + ".partial"
	if err := errors.Join(os.RemoveAll(partial), os.RemoveAll(prefix)); err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "podsim: installing Kubernetes %s and etcd in %s\n", Version, prefix)
	// As a child it ends with this process, and so with the lock.
	cmd := exec.Command("micromamba", micromambaArgs(partial)...)
	installer, err := childprocess.Start("micromamba", cmd, nil)
	if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, installer.Kill)()
	if ending := installer.Ending(); !cmd.ProcessState.Success() {
		return fmt.Errorf("%s\n%s", ending, installer.Output())
	}
	return os.Rename(partial, prefix)
}

func output(cmd *exec.Cmd) (string, error) {
	var stderr strings.Builder
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", strings.Join(cmd.Args, " "), err, strings.TrimSpace(stderr.String()))
	}
	return strings.TrimSpace(string(stdout)), nil
}
