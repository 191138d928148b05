package exploration

import (
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"time"

	"github.com/podsim/podsim/internal/outfile"
	"github.com/podsim/podsim/internal/scenario/findingfile"
	"github.com/podsim/podsim/scenarios/explore"
)

// A Finding is one distinct violation.
type Finding struct {
	Invariant string `json:"invariant"`
	// Name is the scenario's, and the stem of its file's.
	Name string `json:"name"`
	// Seed is the one that found it.
	Seed     uint64 `json:"seed"`
	File     string `json:"file"`
	Scenario string `json:"scenario"`
	Report   string `json:"report"`
	Flaky    string `json:"flaky,omitempty"`
}

// summaryFormat is the first field of a summary, by which it is found among the lines of a log.
const summaryFormat = "podsim/v1 exploration"

// A Summary is what an exploration, or a shard of one, did.
type Summary struct {
	Format string `json:"format"`
	Scope
	Shard    Shard            `json:"shard,omitzero"`
	Elapsed  time.Duration    `json:"elapsedNanoseconds"`
	Coverage explore.Coverage `json:"coverage"`
	Findings []Finding        `json:"findings"`
	// Broken counts the runs that broke each invariant.
	Broken     map[string]int `json:"broken,omitempty"`
	Skipped    int            `json:"skipped,omitempty"`
	SkipReason string         `json:"skipReason,omitempty"`
	Divergence string         `json:"divergence,omitempty"`
	// Interrupted says that it is incomplete: it was told to stop, or else Error ended it.
	Interrupted bool   `json:"interrupted,omitempty"`
	Error       string `json:"error,omitempty"`
}

// A Scope is what all the shards of one exploration have in common.
type Scope struct {
	Target    string `json:"target"`
	FirstSeed uint64 `json:"firstSeed"`
	// Runs and Duration each end it, unless zero.
	Runs     int           `json:"runs,omitempty"`
	Duration time.Duration `json:"durationNanoseconds,omitempty"`
}

func newSummary(scope Scope, shard Shard) Summary {
	return Summary{Format: summaryFormat, Scope: scope, Shard: shard, Findings: []Finding{}, Broken: map[string]int{}}
}

// finished reports whether it did all that it was asked to. A finding may end it early, and so may its time.
func (s *Summary) finished() bool {
	return !s.Interrupted && (len(s.Findings) > 0 || s.Duration > 0 || s.Coverage.Runs >= s.Shard.share(s.Runs))
}

func (s *Summary) known() []string {
	names := make([]string, len(s.Findings))
	for i, found := range s.Findings {
		names[i] = found.Invariant
	}
	return names
}

// keep adds a finding and writes its file, unless its invariant has one already.
func (s *Summary) keep(found *Finding, folder string) (kept bool, err error) {
	if slices.Contains(s.known(), found.Invariant) {
		return false, nil
	}
	found.File, err = findingfile.Save(folder, found.Name, []byte(found.Scenario))
	s.Findings = append(s.Findings, *found)
	return true, err
}

// Line returns the summary as one line of JSON, which [Read] reads.
func (s *Summary) Line() []byte {
	line, _ := json.Marshal(s) // it holds only text and numbers
	return append(line, '\n')
}

// SummaryFile returns where a summary is kept, beside the findings. Shards can share a folder.
func SummaryFile(folder string, shard Shard) outfile.File {
	name := "summary.json"
	if shard.Count > 0 {
		name = fmt.Sprintf("summary-%d-of-%d.json", shard.Index, shard.Count)
	}
	return outfile.File{Path: filepath.Join(folder, name), Kind: outfile.Summary}
}

// Save writes the summary to its [SummaryFile].
func (s *Summary) Save(folder string) error {
	return SummaryFile(folder, s.Shard).Write(func(w io.Writer) error {
		_, err := w.Write(s.Line())
		return err
	})
}
