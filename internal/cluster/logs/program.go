package logs

import (
	"bytes"
	"regexp"
	"strings"
	"sync"

	"github.com/podsim/podsim/internal/upstream"
)

const (
	// longestLine is where output without a line break is cut.
	longestLine = 1 << 20
	tailLines   = 40
	// longestCrash bounds what is kept of the runtime's last words. The goroutine that crashed comes first.
	longestCrash = 64 << 10
)

// stackLine matches the lines of a stack as the runtime or zap prints it: a function, or its file.
var stackLine = regexp.MustCompile(`^(?:\t\S+\.(?:go|s):\d+.*|` +
	`(?:created by )?[\w./%~-]+\.[\w.*()\[\]-]+(?:\(.*\))?(?: in goroutine \d+)?|)$`)

// A Program reads what a process prints, and hands it to an [Output] a line at a time.
type Program struct {
	name string
	out  *Output

	mu      sync.Mutex
	partial []byte
	tail    []string
	// afterError says that the last line was an error's, which a stack may follow.
	afterError bool
	// crash is what has been printed since a line like the first of a crash's report.
	crash strings.Builder
}

// NewProgram returns a reader of the process with a name.
func NewProgram(name string, out *Output) *Program { return &Program{name: name, out: out} }

func (p *Program) Write(text []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for piece := range bytes.Lines(text) {
		if p.partial = append(p.partial, piece...); piece[len(piece)-1] == '\n' || len(p.partial) > longestLine {
			p.endLine()
		}
	}
	return len(text), nil
}

func (p *Program) endLine() {
	line := strings.TrimRight(string(p.partial), "\r\n")
	p.partial = p.partial[:0]
	record, structured := parseRecord(line)
	if structured || upstream.BeginsCrash(line) {
		p.crash.Reset() // A program that goes on logging has not crashed.
	}
	if (upstream.BeginsCrash(line) || p.crash.Len() > 0) && p.crash.Len() < longestCrash {
		p.crash.WriteString(line + "\n")
	}
	if (p.afterError || p.crash.Len() > 0) && stackLine.MatchString(line) {
		return
	}
	if p.afterError = record.isError; structured {
		line = record.String()
	}
	if value, stack, ok := record.recoveredPanic(line); ok {
		p.out.Panic(value, stack)
	}
	if !structured || record.isError || !upstream.IsRoutineMessage(record.message) {
		p.tail = append(p.tail[max(0, len(p.tail)+1-tailLines):], line)
		p.out.Line("[" + p.name + "] " + line)
	}
}

// Close is told how the process has ended. If that and its last words are those of a panic or a fatal error, it reports one.
func (p *Program) Close(ending string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.partial) > 0 {
		p.endLine()
	}
	if value, stack, ok := upstream.ParseCrash(p.crash.String()); ok && upstream.EndsLikeCrash(ending) {
		p.tail = append(p.tail, stack)
		p.out.Panic(value, stack)
	}
	p.crash.Reset()
}

// Tail returns the last lines.
func (p *Program) Tail() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return strings.Join(p.tail, "\n")
}
