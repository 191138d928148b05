package scenarios_test

import (
	"fmt"
	"strings"
	"testing"
)

func containersAre(states ...string) string {
	return "match: {status: {containerStatuses: [" + strings.Join(states, ", ") + "]}}"
}

func endedWith(name string, code int, message string) string {
	return fmt.Sprintf("{name: %s, state: {terminated: {exitCode: %d, message: %s}}}", name, code, message)
}

func TestWaitingForAnExitCode(t *testing.T) {
	steps := func(first string) string {
		const after = "{runs: [{waitFor: {container: %s, exit: 0, otherwise: {exit: 1, message: skipped}}, after: 2s, message: ran}]}"
		return fmt.Sprintf("pods: [{containers: {a: {runs: [%s]}, b: "+after+", c: "+after+"}}]", first, "a", "b")
	}
	pod := barePod("p", "Never", "a", "b", "c")
	ran := "expect: {" + containersAre(endedWith("b", 0, "ran"), endedWith("c", 0, "ran")) + "}"
	skipped := "expect: {" + containersAre(endedWith("b", 1, "skipped"), endedWith("c", 1, "skipped")) + "}"
	stuck := "expect: {" + containersAre("{name: a, state: {terminated: {}}}", "{name: b, state: {running: {}}}") + ", for: 1h}"
	checkAll(t, []runCase{
		{name: "the code", steps: pod + ran, more: steps("{after: 1s}")},
		{name: "another", steps: pod + skipped, more: steps("{after: 1s, exit: 3}")},
		{name: "another, by a step", steps: pod + "exit: {container: a, code: 137}\n" + skipped, more: steps("{}")},
		{name: "another, after a child's OOM kill", steps: pod + skipped, more: steps("{oomKill: child, exit: 1}")},
		{name: "killed", steps: pod + "kill: {container: a}\n" + stuck, more: steps("{}")},
		{name: "a scripted OOM kill", steps: pod + stuck, more: steps("{after: 1s, oomKill: main}")},
		{name: "never started", steps: pod + stuck, more: steps("{startError: no such file}")},
		{name: "a scripted OOM kill is no exit with any code", steps: pod + stuck,
			more: "pods: [{containers: {a: {runs: [{after: 1s, oomKill: main}]}, b: {runs: [{waitFor: {container: a}, exit: 0}]}}}]"},
		{name: "with no other way it waits on",
			steps: barePod("p", "OnFailure", "a", "b") +
				"never: {" + containersAre("{name: a, restartCount: 1}", "{name: b, state: {terminated: {}}}") + "}\n" +
				"expect: {phase: Succeeded, " + containersAre("{name: a, restartCount: 2}") + "}",
			more: "pods: [{containers: {a: {runs: [{after: 2s, exit: 1}, {after: 2s, exit: 1}, {after: 2s}]}, " +
				"b: {runs: [{waitFor: {container: a, exit: 0}, exit: 0}]}}}]"},
		{name: "the other way waits for the annotation too, and leaves nothing of the run",
			steps: pod + stuck + "\npatch: {merge: {metadata: {annotations: {go: now}}}}\n" +
				"expect: {" + containersAre("{name: b, state: {terminated: {reason: Completed, message: null}}}") + "}",
			more: "pods: [{containers: {a: {runs: [{exit: 1}]}, " +
				"b: {runs: [{waitFor: {annotation: go, container: a, exit: 0, otherwise: {}}, oomKill: main, message: ran}]}}}]"},
	})
}

func TestAContainerThatCannotBeCreated(t *testing.T) {
	const waits = "state: {waiting: {reason: CreateContainerError, message: no room}}"
	runs := func(list string) string { return "pods: [{containers: {a: {runs: [" + list + "]}}}]" }
	checkAll(t, []runCase{
		{name: "for ever", more: runs("{createError: no room}"), steps: barePod("p", "Never", "a") +
			"expect: {phase: Pending, " + containersAre("{name: a, restartCount: 0, containerID: null, "+waits+"}") + "}\n" +
			// A back-off would allow only five attempts in that time.
			"expect: {object: Event, match: {type: Warning, reason: Failed, message: 'Error: no room', count: 20}, within: 5m}\n" +
			"never: {object: Event, match: {reason: Created}}\nexpect: {phase: Pending, for: 1h}\ndelete: {}\nexpect: {absent: true}"},
		{name: "twice", more: runs("{createError: no room}, {createError: no room}, {after: 2s, exit: 3}"),
			steps: barePod("p", "Never", "a") + "expect: {" + containersAre("{name: a, "+waits+"}") + "}\n" +
				"expect: {phase: Failed, " + containersAre("{name: a, restartCount: 0, state: {terminated: {exitCode: 3}}}") + "}"},
		{name: "after a crash", more: runs("{after: 2s, exit: 3}, {createError: no room}, {}"),
			steps: barePod("p", "Always", "a") + "expect: {phase: Running, " +
				containersAre("{name: a, restartCount: 0, lastState: {terminated: {exitCode: 3}}, "+waits+"}") + "}\n" +
				"expect: {" + containersAre("{name: a, restartCount: 1, ready: true}") + "}"},
	})
}

func TestMistakesInARun(t *testing.T) {
	for run, want := range map[string]string{
		"{createError: x, exit: 0}":                                  `"createError" and "exit" contradict each other`,
		"{createError: x, waitFor: {container: a}}":                  `"createError" and "waitFor" contradict each other`,
		"{waitFor: {annotation: go, exit: 0}}":                       `"exit" is the code of a "container"`,
		"{waitFor: {container: a, exit: 256}}":                       `an exit code is at most 255`,
		"{waitFor: {container: a, exit: -1}}":                        `"exit" cannot be negative`,
		"{waitFor: {container: a, otherwise: {exit: 1}}}":            `"otherwise" is for any code but the "exit"`,
		"{waitFor: {container: a, exit: 0, otherwise: {exit: 300}}}": `an exit code is at most 255`,
		"{waitFor: {container: a, exit: 0, otherwise: {exti: 1}}}":   `did you mean "exit"?`,
	} {
		_, err := loadText(t, scenarioHead+"steps: [clear]\npods:\n  - containers: {b: {runs: ["+run+"]}}\n")
		if got := fmt.Sprint(err); !strings.HasPrefix(got, "s.yaml:5: ") || !strings.Contains(got, want) || strings.Contains(got, "\n") {
			t.Errorf("%s\n got %s\nwant s.yaml:5: %s", run, got, want)
		}
	}
}

func TestARunIsWrittenAsItWasRead(t *testing.T) {
	for _, run := range []string{
		"{createError: not a device node}",
		"{waitFor: {container: a, exit: 0, otherwise: {after: 1s, exit: 1, message: skipped}}}",
		"{waitFor: {container: a, exit: 3, otherwise: {}}}",
	} {
		file, err := mustLoadText(t, scenarioHead+"steps: [clear]\npods: [{containers: {b: {runs: ["+run+"]}}}]").YAML()
		if err != nil || !strings.Contains(string(file), run) {
			t.Errorf("%s became %s: %v", run, file, err)
		}
	}
}
