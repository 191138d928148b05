package overlay

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func installed(t *testing.T) Toolchain {
	t.Helper()
	output, err := exec.CommandContext(t.Context(), "go", "env", "GOROOT", "GOVERSION").Output()
	if err != nil {
		t.Fatal(err)
	}
	root, version, _ := strings.Cut(strings.TrimSpace(string(output)), "\n")
	return Toolchain{GOROOT: root, GOVERSION: version, GOOS: "linux", GOARCH: "amd64"}
}

// Stacks then have the line numbers of the library's own source.
func TestTheEditsFitEverySystemAndMoveNoLine(t *testing.T) {
	toolchain := installed(t)
	for _, toolchain.GOOS = range systems {
		for _, toolchain.GOARCH = range processors {
			files, err := toolchain.Files()
			if err != nil {
				t.Fatal(err)
			}
			for _, e := range edits(toolchain.GOOS, toolchain.GOARCH) {
				original, _ := os.ReadFile(filepath.Join(toolchain.GOROOT, "src", e.file))
				changed, newline := files[e.file], []byte("\n")
				if !bytes.Contains(changed, []byte(e.code)) || bytes.Count(changed, newline) != bytes.Count(original, newline) {
					t.Errorf("%s lacks %q, or its lines have moved", e.file, e.code)
				}
			}
		}
	}
}

func TestWhatIsNotKnownIsRefused(t *testing.T) {
	for want, change := range map[string]func(*Toolchain){
		"knows that of go1.26 and go1.27, not of go1.28.1": func(t *Toolchain) { t.GOVERSION = "go1.28.1" },
		"not of go1.25.0": func(t *Toolchain) { t.GOVERSION = "go1.25.0" },
		"not of devel":    func(t *Toolchain) { t.GOVERSION = "devel go1.28-0123abc" },
		"needs Linux or macOS, and this is windows": func(t *Toolchain) { t.GOOS = "windows" },
		"and this is 386": func(t *Toolchain) { t.GOARCH = "386" },
		"the standard library of go1.26.99 is not as podsim knows it": func(t *Toolchain) { t.GOVERSION, t.GOROOT = "go1.26.99", "." },
	} {
		toolchain := installed(t)
		change(&toolchain)
		if _, err := toolchain.Files(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestExperimentsAndCandidatesAreTheirRelease(t *testing.T) {
	for _, version := range []string{"go1.26.1 X:nogreenteagc", "go1.26.1-X:nogreenteagc", "go1.27rc1"} {
		if err := (Toolchain{GOVERSION: version, GOOS: "linux", GOARCH: "arm64"}).Check(); err != nil {
			t.Error(err)
		}
	}
}

func TestAnEditThatDoesNotMatchIsAnError(t *testing.T) {
	const source = "package p\n\nfunc (*T) f() { g(); g() }\n"
	for want, e := range map[string]edit{
		"it has no function f":   prepend("", "f", "return"),
		`"g()" is there 2 times`: replace("", "g()", ""),
		`"h()" is there 0 times`: replace("", "h()", ""),
	} {
		if _, err := apply([]byte(source), []edit{e}); err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
