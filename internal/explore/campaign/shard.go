package campaign

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// A Shard is every Count-th seed, from the Index-th. The zero Shard is all of them.
type Shard struct {
	Index int `json:"index"`
	Count int `json:"count"`
}

// Set parses I/N.
func (s *Shard) Set(text string) error {
	index, count, _ := strings.Cut(text, "/")
	i, err1 := strconv.Atoi(index)
	n, err2 := strconv.Atoi(count)
	if errors.Join(err1, err2) != nil || i < 0 || i >= n {
		return errors.New("a shard is I/N, with I from 0 to N-1, such as 0/4")
	}
	*s = Shard{i, n}
	return nil
}

func (s *Shard) String() string {
	if s.Count == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", s.Index, s.Count)
}

// Type names the flag's value in help.
func (*Shard) Type() string { return "I/N" }

func (s *Shard) stride() int { return max(1, s.Count) }

// share returns how many of so many runs fall to the shard.
func (s *Shard) share(runs int) int { return (runs - s.Index + s.stride() - 1) / s.stride() }

// fileName lets shards share a folder.
func (s *Shard) fileName(stem string) string {
	if s.Count == 0 {
		return stem + ".json"
	}
	return fmt.Sprintf("%s-%d-of-%d.json", stem, s.Index, s.Count)
}
