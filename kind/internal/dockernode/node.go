package dockernode

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/podsim/podsim/kubeletfake"
)

const (
	bootTimeout      = 3 * time.Minute
	bootPollInterval = 500 * time.Millisecond
)

// Node is the Docker container that is one node.
type Node struct {
	container string

	// mu guards what follows, and is held while an image is imported.
	mu        sync.Mutex
	noRuntime bool
	imported  map[string]bool
	pending   map[string]func() []byte
}

// New returns the node that is the named Docker container.
func New(container string) *Node {
	return &Node{container: container, imported: map[string]bool{}, pending: map[string]func() []byte{}}
}

// Docker runs the docker command and returns what it printed.
func Docker(ctx context.Context, stdin []byte, args ...string) (string, error) {
	var stdout, stderr bytes.Buffer
	command := exec.CommandContext(ctx, "docker", args...)
	command.Stdin, command.Stdout, command.Stderr = bytes.NewReader(stdin), &stdout, &stderr
	if err := command.Run(); err != nil {
		return "", fmt.Errorf("docker %s: %w: %s", strings.Join(args, " "), err, bytes.TrimSpace(stderr.Bytes()))
	}
	return strings.TrimSpace(stdout.String()), nil
}

// Run runs a command on the node and returns what it printed.
func (n *Node) Run(ctx context.Context, command ...string) (string, error) {
	return Docker(ctx, nil, append([]string{"exec", n.container}, command...)...)
}

// shell runs a script with arguments and input.
func (n *Node) shell(ctx context.Context, stdin []byte, script string, args ...string) error {
	_, err := Docker(ctx, stdin, append([]string{"exec", "-i", n.container, "sh", "-euc", script, "sh"}, args...)...)
	return err
}

// test reports whether a shell's condition holds on the node.
func (n *Node) test(ctx context.Context, condition string) (bool, error) {
	answer, err := n.Run(ctx, "sh", "-c", "if "+condition+"; then echo yes; fi")
	return answer == "yes", err
}

// KillsChildAlone reports whether a container outlives the OOM kill of a child.
func (n *Node) KillsChildAlone(ctx context.Context) (bool, error) {
	return n.test(ctx, "[ ! -e /sys/fs/cgroup/cgroup.controllers ] || grep -q '^singleProcessOOMKill: true' /var/lib/kubelet/config.yaml")
}

// Gateway returns the host's address on the node's network.
func (n *Node) Gateway(ctx context.Context) (string, error) {
	return Docker(ctx, nil, "inspect", "--format", "{{range .NetworkSettings.Networks}}{{.Gateway}}{{break}}{{end}}", n.container)
}

// Do makes something happen to the node.
func (n *Node) Do(ctx context.Context, action kubeletfake.NodeAction) error {
	switch action {
	case kubeletfake.Down:
		return n.systemctl(ctx, "stop", "kubelet")
	case kubeletfake.Up:
		return n.up(ctx)
	case kubeletfake.Shutdown:
		return n.shutDown(ctx)
	case kubeletfake.StopRuntime:
		n.noteRuntimeDown()
		return n.systemctl(ctx, "stop", "containerd")
	case kubeletfake.StartRuntime:
		return n.startRuntime(ctx)
	case kubeletfake.Reboot:
		return n.reboot(ctx)
	}
	return fmt.Errorf("unknown node action %q", action)
}

// Recover starts whatever has been stopped, the Docker container included.
func (n *Node) Recover(ctx context.Context) error {
	if _, err := Docker(ctx, nil, "start", n.container); err != nil {
		return err
	}
	shutDown, err := n.isShutDown(ctx)
	if err != nil {
		return err
	}
	if shutDown {
		return n.reboot(ctx)
	}
	var last error
	err = wait.PollUntilContextTimeout(ctx, bootPollInterval, bootTimeout, true, func(ctx context.Context) (bool, error) {
		last = n.startRuntime(ctx)
		return last == nil, nil
	})
	if err != nil {
		return fmt.Errorf("node %s did not come back: %w: %w", n.container, err, last)
	}
	return n.systemctl(ctx, "start", "kubelet")
}

// reboot is like a power cut: nothing on the node gets to shut down.
func (n *Node) reboot(ctx context.Context) error {
	n.noteRuntimeDown()
	if _, err := Docker(ctx, nil, "kill", n.container); err != nil {
		return err
	}
	if _, err := Docker(ctx, nil, "wait", n.container); err != nil {
		return err
	}
	return n.Recover(ctx)
}

func (n *Node) noteRuntimeDown() {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.noRuntime = true
}

func (n *Node) startRuntime(ctx context.Context) error {
	if err := n.systemctl(ctx, "start", "containerd"); err != nil {
		return err
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	n.noRuntime = false
	return n.importPending(ctx)
}

func (n *Node) systemctl(ctx context.Context, verb, unit string) error {
	// systemd refuses to start a unit that it has started too often of late.
	return n.shell(ctx, nil, `systemctl reset-failed "$2"; systemctl "$1" "$2"`, verb, unit)
}

// Journal returns the last lines that the kubelet and the runtime logged.
func (n *Node) Journal(ctx context.Context) (string, error) {
	return n.Run(ctx, "journalctl", "--no-pager", "--lines=5000", "--unit=kubelet", "--unit=containerd")
}
