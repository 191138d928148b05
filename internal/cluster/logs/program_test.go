package logs

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// read feeds a program's output in small pieces, and returns the log and the panics.
func read(output string) (lines, panics []string) {
	p := NewProgram("p", &Output{
		Line:  func(text string) { lines = append(lines, strings.TrimPrefix(text, "[p] ")) },
		Panic: func(value, stack string) { panics = append(panics, value+"|"+stack) },
	})
	for piece := range slices.Chunk([]byte(output), 7) {
		_, _ = p.Write(piece)
	}
	p.Close("exit status 2")
	return lines, panics
}

func TestALineBeginsWithItsMessageAndItsError(t *testing.T) {
	long := strings.Repeat("x", 100_000)
	for output, want := range map[string][]string{
		`{"level":"error","ts":1.5,"logger":"a.b","caller":"x.go:1","commit":"abc","msg":"Reconciler error","error":"no \"pod\""}`: {
			`error: Reconciler error: no "pod" commit=abc`,
		},
		`{"object":"` + long + `","message":"late","severity":"INFO"}`:          {"late object=" + long},
		`{"time":"t","level":"INFO","msg":"m","n":1,"o":{"a": "b"},"err":null}`: {`m n=1 o={"a": "b"}`},
		`{"level":"error","error":{"code":7}}`:                                  {`error: {"code":7}`},
		`{"apiVersion":"v1"}`:                                                   {`{"apiVersion":"v1"}`},
		`{"msg":"cut short`:                                                     {`{"msg":"cut short`},
		`{"level":"info","msg":"Starting workers"}`:                             nil,
		"2000-01-01T00:00:01Z\tERROR\tsetup\tfailed\t{\"error\": \"e\", \"k\": \"v w\"}\r\n" +
			"main.(*R).Reconcile\n\t/src/r.go:12\nsigs.k8s.io/x/y.(*C[...]).Start.func2\n\t/src/c.go:3\nplain again\nmain.go": {
			`error: failed: e k="v w"`, "plain again", "main.go",
		},
		`E0101 00:00:01.000000 4200000 reflector.go:158] "Failed to watch" err="denied"`: {`error: "Failed to watch" err="denied"`},
	} {
		lines, panics := read(output)
		if diff := cmp.Diff(want, lines); diff != "" || panics != nil {
			t.Errorf("%.200s: %v\n%.1000s", output, panics, diff)
		}
	}
}

func TestPanicsAreFound(t *testing.T) {
	const stack = "goroutine 7 [running]:\nmain.f()\n\t/src/main.go:3 +0x1"
	for output, want := range map[string][]string{
		`{"level":"error","msg":"Observed a panic","panic":"boom","stacktrace":"main.f"}`:             {"boom|main.f"},
		"2000-01-01T00:00:01Z\tERROR\tObserved a panic\t{\"panic\": \"boom\", \"stacktrace\": \"s\"}": {"boom|s"},
		`E0101 00:00:01.000000 1 panic.go:262] "Observed a panic" panic="a \"b\"" stacktrace=<`:       {`a "b"|`},
		`E0101 00:00:01.000000 1 runtime.go:79] Observed a panic: boom`:                               {"boom|"},
		`time=t level=ERROR msg="Observed a panic" panic=boom`:                                        {"boom|"},
		`2000/01/01 00:00:01 ERROR Observed a panic controller=c panic="a b" stacktrace="s"`:          {"a b|"},
		"panic: boom\n\n" + stack + "\n":                                                              {"boom|" + stack},
		"fatal error: stack overflow\n\nruntime stack:\nx\n\n" + stack + "\n\ngoroutine 1 [select]:\n": {
			"fatal error: stack overflow|" + stack,
		},
		"panic: only a word of a log\n":                                    nil,
		`{"msg":"Observed a panic button"}`:                                nil,
		"panic: recovered\n\n" + stack + "\n" + `{"msg":"and on it goes"}`: nil,
	} {
		if _, panics := read(output); !cmp.Equal(want, panics) {
			t.Errorf("%s: got %q, want %q", output, panics, want)
		}
	}
}
