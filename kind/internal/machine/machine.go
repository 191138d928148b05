package machine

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

const bootTimeout = 3 * time.Minute

// Machine is the Docker container that is one node.
type Machine struct {
	container string

	// mu guards what follows, and is held while an image is imported.
	mu        sync.Mutex
	noRuntime bool
	imported  map[string]bool
	owed      map[string]func() []byte
}

// New returns the machine that is the named Docker container.
func New(container string) *Machine {
	return &Machine{container: container, imported: map[string]bool{}, owed: map[string]func() []byte{}}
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

// Run runs a command on the machine and returns what it printed.
func (m *Machine) Run(ctx context.Context, command ...string) (string, error) {
	return Docker(ctx, nil, append([]string{"exec", m.container}, command...)...)
}

// shell runs a script with arguments and input.
func (m *Machine) shell(ctx context.Context, stdin []byte, script string, args ...string) error {
	_, err := Docker(ctx, stdin, append([]string{"exec", "-i", m.container, "sh", "-euc", script, "sh"}, args...)...)
	return err
}

// Gateway returns the host's address on the machine's network.
func (m *Machine) Gateway(ctx context.Context) (string, error) {
	return Docker(ctx, nil, "inspect", "--format", "{{range .NetworkSettings.Networks}}{{.Gateway}}{{break}}{{end}}", m.container)
}

// Do makes something happen to the node.
func (m *Machine) Do(ctx context.Context, action kubeletfake.NodeAction) error {
	switch action {
	case kubeletfake.Down:
		return m.systemctl(ctx, "stop", "kubelet")
	case kubeletfake.Up:
		return m.systemctl(ctx, "restart", "kubelet")
	case kubeletfake.StopRuntime:
		m.loseRuntime()
		return m.systemctl(ctx, "stop", "containerd")
	case kubeletfake.StartRuntime:
		return m.startRuntime(ctx)
	case kubeletfake.Reboot:
		return m.reboot(ctx)
	}
	return fmt.Errorf("unknown node action %q", action)
}

// Heal starts whatever has been stopped, the machine included.
func (m *Machine) Heal(ctx context.Context) error {
	if _, err := Docker(ctx, nil, "start", m.container); err != nil {
		return err
	}
	var last error
	err := wait.PollUntilContextTimeout(ctx, 500*time.Millisecond, bootTimeout, true, func(ctx context.Context) (bool, error) {
		last = m.startRuntime(ctx)
		return last == nil, nil
	})
	if err != nil {
		return fmt.Errorf("node %s did not come back: %w: %w", m.container, err, last)
	}
	return m.systemctl(ctx, "start", "kubelet")
}

// reboot pulls the plug: nothing on the node gets to shut down.
func (m *Machine) reboot(ctx context.Context) error {
	m.loseRuntime()
	if _, err := Docker(ctx, nil, "kill", m.container); err != nil {
		return err
	}
	if _, err := Docker(ctx, nil, "wait", m.container); err != nil {
		return err
	}
	return m.Heal(ctx)
}

func (m *Machine) loseRuntime() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.noRuntime = true
}

func (m *Machine) startRuntime(ctx context.Context) error {
	if err := m.systemctl(ctx, "start", "containerd"); err != nil {
		return err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.noRuntime = false
	return m.importOwed(ctx)
}

func (m *Machine) systemctl(ctx context.Context, verb, unit string) error {
	// systemd refuses to start a unit that it has started too often of late.
	return m.shell(ctx, nil, `systemctl reset-failed "$2"; systemctl "$1" "$2"`, verb, unit)
}

// Journal returns the last lines that the kubelet and the runtime logged.
func (m *Machine) Journal(ctx context.Context) (string, error) {
	return m.Run(ctx, "journalctl", "--no-pager", "--lines=5000", "--unit=kubelet", "--unit=containerd")
}
