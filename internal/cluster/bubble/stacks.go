package bubble

import (
	"bytes"
	"fmt"
	"path"
	"regexp"
	"runtime"
	"runtime/debug"
	"runtime/pprof"
	"slices"
	"strings"
)

// shownStacks bounds the evidence of one defect.
const shownStacks = 5

var header = regexp.MustCompile(`^goroutine \d+ \[([^,\]]+).*synctest bubble (\d+)`)

// libraries are the packages that a diagnosis looks past, to name the user's own code.
var libraries = regexp.MustCompile(`^(k8s\.io/(api|apimachinery|apiserver|client-go|klog|utils)/|sigs\.k8s\.io/controller-runtime/|golang\.org/x/|` +
	`github\.com/podsim/podsim/(sim|scenarios)(\.|/internal/\w+\.)|(runtime|sync|time|testing|internal|context|net|io|os|syscall|bufio|encoding|reflect)[./])`)

type goroutine struct {
	state string
	stack string
}

func ownStack() string { return string(debug.Stack()) }

func ownBubble() string {
	line := make([]byte, 128)
	if match := header.FindSubmatch(line[:runtime.Stack(line, false)]); match != nil {
		return string(match[2])
	}
	return ""
}

func (b *Bubble) goroutines() []goroutine {
	id := b.id.Load()
	var dump bytes.Buffer
	_ = pprof.Lookup("goroutine").WriteTo(&dump, 2) // a buffer takes any write
	var found []goroutine
	for stack := range strings.SplitSeq(dump.String(), "\n\n") {
		if match := header.FindStringSubmatch(stack); match != nil && id != nil && match[2] == *id {
			found = append(found, goroutine{state: match[1], stack: stack})
		}
	}
	return found
}

func (g goroutine) durablyBlocked() bool { return strings.Contains(g.state, "(durable)") }

func (g goroutine) waiting() bool {
	return slices.ContainsFunc([]string{"sync.", "chan ", "select", "IO wait", "syscall"}, func(state string) bool {
		return strings.HasPrefix(g.state, state)
	})
}

// frame returns the innermost function outside the libraries, and its file and line.
func (g goroutine) frame() (function, location string, found bool) {
	lines := strings.Split(g.stack, "\n")
	for i := 1; i+1 < len(lines); i += 2 {
		name := strings.TrimPrefix(lines[i], "created by ")
		name, _, _ = strings.Cut(name, " in goroutine")
		if open := strings.LastIndex(name, "("); open > 0 && strings.HasSuffix(name, ")") {
			name = name[:open]
		}
		where, _, _ := strings.Cut(strings.TrimSpace(lines[i+1]), " +0x")
		own := !libraries.MatchString(name)
		if own || i == 1 {
			function, location = path.Base(name), path.Base(where)
		}
		if own {
			return function, location, true
		}
	}
	return function, location, false
}

func (g goroutine) place() string {
	function, location, _ := g.frame()
	return fmt.Sprintf("%s (%s)", function, location)
}

// suspects puts the goroutines that are in the user's code first.
func suspects(all []goroutine) []goroutine {
	var own, others []goroutine
	for _, g := range all {
		if _, _, found := g.frame(); found {
			own = append(own, g)
		} else {
			others = append(others, g)
		}
	}
	return append(own, others...)
}

func culprit(all []goroutine) goroutine {
	if len(all) == 0 {
		return goroutine{}
	}
	return suspects(all)[0]
}

func describe(all []goroutine) string {
	var stacks []string
	for _, g := range suspects(all)[:min(shownStacks, len(all))] {
		stacks = append(stacks, g.stack)
	}
	if more := len(all) - len(stacks); more > 0 {
		stacks = append(stacks, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(stacks, "\n\n")
}
