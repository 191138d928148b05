//go:build unix

package gobuild

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/podsim/podsim/internal/runspec"
)

// project returns a module whose program prints a word, and keeps its builds out of the user's cache.
func project(t *testing.T, word string) string {
	t.Helper()
	goCache, err := exec.CommandContext(t.Context(), "go", "env", "GOCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("GOCACHE", strings.TrimSpace(string(goCache)))
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	folder := t.TempDir()
	write(t, filepath.Join(folder, "go.mod"), "module example.com/word\n\ngo 1.22\n")
	setWord(t, folder, word)
	return folder
}

func setWord(t *testing.T, folder, word string) {
	t.Helper()
	write(t, filepath.Join(folder, "main.go"), "package main\n\nfunc main() { print("+word+") }\n")
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
		t.Fatal(err)
	}
}

// buildAfresh builds as a new process of podsim would.
func buildAfresh(t *testing.T, folder string, virtual bool) (string, error) {
	t.Helper()
	clear(built.byKey)
	return Program(t.Context(), runspec.Process{Name: "word", Go: ".", From: folder}, virtual)
}

func mustBuild(t *testing.T, folder string, virtual bool) string {
	t.Helper()
	path, err := buildAfresh(t, folder, virtual)
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func printed(t *testing.T, program string) string {
	t.Helper()
	output, _ := exec.CommandContext(t.Context(), program).CombinedOutput()
	return string(output)
}

func TestAnEditIsBuiltAndLeavesEarlierRunsTheirProgram(t *testing.T) {
	folder := project(t, `"one"`)
	first := mustBuild(t, folder, false)
	if again := mustBuild(t, folder, false); again != first {
		t.Errorf("it was built again, as %s", again)
	}
	forWorkers := Environ()
	setWord(t, folder, `"two"`)
	if second := mustBuild(t, folder, false); printed(t, first) != "one" || printed(t, second) != "two" {
		t.Errorf("the builds print %q and %q", printed(t, first), printed(t, second))
	}
	name, value, _ := strings.Cut(forWorkers[0], "=")
	if t.Setenv(name, value); mustBuild(t, folder, false) != first {
		t.Error("a worker does not use its parent's build")
	}
}

func TestAMistakeInTheSourceIsTheCompilersToTell(t *testing.T) {
	_, err := buildAfresh(t, project(t, "nothing"), false)
	if err == nil || !strings.Contains(err.Error(), "main.go:3:21: undefined: nothing") {
		t.Errorf("got %v", err)
	}
}

func TestABuildForVirtualTimeRefusesToRunAlone(t *testing.T) {
	if output := printed(t, mustBuild(t, project(t, `"ran"`), true)); !strings.HasSuffix(output, "Only podsim may run it.\n") {
		t.Errorf("it printed %q", output)
	}
}

// The tool that adds the counters leaves a byte order mark where the compiler takes none.
func TestWhatDoesNotBuildWithCoverageIsBuiltWithout(t *testing.T) {
	folder := project(t, `""`)
	write(t, filepath.Join(folder, "marked.go"), "\uFEFFpackage main\n")
	t.Setenv("GOFLAGS", "-cover")
	said, err := os.Create(filepath.Join(t.TempDir(), "stderr"))
	if err != nil {
		t.Fatal(err)
	}
	defer said.Close()
	defer func(stderr *os.File) { os.Stderr = stderr }(os.Stderr)
	os.Stderr = said
	output := printed(t, mustBuild(t, folder, true))
	text, _ := os.ReadFile(said.Name())
	if !strings.HasSuffix(output, "Only podsim may run it.\n") || strings.Count(string(text), "does not build with -cover") != 1 {
		t.Errorf("it printed %q, and podsim %q", output, text)
	}
}

func TestAnUnknownReleasePointsToEnvtest(t *testing.T) {
	folder, bin := project(t, `""`), t.TempDir()
	write(t, filepath.Join(bin, "go"), "#!/bin/sh\necho '{\"GOVERSION\": \"go1.99.0\", \"GOOS\": \"linux\", \"GOARCH\": \"amd64\"}'\n")
	t.Setenv("PATH", bin)
	_, err := buildAfresh(t, folder, true)
	if err == nil || !strings.Contains(err.Error(), "not of go1.99.0. Use --backend envtest") {
		t.Errorf("got %v", err)
	}
}

func TestTheUsersTagsAreKept(t *testing.T) {
	if tags := tagsWith("faketime", "-mod=mod -tags=a,b"); tags != "faketime,a,b" {
		t.Errorf("got %s", tags)
	}
}

func TestOnlyWhatIsOldOrTooMuchIsRemoved(t *testing.T) {
	folder := t.TempDir()
	for name, age := range map[string]time.Duration{"new": 0, "recent": time.Hour, "third": 2 * time.Hour, "old": keptFor + time.Hour} {
		write(t, filepath.Join(folder, name), "")
		if err := os.Chtimes(filepath.Join(folder, name), time.Time{}, time.Now().Add(-age)); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct {
		most int
		want string
	}{{0, "new recent third"}, {2, "new recent"}} {
		removeUnused(folder, "", c.most)
		var left []string
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			left = append(left, entry.Name())
		}
		if got := strings.Join(left, " "); got != c.want {
			t.Errorf("at most %d: %s are left", c.most, got)
		}
	}
}
