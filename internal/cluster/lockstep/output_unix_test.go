//go:build linux || darwin

package lockstep

import (
	"strings"
	"testing"
)

func TestAFloodOfOutputIsBoundedAndKeepsTheFirstStack(t *testing.T) {
	var printed output
	flood := func(line string) {
		for range 3 * longestOutput / (1000 * len(line)) {
			printed.add([]byte(strings.Repeat(line, 1000)))
		}
	}
	flood("still at it\n")
	printed.add([]byte("last words\n" + quitMarker + "\ngoroutine 9 gp=0x1 m=0 [running]:\nmain.spin()\n\t/src/main.go:4 +0x1 fp=0x2\n\n"))
	flood("goroutine 2 [runnable]:\nmain.other()\n\t/src/main.go:9\n\n")
	if len(printed.text) > 2*longestOutput {
		t.Errorf("%d bytes are kept", len(printed.text))
	}
	_, hang := diagnose(spins, printed.text)
	const stack = "goroutine 9 [running]:\nmain.spin()\n\t/src/main.go:4 +0x1"
	if hang.Summary != "a goroutine spins in main.spin (main.go:4)" || hang.Evidence != stack {
		t.Errorf("got %.300s", hang)
	}
}
