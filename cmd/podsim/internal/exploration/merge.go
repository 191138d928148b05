package exploration

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const longestLine = 16 << 20

// Read returns the summaries in a summary file or a log. It passes over all other lines,
// and over what a log puts before each.
func Read(name string, r io.Reader) ([]*Summary, error) {
	marker := []byte(`{"format":"` + summaryFormat + `"`)
	lines := bufio.NewScanner(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(nil, longestLine)
	var found []*Summary
	number := 1
	for ; lines.Scan(); number++ {
		at := bytes.Index(lines.Bytes(), marker)
		if at < 0 {
			continue
		}
		summary := &Summary{}
		if err := json.Unmarshal(lines.Bytes()[at:], summary); err != nil {
			return nil, fmt.Errorf("%s:%d: the summary is damaged: %w", name, number, err)
		}
		found = append(found, summary)
	}
	if err := lines.Err(); err != nil {
		return nil, fmt.Errorf("%s:%d: %w", name, number, err)
	}
	return found, nil
}

// Merge adds up the shards of one exploration, each once, however often it was tried. It keeps
// the shortest finding of each invariant, also from tries that did not finish, and writes no file.
// If shards are missing, it returns the rest together with an error.
func Merge(tries []*Summary) (*Summary, error) {
	if len(tries) == 0 {
		return nil, errors.New("no summary of an exploration is there")
	}
	first := tries[0]
	furthest := map[int]*Summary{}
	merged := newSummary(first.Scope, Shard{})
	for _, try := range tries {
		if try.Scope != first.Scope || try.Shard.Count != first.Shard.Count {
			return nil, fmt.Errorf("these are not shards of one exploration:\n  %s\n  %s", first.describe(), try.describe())
		}
		if other := furthest[try.Shard.Index]; other == nil || try.wentFurtherThan(other) {
			furthest[try.Shard.Index] = try
		}
		merged.Findings = append(merged.Findings, try.Findings...)
	}
	slices.SortFunc(merged.Findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.Invariant, b.Invariant), cmp.Compare(len(a.Scenario), len(b.Scenario)), cmp.Compare(a.Seed, b.Seed))
	})
	merged.Findings = slices.CompactFunc(merged.Findings, func(a, b Finding) bool { return a.Invariant == b.Invariant })

	var missing []int
	for index := range first.Shard.stride() {
		shard := furthest[index]
		if shard == nil || !shard.finished() {
			missing = append(missing, index)
		}
		if shard != nil {
			merged.add(shard)
		}
	}
	if merged.Interrupted = len(missing) > 0; merged.Interrupted {
		why := fmt.Sprintf("of %d shards, these have not finished: %v\n%s", first.Shard.stride(), missing, merged.Error)
		merged.Error = strings.TrimSpace(why)
		return &merged, errors.New(merged.Error)
	}
	return &merged, nil
}

func (s *Summary) wentFurtherThan(other *Summary) bool {
	if s.finished() != other.finished() {
		return s.finished()
	}
	return s.Coverage.Runs > other.Coverage.Runs
}

func (s *Summary) describe() string {
	return fmt.Sprintf("--target %s --seed %d --runs %d --duration %s --shard %s", s.Target, s.FirstSeed, s.Runs, s.Duration, &s.Shard)
}

func (s *Summary) add(shard *Summary) {
	s.Coverage.Add(shard.Coverage)
	s.Elapsed, s.Skipped = max(s.Elapsed, shard.Elapsed), s.Skipped+shard.Skipped
	s.SkipReason, s.Divergence = cmp.Or(s.SkipReason, shard.SkipReason), cmp.Or(s.Divergence, shard.Divergence)
	s.Error = cmp.Or(s.Error, shard.Error)
	for invariant, runs := range shard.Broken {
		s.Broken[invariant] += runs
	}
}

var targetLine = regexp.MustCompile(`(?m)^target: .*$`)

// Move writes the findings' files in a folder, where their target has the given name.
func (s *Summary) Move(folder, targetName string) error {
	findings := s.Findings
	s.Findings = []Finding{}
	for _, found := range findings {
		if line := "target: " + targetName; targetLine.FindString(found.Scenario) != line {
			found.Scenario = targetLine.ReplaceAllLiteralString(found.Scenario, "target: "+strconv.Quote(targetName))
		}
		if _, err := s.keep(&found, folder); err != nil {
			return err
		}
	}
	return nil
}
