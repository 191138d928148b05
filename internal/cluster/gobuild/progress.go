package gobuild

import (
	"bytes"
	"fmt"
	"os"
	"regexp"
	"strings"
	"time"
)

const (
	progressInterval = 15 * time.Second
	// mostComplaints bounds the lines of a failed build's error.
	mostComplaints = 40
)

// compiledLine matches what "go build -v" prints as it begins on a package.
var compiledLine = regexp.MustCompile(`^[\w.~+/-]+$`)

// A progress reads what a build prints, and tells the user how far it is. It says nothing if there is nothing to compile.
type progress struct {
	request     request
	allPackages func() ([]string, error)

	began, told     time.Time
	compiled, total int
	partial         []byte
	others          []string
}

func newProgress(r request, allPackages func() ([]string, error)) *progress {
	return &progress{request: r, allPackages: allPackages, began: time.Now()}
}

func (p *progress) Write(text []byte) (int, error) {
	for piece := range bytes.Lines(text) {
		if p.partial = append(p.partial, piece...); piece[len(piece)-1] == '\n' {
			p.read(strings.TrimRight(string(p.partial), "\r\n"))
			p.partial = p.partial[:0]
		}
	}
	return len(text), nil
}

func (p *progress) read(line string) {
	switch {
	case compiledLine.MatchString(line):
		p.compiled++
	case !strings.HasPrefix(line, "go: downloading "):
		p.others = append(p.others, line)
		return
	}
	switch {
	case p.told.IsZero():
		purpose := ""
		if p.request.virtual {
			purpose = " for virtual time"
		}
		p.say("building %s%s; the first build takes a few minutes", p.request.label, purpose)
	case time.Since(p.told) < progressInterval:
	case p.compiled == 0:
		p.say("%s", line)
	default:
		if p.total == 0 {
			all, _ := p.allPackages() // The build itself says what is wrong.
			p.total = len(all)
		}
		p.say("compiled %d of at most %d packages", p.compiled, max(p.total, p.compiled))
	}
}

func (p *progress) say(format string, args ...any) {
	p.told = time.Now()
	fmt.Fprintf(os.Stderr, "podsim: "+format+"\n", args...)
}

func (p *progress) finish(succeeded bool) {
	if succeeded && !p.told.IsZero() {
		p.say("built %s in %s", p.request.label, time.Since(p.began).Round(time.Second))
	}
}

// takeComplaints returns the first of the lines that were not progress, and forgets them all.
func (p *progress) takeComplaints() string {
	first := p.others[:min(len(p.others), mostComplaints)]
	p.others = nil
	return strings.Join(first, "\n")
}
