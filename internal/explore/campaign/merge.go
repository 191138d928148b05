package campaign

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
// the shortest finding of each cause, also from tries that did not finish, and writes no file.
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
	}
	merged.Findings = distinct(tries, func(try *Summary) bool { return furthest[try.Shard.Index] == try })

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

// distinct returns the shortest finding of each cause, with the runs of the tries that count.
func distinct(tries []*Summary, counts func(*Summary) bool) []*Finding {
	var all []*Finding
	for _, try := range tries {
		for _, found := range try.Findings {
			if all = append(all, new(*found)); !counts(try) {
				all[len(all)-1].Runs = 0
			}
		}
	}
	slices.SortFunc(all, func(a, b *Finding) int {
		return cmp.Or(cmp.Compare(a.Invariant, b.Invariant), len(a.Triggers)-len(b.Triggers),
			len(a.Scenario)-len(b.Scenario), cmp.Compare(a.Seed, b.Seed))
	})
	kept := []*Finding{}
	for _, found := range all {
		if i := slices.IndexFunc(kept, func(other *Finding) bool { return other.MayExplain(found.Cause) }); i >= 0 {
			kept[i].Runs += found.Runs
		} else {
			kept = append(kept, found)
		}
	}
	return kept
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
	for stage, runs := range shard.Stages {
		s.Stages[stage] += runs
	}
	s.CasesLeft, s.Corpus = s.CasesLeft+shard.CasesLeft, s.Corpus+shard.Corpus
	if s.Notes == nil {
		s.Notes = shard.Notes
	}
	for _, known := range shard.Expected {
		if i := slices.IndexFunc(s.Expected, func(other *Expected) bool { return other.File == known.File }); i >= 0 {
			s.Expected[i].Runs += known.Runs
		} else {
			s.Expected = append(s.Expected, new(*known))
		}
	}
}

var targetLine = regexp.MustCompile(`(?m)^target: .*$`)

// withTarget returns a scenario's file with another name for its target, unless that is "".
func withTarget(file, name string) string {
	line := "target: " + strconv.Quote(name)
	switch present := targetLine.FindString(file); {
	case name == "" || present == "target: "+name:
		return file
	case present == "":
		return strings.Replace(file, "\nkind: Scenario\n", "\nkind: Scenario\n"+line+"\n", 1)
	}
	return targetLine.ReplaceAllLiteralString(file, line)
}

// Move writes the findings' files in a folder, where their target has the given name.
func (s *Summary) Move(folder, targetName string) error {
	for _, found := range s.Findings {
		found.Scenario = withTarget(found.Scenario, targetName)
		if err := found.save(folder); err != nil {
			return err
		}
	}
	return nil
}
