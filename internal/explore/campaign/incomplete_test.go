package campaign_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/podsim/podsim/internal/explore/campaign"
)

func TestAShardWhoseWorkerDiedIsIncompleteAndACompleteTryWins(t *testing.T) {
	o := options(t, "killed", 40)
	o.Shard = campaign.Shard{Index: 0, Count: 1}
	died, err := campaign.Run(t.Context(), o)
	if err == nil || !died.Interrupted || !strings.Contains(died.Error, "a worker ended (signal: killed)") {
		t.Fatalf("got %+v, %v", died, err)
	}
	short := *died // nothing but its count shows that it did not finish
	short.Interrupted, short.Error = false, ""
	for _, try := range []*campaign.Summary{died, &short} {
		if merged, err := campaign.Merge([]*campaign.Summary{try}); err == nil || !merged.Interrupted {
			t.Errorf("alone, %+v merges as complete", try)
		}
	}
	o.Start = options(t, "none", 40).Start
	tries := []*campaign.Summary{died, &short, run(t, o)}
	for range tries {
		tries = slices.Concat(tries[1:], tries[:1])
		if merged, err := campaign.Merge(tries); err != nil || merged.Coverage.Runs != 40 || merged.Error != "" {
			t.Errorf("got %+v, %v", merged, err)
		}
	}
}
