package campaign

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"
)

const (
	// stopPatience is how long a worker that has been interrupted may take to stop its servers.
	stopPatience = 30 * time.Second
	keptOutput   = 64 << 10
)

// A worker is one process that serves requests.
type worker struct {
	cmd     *exec.Cmd
	stdin   io.WriteCloser
	replies *json.Decoder
	output  tail
}

// A death is the end of a worker in the middle of a request.
type death struct {
	output string
	soFar  string // the last narration
}

func (d *death) Error() string { return "a worker ended:\n" + d.output }

func startWorker(ctx context.Context, o *Options) (*worker, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	w := &worker{cmd: exec.CommandContext(ctx, self, o.WorkerArgs...)}
	w.cmd.Env, w.cmd.Stderr, w.cmd.WaitDelay = os.Environ(), &w.output, stopPatience
	if o.OneCore {
		w.cmd.Env = append(w.cmd.Env, "GOMAXPROCS=1")
	}
	keepFromTerminal(w.cmd)
	stdin, err1 := w.cmd.StdinPipe()
	stdout, err2 := w.cmd.StdoutPipe()
	if err := errors.Join(err1, err2); err != nil {
		return nil, err
	}
	w.stdin, w.replies = stdin, json.NewDecoder(stdout)
	w.cmd.Cancel = func() error { return errors.Join(w.cmd.Process.Signal(os.Interrupt), stdin.Close()) }
	if err := w.cmd.Start(); err != nil {
		return nil, fmt.Errorf("starting a worker: %w", err)
	}
	return w, nil
}

// ask returns the reply to a request, or a *death.
func (w *worker) ask(r request) (reply, error) {
	_ = json.NewEncoder(w.stdin).Encode(r) // a worker that cannot be written to has no reply either
	soFar := ""
	for {
		var answer reply
		if err := w.replies.Decode(&answer); err != nil {
			w.stop()
			return answer, &death{output: w.output.String(), soFar: soFar}
		}
		if answer.SoFar == "" {
			return answer, nil
		}
		soFar = answer.SoFar
	}
}

func (w *worker) stop() {
	_ = w.stdin.Close()
	_ = w.cmd.Wait() // its output says more than its status
}

// panicOf returns the runtime's report of a panic or a fatal error, or "" if the worker died otherwise.
func (d *death) panicOf() string {
	text := "\n" + d.output
	for _, marker := range []string{"\npanic: ", "\nfatal error: "} {
		if at := strings.Index(text, marker); at >= 0 {
			// The message, then the stack of the goroutine that raised it.
			paragraphs := strings.SplitN(text[at+1:], "\n\n", 3)
			return strings.Join(paragraphs[:min(2, len(paragraphs))], "\n\n")
		}
	}
	return ""
}

// tail keeps the end of what is written to it.
type tail struct {
	mu   sync.Mutex
	kept bytes.Buffer
}

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.kept.Next(max(0, t.kept.Len()-keptOutput))
	return t.kept.Write(p)
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.TrimSpace(t.kept.String())
}
