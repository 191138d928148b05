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
	Replay    string            `json:"replay,omitempty"`
	Failure   *jsonFailure      `json:"failure,omitempty"`
}

type jsonFailure struct {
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
func (r Report) WriteJSON(w io.Writer) error {
	all := jsonReport{
		Passed: r.Count(scenarios.Passed), Failed: r.Count(scenarios.Failed),
		Skipped: r.Count(scenarios.Skipped), Errors: r.Count(scenarios.Errored),
		Scenarios: []jsonResult{},
	}
	for _, result := range r.Results {
		s, header := result.Scenario, result.Trace.Header
		all.Scenarios = append(all.Scenarios, jsonResult{
			Name: s.Name, Target: targetName(result), File: s.Pos.File, Line: s.Pos.Line,
			Verdict: result.Verdict, Backend: header.Backend, Seed: header.Seed,
			Elapsed: result.Elapsed.Seconds(), Simulated: result.Simulated.Seconds(),
			Replay: r.replay(result), Failure: r.jsonFailure(result),
		})
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(all)
}

func (r Report) jsonFailure(result *scenarios.Result) *jsonFailure {
	f := result.Failure
	if f == nil {
		return nil
	}
	failure := &jsonFailure{Summary: f.Summary, Step: f.Step, File: f.Pos.File, Line: f.Pos.Line, Report: result.Report(r.replay(result))}
	if f.Violation != nil {
		failure.Invariant, failure.Guarantee = f.Violation.Invariant, f.Violation.Guarantee
	}
	for _, c := range f.Comparisons {
		failure.Comparisons = append(failure.Comparisons, jsonComparison(c))
	}
	return failure
}
