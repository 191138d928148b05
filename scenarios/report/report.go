package report

import (
	"errors"
	"io"

	"github.com/podsim/podsim/internal/outfile"
	"github.com/podsim/podsim/scenarios"
)

// A Report is the results of some runs.
type Report struct {
	Results []*scenarios.Result
	// Replay, if set, returns the command that runs a scenario again.
	Replay func(*scenarios.Result) string
}

// Count returns how many results have a verdict.
func (r Report) Count(verdict scenarios.Verdict) int { return r.verdicts().Count(verdict) }

// Summary counts the verdicts in a line, such as "24 passed, 1 failed".
func (r Report) Summary() string { return r.verdicts().Summary() }

// WriteJUnit writes JUnit XML, with a suite for each target.
func (r Report) WriteJUnit(w io.Writer) error {
	d := r.verdicts()
	return errors.Join(r.recordIn(d), d.WriteJUnit(w))
}

// WriteJSON writes one JSON object: the counts of verdicts, and an item for each scenario.
func (r Report) WriteJSON(w io.Writer) error {
	d := r.verdicts()
	return errors.Join(r.recordIn(d), d.WriteJSON(w))
}

// WriteHTML writes index.html and a page for each scenario into a folder, which it creates. Each page stands
// alone and loads nothing. If a file of one of those names is not such a page, nothing is written.
func (r Report) WriteHTML(folder string) error {
	if folder == "" {
		return errors.New("the HTML report needs a folder")
	}
	d := r.verdicts()
	d.HTML = folder
	var files []outfile.File
	for _, path := range d.Pages() {
		files = append(files, outfile.File{Path: path, Kind: outfile.HTML})
	}
	if err := outfile.Check(files...); err != nil {
		return err
	}
	return errors.Join(r.recordIn(d), d.WriteIndex())
}

// verdicts returns a digest that knows only how each scenario ended.
func (r Report) verdicts() *Digest {
	d := &Digest{Replay: r.Replay}
	for _, result := range r.Results {
		it := item{Scenario: result.Scenario, Verdict: result.Verdict}
		if result.Expected != nil {
			it.Expected = &failure{}
		}
		d.items = append(d.items, it)
	}
	return d
}

func (r Report) recordIn(d *Digest) (err error) {
	for i, result := range r.Results {
		err = errors.Join(err, d.Record(i, result))
	}
	return err
}
