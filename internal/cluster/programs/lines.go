package programs

import (
	"bytes"
	"strings"
)

// longestLine is where output without a line break is cut.
const longestLine = 64 << 10

// lineWriter hands on what a process prints, a line at a time.
type lineWriter struct {
	prefix  string
	line    func(string)
	partial []byte
}

func (w *lineWriter) Write(text []byte) (int, error) {
	for piece := range bytes.Lines(text) {
		if w.partial = append(w.partial, piece...); piece[len(piece)-1] == '\n' || len(w.partial) > longestLine {
			w.line(w.prefix + strings.TrimRight(string(w.partial), "\r\n"))
			w.partial = w.partial[:0]
		}
	}
	return len(text), nil
}
