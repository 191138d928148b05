package campaign

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/podsim/podsim/internal/explore/explorer"
	"github.com/podsim/podsim/internal/outfile"
)

const (
	corpusFormat = "podsim/v1 corpus"
	// mostScenarios and mostFeatures bound a corpus that is kept for long. The oldest go first.
	mostScenarios = 2000
	mostFeatures  = 500_000
)

// A corpus is how far the search has got.
type corpus struct {
	Format string `json:"format"`
	// Seeds counts those that have been used.
	Seeds uint64 `json:"seeds"`
	// Cases are left of the systematic pass, and Alike the stories whose follow-ups it has had.
	Cases []explorer.Case    `json:"cases"`
	Alike []explorer.Feature `json:"alike"`
	// Scenarios each showed one of the Features first.
	Scenarios []string           `json:"scenarios"`
	Features  []explorer.Feature `json:"features"`

	seen map[explorer.Feature]bool
}

func (c *corpus) learn(scenario string, features []explorer.Feature) {
	known := len(c.Features)
	for _, f := range features {
		if !c.seen[f] {
			c.Features, c.seen[f] = append(c.Features, f), true
		}
	}
	if len(c.Features) > known && scenario != "" {
		c.Scenarios = append(c.Scenarios[max(0, len(c.Scenarios)+1-mostScenarios):], scenario)
	}
}

func corpusFile(folder string, shard Shard) outfile.File {
	return outfile.File{Path: filepath.Join(folder, shard.fileName("corpus")), Kind: outfile.Corpus}
}

// loadCorpus returns an empty one if there is no folder, or it holds none yet.
func loadCorpus(folder string, shard Shard) (*corpus, error) {
	c := &corpus{Format: corpusFormat, seen: map[explorer.Feature]bool{}}
	if folder == "" {
		return c, nil
	}
	file := corpusFile(folder, shard)
	if err := outfile.Check(file); err != nil {
		return nil, err
	}
	text, err := os.ReadFile(file.Path)
	if err == nil {
		text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	}
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(bytes.TrimSpace(text)) == 0 {
		return c, nil
	}
	if err == nil {
		err = json.Unmarshal(text, c)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: the corpus cannot be read; delete it to start afresh: %w", file.Path, err)
	}
	for _, f := range c.Features {
		c.seen[f] = true
	}
	return c, nil
}

func (c *corpus) save(folder string, shard Shard) error {
	if folder == "" {
		return nil
	}
	c.Features = slices.Clone(c.Features[max(0, len(c.Features)-mostFeatures):])
	return corpusFile(folder, shard).Write(func(w io.Writer) error { return json.NewEncoder(w).Encode(c) })
}
