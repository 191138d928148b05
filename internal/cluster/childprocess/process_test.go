//go:build unix

package childprocess

import (
	"bufio"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/podsim/podsim/internal/keeper"
)

func shell(t *testing.T, script string) *Process {
	t.Helper()
	p, err := Start("script", exec.Command("/bin/sh", "-c", script), nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.Kill)
	return p
}

func printed(p *Process, text string) func(context.Context) error {
	return func(context.Context) error {
		if !strings.Contains(p.Output(), text) {
			return errors.New("not yet")
		}
		return nil
	}
}

func TestEarlyDeathIsReportedWithTheLastOutput(t *testing.T) {
	p := shell(t, "seq 1 100000; echo no such flag >&2; exit 3")
	err := p.Await(t.Context(), printed(p, "never"))
	for _, want := range []string{"script ended: exit status 3", "100000\nno such flag"} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want it to contain %q", err, want)
		}
	}
	if lines := strings.Count(p.Output(), "\n") + 1; lines != tailLines {
		t.Errorf("kept %d lines, want %d", lines, tailLines)
	}
}

func TestStop(t *testing.T) {
	for trap, want := range map[string]string{"exit 7": "exit status 7", "": "signal: killed"} {
		p := shell(t, fmt.Sprintf("trap %q TERM; echo up; while :; do sleep 0.1; done", trap))
		if err := p.Await(t.Context(), printed(p, "up")); err != nil {
			t.Fatal(err)
		}
		p.Stop(2 * time.Second)
		if got := p.Ending(); !strings.HasSuffix(got, want) {
			t.Errorf("with trap %q: %s, want %s", trap, got, want)
		}
	}
}

// The test runs itself as the parent. Its grandchild holds a pipe open for as long as it lives.
func TestNothingOutlivesAKilledParent(t *testing.T) {
	switch program := os.Getenv("BE"); program {
	case "":
		t.Run("in the keeper's group", func(t *testing.T) { killParent(t, "parent") })
		t.Run("in a group of its own", func(t *testing.T) { killParent(t, "parent of a leader") })
	case "leader":
		_ = syscall.Setpgid(0, 0)
		_ = syscall.Exec("/bin/sh", flag.Args(), nil)
	default:
		dir, remove, _ := keeper.TempDir("podsim-test-")
		cmd := exec.Command("/bin/sh", "-c", `sleep 600 & echo "$0" >&3; wait`, dir)
		if program == "parent of a leader" {
			cmd = exec.Command(os.Args[0], append([]string{runSelf, "--"}, cmd.Args...)...)
			cmd.Env = []string{"BE=leader"}
		}
		cmd.ExtraFiles = []*os.File{os.Stdout}
		p, _ := Start("script", cmd, nil)
		<-p.Done()
		_ = remove()
	}
}

const runSelf = "-test.run=^TestNothingOutlivesAKilledParent$"

func killParent(t *testing.T, program string) {
	parent := exec.Command(os.Args[0], runSelf)
	parent.Env = append(os.Environ(), "BE="+program)
	pipe, err := parent.StdoutPipe()
	if err := errors.Join(err, parent.Start()); err != nil {
		t.Fatal(err)
	}
	line, err := bufio.NewReader(pipe).ReadString('\n')
	dir := strings.TrimSpace(line)
	_, missing := os.Stat(dir)
	if err := errors.Join(err, missing, parent.Process.Kill(), pipe.(*os.File).SetReadDeadline(time.Now().Add(time.Minute))); err != nil {
		t.Fatal(err)
	}
	if _, err := io.ReadAll(pipe); err != nil {
		t.Errorf("the grandchild lives on: %v", err)
	}
	_ = parent.Wait()
	for deadline := time.Now().Add(time.Minute); missing == nil; time.Sleep(10 * time.Millisecond) {
		if _, missing = os.Stat(dir); time.Now().After(deadline) {
			t.Fatalf("%s is still there", dir)
		}
	}
}
