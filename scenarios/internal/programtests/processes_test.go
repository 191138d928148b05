package programtests

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/sim"
)

func TestOneEntryRunsOnEveryClock(t *testing.T) {
	const processes = `
  - {name: server, go: PROGRAMS/probe, args: [sleep 200ms, "serve ${port.web}"], ready: {tcp: web}, files: {config: not this one}}
  - name: client
    go: PROGRAMS/probe
    args: ["get http://localhost:${port.web}", "read ${file.config}", read go.mod]
    files: {config: "in ${namespace}"}
    dir: PROGRAMS`
	envtest := sim.Envtest(sim.EnvtestOptions{})
	defer envtest.Close()
	for _, backend := range []sim.Backend{sim.Memory(), envtest} {
		result := scenarios.Run(t.Context(), load(t, processes, "wait: 2s\ncreate: {data: {do: print x}}\nexpect: {cel: has(object.data.did)}"),
			scenarios.RunOptions{Backend: backend})
		mustContain(t, logOf(mustPass(t, result)), "[client] hello from server", "[client] in podsim", "[client] module example.com/programs")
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
		"missing": {"there is no folder"},
	} {
		result := run(t, "[{name: probe, go: PROGRAMS/"+program+"}]", "wait: 1s")
		if mustContain(t, result.Failure.Summary, says...); result.Verdict != scenarios.Errored {
			t.Errorf("%s: %s", program, result.Verdict)
		}
	}
}
