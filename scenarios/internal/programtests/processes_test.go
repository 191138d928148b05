package programtests

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/scenarios/explore"
	"github.com/podsim/podsim/scenarios/podsimtest"
	"github.com/podsim/podsim/sim"
)

func TestOneEntryRunsOnEveryClock(t *testing.T) {
	const processes = `
  - {name: server, go: PROGRAMS/probe, args: [sleep 200ms, "serve ${port.web}"], ready: {tcp: web}, files: {config: not this one}}
  - name: client
    go: PROGRAMS/probe
    args: ["get http://localhost:${port.web}", "read ${file.config}", read go.mod, mark]
    files: {config: "in ${namespace}"}
    dir: PROGRAMS`
	// The client's mark shows that it has done all that, however slow the machine.
	scenario := load(t, processes, "expect: {object: ConfigMap/mark, within: 2m}")
	envtest := sim.Envtest(sim.EnvtestOptions{})
	defer envtest.Close()
	for _, backend := range []sim.Backend{sim.Memory(), envtest} {
		result := mustPass(t, scenarios.Run(t.Context(), scenario, scenarios.RunOptions{Backend: backend}))
		mustContain(t, logOf(result), "[client] hello from server", "[client] in podsim", "[client] module example.com/programs")
	}
}

func TestAnImportPathIsBuiltInTheTargetsModule(t *testing.T) {
	scenario := load(t, "[{name: probe, go: example.com/programs/probe}]", order("print x"))
	mustContain(t, scenarios.Run(t.Context(), scenario, scenarios.RunOptions{}).Report(""), "building example.com/programs/probe", "go.mod")
	scenario.Target.Controller.Processes[0].From = filepath.Join("testdata", "library")
	mustPass(t, scenarios.Run(t.Context(), scenario, scenarios.RunOptions{}))
}

func TestStopAndRestartSendSIGTERMAndCrashDoesNot(t *testing.T) {
	const farewell = "[probe] farewell: <nil>"
	for _, c := range []struct{ onTerm, action, want string }{
		{"on-term 2s", "stop", "3s " + farewell},
		{"on-term 2s", "restart", "3s " + farewell + "\n3s [probe] done"},
		{"on-term 1m", "restart", "11s [podsim] probe has not ended 10s after SIGTERM, and is killed\n11s [probe] done"},
		{"on-term 2s", "crash", "1s [probe] done"},
		{"sleep 0s", "restart", "1s [probe] done"},
	} {
		result := run(t, "[{name: probe, go: PROGRAMS/probe, args: ["+c.onTerm+"]}]", "controller: "+c.action+"\nwait: 2m")
		log := logOf(mustPass(t, result))
		if mustContain(t, log, c.want); strings.Contains(log, farewell) != strings.Contains(c.want, farewell) {
			t.Errorf("%s and %s:\n%s", c.onTerm, c.action, log)
		}
	}
}

func TestWhatCannotBeBuiltSaysWhy(t *testing.T) {
	for program, says := range map[string][]string{
		"usescgo": {"virtual time has no cgo, which example.com/programs/usescgo uses", "--backend envtest"},
		"library": {"it is not a main package"},
	} {
		result := run(t, "[{name: probe, go: PROGRAMS/"+program+"}]", "wait: 1s")
		if mustContain(t, result.Failure.Summary, says...); result.Verdict != scenarios.Errored {
			t.Errorf("%s: %s", program, result.Verdict)
		}
	}
}

func TestMistakesInAnEntryHaveTheirLine(t *testing.T) {
	for entry, want := range map[string]string{
		"go: ./missing":                              `"./missing" is no folder`,
		"go: PROGRAMS/probe, dir: missing":           `"missing" is no folder`,
		"go: PROGRAMS/probe, exec: [probe]":          `give "go" or "exec", not both`,
		"args: [x]":                                  `needs a "go" or an "exec"`,
		"go: -toolexec=x":                            `takes one main package`,
		"go: example.com/...":                        `takes one main package`,
		"exec: [x], files: {../up: x}":               `"../up" is no plain name for a file`,
		"exec: [x, '${file.cfg}'], files: {conf: x}": `"cfg"`,
		"exec: [x], files: {a: '${option.b}'}":       `"b"`,
	} {
		_, err := scenarios.Loader{}.Load(writeScenario(t, "[{name: probe, "+entry+"}]", "wait: 1s"))
		mustContain(t, fmt.Sprint(err), "target.yaml:4: ", want)
	}
}

func TestASuiteExploresAndShrinksAProgram(t *testing.T) {
	// The probe does not try a failed patch again.
	target := load(t, oneProbe+`
invariants: [{name: answers, eventually: has(object.data.did)}]`, "wait: 1s").Target
	target.Sample["data"] = map[string]any{"do": "print x"}
	explorer := explore.New(target, explore.Options{})
	for seed := uint64(1); seed <= 400; seed++ {
		outcome, err := explorer.Try(t.Context(), seed, nil)
		if err != nil {
			t.Fatal(err)
		}
		if found := outcome.Finding; found != nil {
			result := podsimtest.Suite{Target: target}.Try(t, found.Result.Scenario)
			mustBreak(t, result, "answers", "patch configmaps")
			if steps := len(found.Result.Scenario.Steps); steps > 3 { // the subject, the fault, and time for it to strike
				t.Errorf("it was shrunk to %d steps:\n%s", steps, result.Report(""))
			}
			return
		}
	}
	t.Error("nothing was found")
}

func TestAProgramThatIsKilledDoesNoMore(t *testing.T) {
	file := filepath.Join(t.TempDir(), "mark")
	processes := fmt.Sprintf("[{name: probe, go: PROGRAMS/probe, args: [write-on-term %[1]s, read %[1]s]}]", file)
	if log := logOf(mustPass(t, run(t, processes, "controller: restart\nwait: 1m"))); strings.Contains(log, "a clean end") {
		t.Error(log)
	}
}

func TestTheLogSaysWhatHoldsUpAShutdown(t *testing.T) {
	result := run(t, "[{name: probe, go: PROGRAMS/probe, args: [hang-on-term]}]", "controller: restart")
	mustContain(t, logOf(result), "stuck on sync.Mutex.Lock in main.lockTwice", "is killed")
}
