package exploration

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/podsim/podsim/cmd/podsim/internal/subprocess"
)

// stopTimeout is how long a worker that has been interrupted may take to stop its servers.
const stopTimeout = 30 * time.Second

// A worker is one process that serves requests.
type worker struct {
	cmd     *exec.Cmd
	stdin   io.WriteCloser
	replies *json.Decoder
	output  *subprocess.Tail
}

// A workerExit is the end of a worker in the middle of a request.
type workerExit struct {
	ending string // its exit status or signal
	output string
	soFar  string // the last scenario that it sent
}

func (d *workerExit) Error() string {
	return strings.TrimSpace("a worker ended (" + d.ending + ")\n" + d.output)
}

func startWorker(ctx context.Context, o *Options) (*worker, error) {
	cmd, output, err := subprocess.Command(ctx, o.WorkerArgs...)
	if err != nil {
		return nil, err
	}
	w := &worker{cmd: cmd, output: output}
	w.cmd.WaitDelay = stopTimeout
	if o.OneCore {
		w.cmd.Env = append(w.cmd.Env, "GOMAXPROCS=1")
	}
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

// ask returns the reply to a request, or a *workerExit.
func (w *worker) ask(r request) (reply, error) {
	_ = json.NewEncoder(w.stdin).Encode(r) // a worker that cannot be written to has no reply either
	soFar := ""
	for {
		var answer reply
		if err := w.replies.Decode(&answer); err != nil {
			w.stop()
			return answer, &workerExit{ending: w.cmd.ProcessState.String(), output: w.output.String(), soFar: soFar}
		}
		if answer.SoFar == "" {
			return answer, nil
		}
		soFar = answer.SoFar
	}
}

func (w *worker) stop() {
	_ = w.stdin.Close()
	_ = w.cmd.Wait() // ProcessState says how it ended
}
