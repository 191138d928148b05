//go:build linux || darwin

package lockstep

import "bytes"

// longestOutput bounds what is kept of one turn's output. A program that spins may print without end.
const longestOutput = 4 << 20

// What the runtime's last words begin with.
const (
	quitMarker  = "SIGQUIT: quit\n"
	fatalMarker = "fatal error: "
	panicMarker = "panic: "
)

// An output keeps the end of what a program prints in a turn, or else the beginning of a dump, whose first stack matters most.
type output struct {
	text []byte
	full bool
}

func (o *output) add(text []byte) {
	if o.full {
		return
	}
	if o.text = append(o.text, text...); len(o.text) <= longestOutput {
		return
	}
	keepFrom := longestOutput / 2
	for _, marker := range []string{quitMarker, "\n" + fatalMarker, "\n" + panicMarker} {
		if at := bytes.LastIndex(o.text, []byte(marker)); at >= 0 {
			keepFrom = min(keepFrom, at)
		}
	}
	const cut = "[podsim] earlier output is left out\n"
	if o.full = keepFrom <= len(cut); !o.full {
		o.text = append([]byte(cut), o.text[keepFrom:]...)
	}
}
