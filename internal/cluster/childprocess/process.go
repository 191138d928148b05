package childprocess

import (
	"context"
	"fmt"
	"io"
	"net"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"
)

// readyPoll is the pause between tries of a readiness check.
const readyPoll = 50 * time.Millisecond

// A Process is a program that has been started.
type Process struct {
	name   string
	group  *group
	output *tail
	done   chan struct{}
	ending string // how it ended, once done is closed
}

// Start runs cmd. The end of its output is kept, and all of it goes to log unless that is nil.
func Start(name string, cmd *exec.Cmd, log io.Writer) (*Process, error) {
	p := &Process{name: name, output: &tail{}, done: make(chan struct{})}
	cmd.Stdout = p.output
	if log != nil {
		cmd.Stdout = io.MultiWriter(p.output, log)
	}
	cmd.Stderr = cmd.Stdout
	cmd.WaitDelay = time.Second // What it has started may hold its output open.
	var err error
	if p.group, err = startGroup(cmd); err != nil {
		return nil, fmt.Errorf("starting %s: %w", name, err)
	}
	go func() {
		defer close(p.done)
		_ = cmd.Wait() // ProcessState says more.
		p.ending = cmd.ProcessState.String()
		p.group.kill()
	}()
	return p, nil
}

// Done is closed once the program has ended.
func (p *Process) Done() <-chan struct{} { return p.done }

// Ending waits for the program to end, and says how it did: "manager ended: exit status 1".
func (p *Process) Ending() string {
	<-p.done
	return p.name + " ended: " + p.ending
}

// Output returns the last lines that the program printed.
func (p *Process) Output() string { return p.output.String() }

// Kill ends the program at once, and waits for that.
func (p *Process) Kill() {
	p.group.kill()
	<-p.done
}

// Stop asks the program to end, and kills it if it has not within grace.
func (p *Process) Stop(grace time.Duration) {
	p.group.signal(syscall.SIGTERM)
	select {
	case <-p.done:
	case <-time.After(grace):
		p.Kill()
	}
}

// Await tries ready until it succeeds. If the program or ctx ends first, the error has the program's last output.
func (p *Process) Await(ctx context.Context, ready func(context.Context) error) error {
	for {
		err := ready(ctx)
		if err == nil {
			return nil
		}
		select {
		case <-p.done:
			return fmt.Errorf("%s before it was ready; its last output:\n%s", p.Ending(), p.Output())
		case <-ctx.Done():
			return fmt.Errorf("%s is not ready (%w): %w; its last output:\n%s", p.name, ctx.Err(), err, p.Output())
		case <-time.After(readyPoll):
		}
	}
}

// Accepts returns a readiness check that passes when address takes connections.
func Accepts(address string) func(context.Context) error {
	return func(ctx context.Context) error {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
		if err != nil {
			return err
		}
		return conn.Close()
	}
}

// FreePorts returns n different loopback ports that nothing listens on.
func FreePorts(n int) ([]int, error) {
	ports := make([]int, n)
	for i := range ports {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		defer listener.Close() // Not before all are chosen.
		ports[i] = listener.Addr().(*net.TCPAddr).Port
	}
	return ports, nil
}

// How much of the end of the output is kept, and how much of that is shown.
const (
	tailBytes = 16 << 10
	tailLines = 40
)

type tail struct {
	mu   sync.Mutex
	text []byte
}

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, p...)
	t.text = t.text[max(len(t.text)-tailBytes, 0):]
	return len(p), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	lines := strings.Split(strings.TrimRight(string(t.text), "\n"), "\n")
	return strings.Join(lines[max(len(lines)-tailLines, 0):], "\n")
}
