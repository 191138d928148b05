package upstream

import (
	"bytes"
	"cmp"
	"regexp"
	"runtime"
	"runtime/pprof"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	// fullStacks is the level of the goroutine profile that prints stacks as a panic does.
	fullStacks = 2
	// longestHeader is enough for the first line of a stack.
	longestHeader = 128
	durableMark   = "(durable)"
)

// header matches the first line of the stack of a goroutine in a bubble, and captures its state and its bubble.
var header = regexp.MustCompile(`^goroutine \d+ \[([^,\]]+).*synctest bubble (\d+)`)

// anyHeader matches the first line of any goroutine's stack, in a crash too, and captures its number and its state.
var anyHeader = regexp.MustCompile(`^goroutine (\d+) [^[]*\[([^,\]]+)`)

// registers matches what a crash adds to a stack for those who work on the runtime.
var registers = regexp.MustCompile(` (?:gp|m|mp|fp|sp|pc)=\w+`)

// waitingStates begin the states of goroutines that use no processor.
var waitingStates = []string{"sync.", "chan ", "select", "IO wait", "syscall"}

// A BubbleID names a synctest bubble in goroutine dumps.
type BubbleID string

// CurrentBubble returns the bubble of the calling goroutine, or "" if it is in none.
func CurrentBubble() BubbleID {
	line := make([]byte, longestHeader)
	if match := header.FindSubmatch(line[:runtime.Stack(line, false)]); match != nil {
		return BubbleID(match[2])
	}
	return ""
}

// A Goroutine is one entry of a goroutine dump.
type Goroutine struct {
	ID    string // only from ParseGoroutines
	State string // such as "chan receive"
	Stack string // the whole entry
}

// Goroutines returns those of the bubble.
func (id BubbleID) Goroutines() []Goroutine {
	var dump bytes.Buffer
	_ = pprof.Lookup("goroutine").WriteTo(&dump, fullStacks) // A buffer takes any write.
	var found []Goroutine
	for stack := range strings.SplitSeq(dump.String(), "\n\n") {
		if match := header.FindStringSubmatch(stack); match != nil && BubbleID(match[2]) == id {
			found = append(found, Goroutine{State: match[1], Stack: stack})
		}
	}
	return found
}

// ParseGoroutines finds the goroutines in what another process has printed.
func ParseGoroutines(dump string) []Goroutine {
	var found []Goroutine
	for block := range strings.SplitSeq(dump, "\n\n") {
		block = strings.TrimLeft(block, "\n")
		if match := anyHeader.FindStringSubmatch(block); match != nil {
			found = append(found, Goroutine{ID: match[1], State: match[2], Stack: registers.ReplaceAllString(block, "")})
		}
	}
	return found
}

// DurablyBlocked reports whether it lets virtual time pass.
func (g Goroutine) DurablyBlocked() bool { return strings.Contains(g.State, durableMark) }

// Waiting reports whether it waits for a lock, a channel or the operating system.
func (g Goroutine) Waiting() bool {
	return slices.ContainsFunc(waitingStates, func(state string) bool { return strings.HasPrefix(g.State, state) })
}

// OnMutex reports whether it waits for a mutex.
func (g Goroutine) OnMutex() bool { return strings.Contains(g.State, "Mutex") }

// A Frame is one call in a stack.
type Frame struct {
	Function string // with its package's path
	Location string // "/path/file.go:12"
}

// Frames returns its calls, innermost first. The last is the go statement that started it.
func (g Goroutine) Frames() []Frame {
	var frames []Frame
	lines := strings.Split(g.Stack, "\n")
	for i := 1; i+1 < len(lines); i += 2 {
		function := strings.TrimPrefix(lines[i], "created by ")
		function, _, _ = strings.Cut(function, " in goroutine")
		if arguments := strings.LastIndex(function, "("); arguments > 0 && strings.HasSuffix(function, ")") {
			function = function[:arguments]
		}
		location, _, _ := strings.Cut(strings.TrimSpace(lines[i+1]), " +0x")
		frames = append(frames, Frame{function, location})
	}
	return frames
}

const (
	// dumpCheckLimit is how long the goroutines of the check may take to block, on a busy machine.
	dumpCheckLimit = 30 * time.Second
	dumpCheckPoll  = time.Millisecond
)

// checkGoroutineDumps blocks one goroutine of a bubble on a channel and another on a mutex, and looks for both in a dump.
func checkGoroutineDumps() error {
	var held sync.Mutex
	held.Lock()
	ids, ended := make(chan BubbleID, 1), make(chan error, 1)
	go func() {
		defer close(ids)
		_, err := RunInBubble(func() {
			ids <- CurrentBubble()
			unlocked := make(chan struct{})
			go func() {
				held.Lock()
				defer held.Unlock()
				close(unlocked)
			}()
			<-unlocked
		})
		ended <- err
	}()
	unseen := awaitBlocked(<-ids)
	held.Unlock()
	return cmp.Or(<-ended, unseen)
}

func awaitBlocked(id BubbleID) error {
	if id == "" {
		return goRuntime.Mismatch("the first line of a goroutine's stack to name its synctest bubble")
	}
	inCheck := func(g Goroutine) bool {
		return slices.ContainsFunc(g.Frames(), func(f Frame) bool { return strings.Contains(f.Function, "upstream.checkGoroutineDumps") })
	}
	stopsClock := func(g Goroutine) bool { return g.Waiting() && g.OnMutex() && !g.DurablyBlocked() }
	for deadline := time.Now().Add(dumpCheckLimit); time.Now().Before(deadline); time.Sleep(dumpCheckPoll) {
		all := id.Goroutines()
		if slices.ContainsFunc(all, Goroutine.DurablyBlocked) &&
			slices.ContainsFunc(all, func(g Goroutine) bool { return stopsClock(g) && inCheck(g) }) {
			return nil
		}
	}
	return goRuntime.Mismatch("goroutine dumps to show calls, to mark a wait in a bubble as %q, and to name a wait for a mutex",
		durableMark)
}
