//go:build unix

package taskrun

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// runSteps runs the scripts as a pod's steps, all at once and the last first. It returns their exit
// codes, and what they appended to the file $LOG.
func runSteps(t *testing.T, dir string, scripts ...string) (codes []int, log string) {
	t.Helper()
	write := func(name, text string) {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o700); err != nil { //nolint:gosec // It must be executable.
			t.Fatal(err)
		}
	}
	write("busybox", "#!/bin/sh\nexec \"$@\"\n")
	steps := make([]*exec.Cmd, len(scripts))
	for i, script := range slices.Backward(scripts) {
		steps[i] = exec.CommandContext(t.Context(), "sh", "-c", stepScript,
			"step.sh", dir, filepath.Join(dir, "ready"), strconv.Itoa(i), "sh", "-c", script)
		steps[i].Env = append(os.Environ(), "LOG="+filepath.Join(dir, "log"))
		if err := steps[i].Start(); err != nil {
			t.Fatal(err)
		}
	}
	write("ready", "true")
	for _, step := range steps {
		if err := step.Wait(); err != nil && !errors.As(err, new(*exec.ExitError)) {
			t.Fatal(err)
		}
		codes = append(codes, step.ProcessState.ExitCode())
	}
	text, _ := os.ReadFile(filepath.Join(dir, "log"))
	return codes, strings.Join(strings.Fields(string(text)), " ")
}

func TestStepsRunInOrderOnceAndNotAfterAFailure(t *testing.T) {
	dir := t.TempDir()
	scripts := []string{`echo one >>"$LOG"`, `echo two >>"$LOG"; exit 3`, `echo three >>"$LOG"`}
	if codes, log := runSteps(t, dir, scripts...); !slices.Equal(codes, []int{0, 3, 1}) || log != "one two" {
		t.Errorf("got the codes %v and the log %q", codes, log)
	}
	if codes, log := runSteps(t, dir, scripts...); !slices.Equal(codes, []int{1, 1, 1}) || log != "one two" {
		t.Errorf("started again, got the codes %v and the log %q", codes, log)
	}
}
