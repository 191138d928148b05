package trace_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/podsim/podsim/sim/trace"
)

func TestATraceThatIsCutAnywhereSaysSoAndGivesTheRest(t *testing.T) {
	whole := trace.Trace{Entries: []trace.Entry{
		{Change: trace.Change{Type: trace.Settling}},
		{Change: trace.Change{Type: trace.Settled}},
		{Change: trace.Change{Type: trace.Misbehaved}, Defect: &trace.Defect{Kind: trace.Leak}},
	}}
	var file strings.Builder
	if err := whole.Write(&file); err != nil {
		t.Fatal(err)
	}
	text := strings.TrimSpace(file.String())
	for end := strings.Index(text, "\n"); end <= len(text); end++ {
		read, err := trace.Read("file", strings.NewReader(text[:end]))
		lines := strings.Count((text + "\n")[:end+1], "\n") // whole ones
		if errors.Is(err, trace.ErrCutShort) != (end < len(text)) || read == nil || len(read.Entries) != lines-1 {
			t.Fatalf("%q gives %+v, %v", text[:end], read, err)
		}
	}
	const damaged = header + `{"t":` + "\n" + `{"type":"SETTLED"}`
	if read, err := trace.Read("file", strings.NewReader(damaged)); read != nil || errors.Is(err, trace.ErrCutShort) {
		t.Errorf("damage in the middle gives %+v, %v", read, err)
	}
}
