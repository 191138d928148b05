package campaign

import (
	"cmp"
	"encoding/json"
	"io"
	"path/filepath"
	"time"

	"github.com/podsim/podsim/internal/explore/explorer"
	"github.com/podsim/podsim/internal/outfile"
	"github.com/podsim/podsim/internal/scenario/cause"
	"github.com/podsim/podsim/internal/scenario/findingfile"
)

// A Finding is one distinct violation.
type Finding struct {
	cause.Cause
	// Name is the scenario's, and the stem of its file's.
	Name string `json:"name"`
	// Run is the number of the one that found it, in its shard, and Seed that run's. Runs counts all that had its cause.
	Run      int    `json:"run"`
	Seed     uint64 `json:"seed"`
	Runs     int    `json:"runs"`
	File     string `json:"file"`
	Scenario string `json:"scenario"`
	Report   string `json:"report"`
	Flaky    string `json:"flaky,omitempty"`
}

func (f *Finding) save(folder string) (err error) {
	if folder != "" {
		f.File, err = findingfile.Save(folder, f.Name, []byte(f.Scenario))
	}
	return err
}

// Expected is a known defect. Runs counts those that met it.
type Expected struct {
	File      string `json:"file"`
	Invariant string `json:"invariant"`
	// Fails is false if its own scenario no longer does.
	Fails bool `json:"fails"`
	Runs  int  `json:"runs"`
}

// summaryFormat is the first field of a summary, by which it is found among the lines of a log.
const summaryFormat = "podsim/v1 exploration"

// A Summary is what an exploration, or a shard of one, did.
type Summary struct {
	Format string `json:"format"`
	Scope
	Shard    Shard             `json:"shard,omitzero"`
	Elapsed  time.Duration     `json:"elapsedNanoseconds"`
	Coverage explorer.Coverage `json:"coverage"`
	Findings []*Finding        `json:"findings"`
	Expected []*Expected       `json:"expected,omitempty"`
	// Stages counts the runs of each. CasesLeft are of the systematic pass, and Corpus counts the scenarios that guide.
	Stages    map[explorer.JobKind]int `json:"stages,omitempty"`
	CasesLeft int                      `json:"casesLeft,omitempty"`
	Corpus    int                      `json:"corpus,omitempty"`
	Notes     []string                 `json:"notes,omitempty"`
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
	return Summary{
		Format: summaryFormat, Scope: scope, Shard: shard,
		Findings: []*Finding{}, Broken: map[string]int{}, Stages: map[explorer.JobKind]int{},
	}
}

// finished reports whether it did all that it was asked to. A finding may end it early, and so may its time.
func (s *Summary) finished() bool {
	return !s.Interrupted && (len(s.Findings) > 0 || s.Duration > 0 || s.Coverage.Runs >= s.Shard.share(s.Runs))
}

func (s *Summary) addReply(kind explorer.JobKind, reply explorer.Reply) {
	s.Coverage.Add(reply.Coverage)
	s.Divergence, s.Notes = cmp.Or(s.Divergence, reply.Divergence), append(s.Notes, reply.Notes...)
	if !isRun(kind) {
		return
	}
	if s.Stages[kind]++; reply.Skipped != "" {
		s.Skipped, s.SkipReason = s.Skipped+1, reply.Skipped
	}
	if reply.Broke != nil {
		s.Broken[reply.Broke.Invariant]++
	}
}

// Line returns the summary as one line of JSON, which [Read] reads.
func (s *Summary) Line() []byte {
	line, _ := json.Marshal(s) // it holds only text and numbers
	return append(line, '\n')
}

// SummaryFile returns where a summary is kept, beside the findings. Shards can share a folder.
func SummaryFile(folder string, shard Shard) outfile.File {
	return outfile.File{Path: filepath.Join(folder, shard.fileName("summary")), Kind: outfile.Summary}
}

// Save writes the summary to its [SummaryFile].
func (s *Summary) Save(folder string) error {
	return SummaryFile(folder, s.Shard).Write(func(w io.Writer) error {
		_, err := w.Write(s.Line())
		return err
	})
}
