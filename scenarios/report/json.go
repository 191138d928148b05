package report

import (
	"encoding/json"
	"io"

	"github.com/podsim/podsim/internal/scenario/result"
	"github.com/podsim/podsim/scenarios"
)

type jsonReport struct {
	Passed    int          `json:"passed"`
	Failed    int          `json:"failed"`
	Skipped   int          `json:"skipped"`
	Errors    int          `json:"errors"`
	NotRun    int          `json:"notRun"` // among the errors
	Scenarios []jsonResult `json:"scenarios"`
	// Expected is among the passed. It comes last, since a report is known by its beginning.
	Expected int `json:"expectedFailures"`
}

type jsonResult struct {
	Name      string            `json:"name"`
	Target    string            `json:"target,omitempty"`
	File      string            `json:"file,omitempty"`
	Line      int               `json:"line,omitempty"`
	Verdict   scenarios.Verdict `json:"verdict"`
	Backend   string            `json:"backend"`
	Seed      uint64            `json:"seed"`
	Elapsed   float64           `json:"elapsedSeconds"`
	Simulated float64           `json:"simulatedSeconds"`
	Watched   float64           `json:"watchedSeconds"`
	NotRun    bool              `json:"notRun,omitempty"`
	Replay    string            `json:"replay,omitempty"`
	Failure   *failure          `json:"failure,omitempty"`
	Expected  *failure          `json:"expectedFailure,omitempty"`

	Unserved []scenarios.Unserved `json:"unserved,omitempty"`
}

// A failure is why a scenario did not pass, as text.
type failure struct {
	Summary     string           `json:"summary"`
	Step        int              `json:"step,omitempty"`
	File        string           `json:"file,omitempty"`
	Line        int              `json:"line,omitempty"`
	Invariant   string           `json:"invariant,omitempty"`
	Guarantee   string           `json:"guarantee,omitempty"`
	Comparisons []jsonComparison `json:"comparisons,omitempty"`
	Object      string           `json:"object,omitempty"`
	Twin        *jsonTwin        `json:"twin,omitempty"`
	Report      string           `json:"report"`
}

type jsonComparison struct {
	What     string `json:"what"`
	Expected string `json:"expected"`
	Seen     string `json:"seen"`
	Holds    bool   `json:"holds"`
}

type jsonTwin struct {
	Label       string           `json:"label"`
	Differences []jsonDifference `json:"differences"`
}

type jsonDifference struct {
	What  string `json:"what"`
	Here  string `json:"here"`
	There string `json:"there"`
}

// WriteJSON writes one JSON object: the counts of verdicts, and an item for each scenario.
func (d *Digest) WriteJSON(w io.Writer) error {
	all := jsonReport{
		Passed: count(d.items, scenarios.Passed), Failed: count(d.items, scenarios.Failed),
		Skipped: count(d.items, scenarios.Skipped), Errors: count(d.items, scenarios.Errored), NotRun: len(d.NotRun()),
		Scenarios: []jsonResult{}, Expected: d.expectedFailures(),
	}
	for _, it := range d.shown() {
		s := it.Scenario
		all.Scenarios = append(all.Scenarios, jsonResult{
			Name: s.Name, Target: it.Target(), File: s.Pos.File, Line: s.Pos.Line,
			Verdict: it.Verdict, Backend: it.Backend, Seed: it.Seed,
			Elapsed: it.Elapsed.Seconds(), Simulated: it.Simulated.Seconds(), Watched: it.Watched.Seconds(),
			NotRun: it.NotRun, Replay: it.Replay, Failure: it.Failure, Expected: it.Expected, Unserved: it.Unserved,
		})
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(all)
}

func failureOf(r *scenarios.Result, replay string) *failure {
	f := r.Failure
	if f == nil {
		return nil
	}
	told := &failure{Summary: f.Summary, Step: f.Step, File: f.Pos.File, Line: f.Pos.Line, Report: r.Report(replay)}
	if f.Violation != nil {
		told.Invariant, told.Guarantee = f.Violation.Invariant, f.Violation.Guarantee
	}
	for _, c := range f.Comparisons {
		told.Comparisons = append(told.Comparisons, jsonComparison(c))
	}
	if o := result.AtFault(f); o != nil {
		told.Object = o.String()
	}
	if f.Twin != nil {
		told.Twin = &jsonTwin{Label: f.Twin.Label, Differences: []jsonDifference{}}
		for _, d := range f.Twin.Differences {
			told.Twin.Differences = append(told.Twin.Differences, jsonDifference(d))
		}
	}
	return told
}
