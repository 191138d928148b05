package scenarios_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/podsim/podsim/internal/scenario/validate"
	"github.com/podsim/podsim/scenarios"
)

func TestFilesPastALimitAreRefused(t *testing.T) {
	const targetHead = "apiVersion: podsim/v1\nkind: Target\n"
	laughs, doubling := "a0: &a0 [x, x]\n", "actions:\n  a0: [{wait: 1s}]\n"
	for i := range 60 {
		laughs += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
		doubling += fmt.Sprintf("  a%d: [{do: a%d}, {do: a%[2]d}]\n", i+1, i)
	}
	for want, text := range map[string]string{
		"the file is over the limit of 16 MiB":    strings.Repeat("#", 16<<20+1),
		"aliases expand past the limit of 16 MiB": laughs,
		"over the limit of 1000000 values":        "[" + strings.Repeat("a,", 8<<20-1) + "]",
		"paths of the values add up past":         "? " + strings.Repeat("k", 1<<20) + "\n: [" + strings.Repeat("a,", 1000) + "]",
		"more mistakes than the 100":              scenarioHead + "steps: [{wait: 1s}]\npods: [" + strings.Repeat("a,", 100_000) + "]",
		"compares are over the limit of 10000": scenarioHead + "steps: [never: {object: Pod, match: {a: [" + strings.Repeat("a,",
			10_000) + "]}}]",
		"nest past the limit of 200 levels":       strings.Repeat("[", 300) + strings.Repeat("]", 300),
		"10001 steps are over the limit of 10000": scenarioHead + "steps:\n" + strings.Repeat("- clear\n", validate.MaxSteps+1),
		"1001 nodes are over the limit of 1000":   scenarioHead + "nodes: 1001\nsteps: [{wait: 1s}]",
		`"a12" is over the limit of 10000 steps`:  targetHead + doubling,
		"the steps are over the limit of 10000": scenarioHead + "target: target.yaml\nsteps:\n" + strings.Repeat("- do: suspend\n",
			validate.MaxSteps/2+1),
	} {
		_, _, err := scenarios.Loader{FS: formatFiles(t, "s.yaml", text)}.Lint("s.yaml")
		if got := fmt.Sprint(err); !strings.HasPrefix(got, "s.yaml:") || !strings.Contains(got, want) {
			t.Errorf("got %.200s, want %s", got, want)
		}
	}
}

func TestAScenarioAtTheLimitRuns(t *testing.T) {
	s := mustLoadText(t, scenarioHead+"steps:\n"+strings.Repeat("- wait: 1ms\n", validate.MaxSteps))
	if result := scenarios.Run(t.Context(), s, scenarios.RunOptions{}); result.Verdict != scenarios.Passed {
		t.Error(result)
	}
}

func TestCostlyCELIsCutShort(t *testing.T) {
	const endless = "lists.range(1000).all(a, lists.range(1000).all(b, lists.range(1000).all(c, true)))"
	const head = scenarioHead + "target: t.yaml\nsteps:\n- apply: {file: pod.yaml}\n"
	const target = "apiVersion: podsim/v1\nkind: Target\nsample: {apiVersion: v1, kind: Pod, metadata: {name: p}}\n"
	for name, files := range map[string][]string{
		"expect":    {"t.yaml", target, "s.yaml", head + fmt.Sprintf("- expect: {cel: %q}", endless)},
		"invariant": {"t.yaml", target + fmt.Sprintf("invariants: [{name: slow, always: %q}]", endless), "s.yaml", head},
	} {
		loaded, err := scenarios.Loader{FS: formatFiles(t, files...)}.Load("s.yaml")
		if err != nil {
			t.Fatal(err)
		}
		result := scenarios.Run(t.Context(), loaded[0], scenarios.RunOptions{})
		if report := result.Report(""); result.Verdict != scenarios.Errored || !strings.Contains(report, "cost limit exceeded") {
			t.Errorf("%s: %s", name, report)
		}
	}
}
