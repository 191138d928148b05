package subprocess

import (
	"bytes"
	"strings"
	"sync"
)

const keptOutput = 64 << 10

// A Tail keeps the end of what is written to it.
type Tail struct {
	mu   sync.Mutex
	kept bytes.Buffer
}

func (t *Tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.kept.Next(max(0, t.kept.Len()-keptOutput))
	return t.kept.Write(p)
}

func (t *Tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.TrimSpace(t.kept.String())
}
