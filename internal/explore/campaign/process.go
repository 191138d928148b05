package campaign

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/podsim/podsim/internal/explore/explorer"
	"github.com/podsim/podsim/internal/subprocess"
)

// stopTimeout is how long a worker that has been interrupted may take to stop its servers.
const stopTimeout = 30 * time.Second

// A process is a worker that runs [Serve].
type process struct {
	cmd       *exec.Cmd
	stdin     io.WriteCloser
	responses *bufio.Reader
	greeted   bool
	output    *subprocess.Tail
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

// Process returns the Start of workers that are this executable with other arguments, which must make it call [Serve].
// env is added to their environment.
func Process(args, env []string) func(context.Context) (Worker, error) {
	return func(ctx context.Context) (Worker, error) {
		cmd, output, err := subprocess.Command(ctx, args...)
		if err != nil {
			return nil, err
		}
		cmd.WaitDelay, cmd.Env = stopTimeout, append(cmd.Env, env...)
		stdin, err1 := cmd.StdinPipe()
		stdout, err2 := cmd.StdoutPipe()
		if err := errors.Join(err1, err2); err != nil {
			return nil, err
		}
		cmd.Cancel = func() error { return errors.Join(cmd.Process.Signal(os.Interrupt), stdin.Close()) }
		if err := cmd.Start(); err != nil {
			return nil, fmt.Errorf("starting a worker: %w", err)
		}
		return &process{cmd: cmd, stdin: stdin, responses: bufio.NewReader(stdout), output: output}, nil
	}
}

// OneCore is the environment that suits a worker on a virtual clock.
const OneCore = "GOMAXPROCS=1"

// do returns a *workerExit if the process ends.
func (w *process) do(_ context.Context, job explorer.Job, narrate bool) (explorer.Reply, error) {
	_ = json.NewEncoder(w.stdin).Encode(request{job, narrate}) // a worker that cannot be written to has no reply either
	soFar := ""
	for {
		var answer response
		line, err := w.responses.ReadBytes('\n')
		if err == nil && !w.greeted {
			if w.greeted = string(line) == greeting+"\n"; !w.greeted {
				_, _ = w.output.Write(line) // It takes any write.
			}
			continue
		}
		if err != nil || json.Unmarshal(line, &answer) != nil {
			w.stop()
			return explorer.Reply{}, &workerExit{ending: w.cmd.ProcessState.String(), output: w.output.String(), soFar: soFar}
		}
		switch {
		case answer.Error != "":
			return explorer.Reply{}, errors.New(answer.Error)
		case answer.SoFar == "":
			return answer.Reply, nil
		}
		soFar = answer.SoFar
	}
}

func (w *process) stop() {
	_ = w.stdin.Close()
	_ = w.cmd.Wait() // ProcessState says how it ended
}
