package cli_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestAWorkerThatDiesIsAnError(t *testing.T) {
	for _, writes := range []string{"0", "3"} {
		t.Setenv(diesAfterVariable, writes)
		folder := t.TempDir()
		output := podsim(t, 2, "run", podScenarios(t, 32, "Running"), "--parallel=2", "--junit", folder+"/junit.xml")
		contains(t, output, "ERROR", "its worker process ended (signal: killed)", "30 passed, 2 could not run")
		contains(t, readFile(t, folder, "junit.xml"), `errors="2"`)
	}

	out := t.TempDir()
	shard := []string{"explore", "--target=taskrun", "--runs=4", "--shard=0/1", "--out", out}
	t.Setenv(diesAfterVariable, "")
	podsim(t, 0, shard...)
	t.Setenv(diesAfterVariable, "0")
	contains(t, podsim(t, 2, shard...), "a worker ended (signal: killed)")
	contains(t, podsim(t, 2, "merge", out, "--out", t.TempDir()), "(incomplete)", "have not finished: [0]", "a worker ended")
}

func TestScenariosFromAPipeRunThoughWorkersCannotReadThem(t *testing.T) {
	cmd := exec.CommandContext(t.Context(), os.Args[0], "run", "/dev/stdin", "--parallel=2", "--json", "/dev/stdout")
	cmd.Env, cmd.Stdin = append(os.Environ(), asPodsimVariable+"=1"), strings.NewReader(readFile(t, podScenarios(t, 32, "Running")))
	output, err := cmd.CombinedOutput()
	if contains(t, string(output), "32 passed", `"passed": 32`); err != nil || strings.Count(string(output), `"scenarios"`) != 1 {
		t.Errorf("%v:\n%s", err, output)
	}
}

// Each worker is given a run that takes far longer than any test may.
func TestWorkersEndWithAKilledParent(t *testing.T) {
	const endless = "{wait: 80000h}"
	const crashLoop = "pods: [{containers: {app: {runs: [{after: 1s, exit: 1}]}}}]"
	pod := strings.Replace(podSample, "Never", "Always", 1)
	var text string
	for i := range 32 {
		text += fmt.Sprintf("---\n{apiVersion: podsim/v1, kind: Scenario, name: s%d, %s, steps: [{apply: %s}, %s]}\n",
			i, crashLoop, pod, endless)
	}
	long := writeFile(t, "s.yaml", text)
	target := writeFile(t, "t.yaml", fmt.Sprintf("{apiVersion: podsim/v1, kind: Target, sample: %s, %s, settle: 80000h}", pod, crashLoop))
	for _, args := range [][]string{{"run", long, "--parallel=2"}, {"explore", "--target", target, "--processes=2"}} {
		parent := exec.CommandContext(t.Context(), os.Args[0], args...)
		parent.Env, parent.Stderr = append(os.Environ(), asPodsimVariable+"=1"), os.Stderr
		if err := parent.Start(); err != nil {
			t.Fatal(err)
		}
		var workers []int
		eventually(t, "two workers are busy", func() bool {
			workers = childrenOf(parent.Process.Pid)
			return len(workers) == 2 && isBusy(workers[0]) && isBusy(workers[1])
		})
		_, _ = parent.Process.Kill(), parent.Wait() // it was killed
		for _, pid := range workers {
			defer func() {
				if isAlive(pid) {
					_ = syscall.Kill(pid, syscall.SIGKILL)
				}
			}()
		}
		eventually(t, "the workers of "+args[0]+" are gone", func() bool { return !isAlive(workers[0]) && !isAlive(workers[1]) })
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("it never came true that " + what)
		}
	}
}

// statOf returns the fields of /proc/PID/stat that follow the name: the state, the parent and so on.
func statOf(pid int) []string {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return strings.Fields(string(text[strings.LastIndex(string(text), ")")+1:]))
}

func isAlive(pid int) bool { stat := statOf(pid); return len(stat) > 0 && stat[0] != "Z" }

// isBusy reports whether a process has had more processor time than starting takes.
func isBusy(pid int) bool {
	const userTicks, halfASecond = 11, 50
	stat := statOf(pid)
	if len(stat) <= userTicks {
		return false
	}
	ticks, _ := strconv.Atoi(stat[userTicks])
	return ticks > halfASecond
}

func childrenOf(parent int) (children []int) {
	folders, _ := filepath.Glob("/proc/[0-9]*")
	for _, folder := range folders {
		pid, _ := strconv.Atoi(filepath.Base(folder))
		if stat := statOf(pid); len(stat) > 1 && stat[1] == strconv.Itoa(parent) {
			children = append(children, pid)
		}
	}
	return children
}
