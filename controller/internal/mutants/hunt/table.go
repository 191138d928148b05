package main

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/podsim/podsim/controller/internal/mutants"
)

// What exploration alone must achieve. It has found a mutant once it has shrunk it to mostSteps.
const (
	mostSteps             = 6
	mostMissed            = 4
	mostMissedInWorkspace = 1
)

type result struct {
	Mutant mutants.Mutant
	catch
	CPU time.Duration
	Err error
}

func (r *result) explored() bool { return r.Invariant != "" && r.Steps <= mostSteps }

func (r *result) summary() string {
	switch {
	case r.Err != nil:
		return "error"
	case r.Invariant == "":
		return "exploration missed it"
	default:
		return fmt.Sprintf("run %d broke %s", r.Runs, r.Invariant)
	}
}

func printTable(w io.Writer, results []result) {
	fmt.Fprintln(w, "| Mutant | Mistake | Invariant | Runs | Steps | CPU s | Catalog scenario |\n|---|---|---|--:|--:|--:|---|")
	explored := 0
	for _, r := range results {
		found, scenario := "none | | ", ""
		if r.Invariant != "" {
			found = fmt.Sprintf("`%s` | %d | %d", r.Invariant, r.Runs, r.Steps)
		}
		if r.ScenarioFails {
			scenario = "`" + r.Mutant.Scenario + "`"
		}
		if r.explored() {
			explored++
		}
		mistake := strings.ReplaceAll(r.Mutant.Mistake, "|", `\|`)
		fmt.Fprintf(w, "| `%s` | %s | %s | %.0f | %s |\n", r.Mutant.ID(), mistake, found, r.CPU.Seconds(), scenario)
	}
	fmt.Fprintf(w, "\nExploration alone caught %d of %d in at most %d steps.\n", explored, len(results), mostSteps)
}

func judge(results []result) error {
	var errs []error
	missed, missedInWorkspace := 0, 0
	for _, r := range results {
		switch {
		case r.Err != nil:
			errs = append(errs, fmt.Errorf("%s: %w", r.Mutant.ID(), r.Err))
		case r.Mutant.Scenario != "" && !r.ScenarioFails:
			errs = append(errs, fmt.Errorf("%s: the scenario %s does not catch it", r.Mutant.ID(), r.Mutant.Scenario))
		case r.Invariant == "" && !r.ScenarioFails:
			errs = append(errs, fmt.Errorf("%s: nothing catches it", r.Mutant.ID()))
		}
		if !r.explored() {
			missed++
			if r.Mutant.Controller == "workspace" {
				missedInWorkspace++
			}
		}
	}
	if missed > mostMissed || missedInWorkspace > mostMissedInWorkspace {
		errs = append(errs, fmt.Errorf("exploration missed %d mutants, %d of them the workspace's; it may miss %d and %d",
			missed, missedInWorkspace, mostMissed, mostMissedInWorkspace))
	}
	return errors.Join(errs...)
}
