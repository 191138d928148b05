package runner

import (
	"slices"
	"sync"

	"github.com/podsim/podsim/internal/runspec"
)

const keptLogLines = 200

// logTail keeps the last lines of a log.
type logTail struct {
	mu   sync.Mutex
	kept []runspec.LogLine
}

func (t *logTail) add(line runspec.LogLine) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.kept) == 2*keptLogLines {
		t.kept = slices.Delete(t.kept, 0, keptLogLines)
	}
	t.kept = append(t.kept, line)
}

func (t *logTail) lines() []runspec.LogLine {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.kept[max(0, len(t.kept)-keptLogLines):])
}
