package report

import (
	"encoding/json"
	"io"

	"github.com/podsim/podsim/scenarios"
)

type jsonReport struct {
	Passed    int          `json:"passed"`
	Failed    int          `json:"failed"`
	Skipped   int          `json:"skipped"`
	Errors    int          `json:"errors"`
	NotRun    int          `json:"notRun"` // among the errors
	Scenarios []jsonResult `json:"scenarios"`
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
	Report      string           `json:"report"`
}

type jsonComparison struct {
	What     string `json:"what"`
	Expected string `json:"expected"`
	Seen     string `json:"seen"`
	Holds    bool   `json:"holds"`
}

// WriteJSON writes one JSON object: the counts of verdicts, and an item for each scenario.
func (d *Digest) WriteJSON(w io.Writer) error {
	all := jsonReport{
		Passed: count(d.items, scenarios.Passed), Failed: count(d.items, scenarios.Failed),
		Skipped: count(d.items, scenarios.Skipped), Errors: count(d.items, scenarios.Errored), NotRun: len(d.NotRun()),
		Scenarios: []jsonResult{},
	}
	for _, it := range d.shown() {
		s := it.Scenario
		all.Scenarios = append(all.Scenarios, jsonResult{
			Name: s.Name, Target: it.Target(), File: s.Pos.File, Line: s.Pos.Line,
			Verdict: it.Verdict, Backend: it.Backend, Seed: it.Seed,
			Elapsed: it.Elapsed.Seconds(), Simulated: it.Simulated.Seconds(), Watched: it.Watched.Seconds(),
			NotRun: it.NotRun, Replay: it.Replay, Failure: it.Failure,
		})
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(all)
}

func failureOf(result *scenarios.Result, replay string) *failure {
	f := result.Failure
	if f == nil {
		return nil
	}
	told := &failure{Summary: f.Summary, Step: f.Step, File: f.Pos.File, Line: f.Pos.Line, Report: result.Report(replay)}
	if f.Violation != nil {
		told.Invariant, told.Guarantee = f.Violation.Invariant, f.Violation.Guarantee
	}
	for _, c := range f.Comparisons {
		told.Comparisons = append(told.Comparisons, jsonComparison(c))
	}
	return told
}
