package cli_test

import (
	"bytes"
	"context"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/podsim/podsim/cmd/podsim/internal/cli"
	"github.com/podsim/podsim/scenarios/catalog"
)

const oddName = "it's <b>odd</b> & $HOME [x]"

// podsim runs a command line, checks its exit status, and returns all that it printed.
func podsim(t *testing.T, status int, args ...string) string {
	t.Helper()
	var output bytes.Buffer
	if got := cli.Run(t.Context(), append([]string{"podsim"}, args...), &output, &output); got != status {
		t.Fatalf("podsim %q exited with %d, not %d:\n%s", args, got, status, &output)
	}
	return output.String()
}

// contains checks that text has each part, in order, with runs of spaces folded.
func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	rest := regexp.MustCompile(` +`).ReplaceAllString(text, " ")
	for _, part := range parts {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			t.Fatalf("%q is missing, or out of order, in:\n%s", part, text)
		}
	}
}

func readFile(t *testing.T, elements ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(elements...))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// shellWords splits a command line as a real shell does.
func shellWords(t *testing.T, line string) []string {
	t.Helper()
	output, err := exec.CommandContext(t.Context(), "sh", "-c", `printf '%s\n' `+line).Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(string(output)), "\n")
}

func TestTheWholeCatalogPasses(t *testing.T) {
	files, err := fs.Glob(catalog.FS, "*/*.yaml")
	if err != nil {
		t.Fatal(err)
	}
	output := podsim(t, 0, "run", "--fail-on-skip")
	if passed := strings.Count("\n"+output, "\nok "); passed < len(files) || len(files) == 0 {
		t.Errorf("%d scenarios passed, of %d files:\n%s", passed, len(files), output)
	}
}

func TestAFailureExplainsItself(t *testing.T) {
	contains(t, podsim(t, 1, "run", "testdata/broken.yaml"),
		"FAIL "+oddName, "testdata/broken.yaml:8: step 4: expect: {phase: Succeeded", "expected seen", "✗ phase Succeeded Failed",
		"✓ condition Ready", "Timeline:", "fault exit Pod/p app 3", "Pod/p Failed; app exited 3 (Error)", "Replay:",
		"\nok fine", "1 passed, 1 failed")
}

func TestEveryReplayCommandReplays(t *testing.T) {
	type results struct {
		Scenarios []struct {
			Name, Verdict, Replay string
			Seed                  uint64
			SimulatedSeconds      float64
		}
	}
	run := func(status int, args ...string) (r results) {
		file := filepath.Join(t.TempDir(), "new", "results.json")
		podsim(t, status, append(args, "--json", file)...)
		if err := json.Unmarshal([]byte(readFile(t, file)), &r); err != nil {
			t.Fatal(err)
		}
		return r
	}
	all := run(1, "run", "testdata/broken.yaml", "@catalog/workspace", "--name", oddName, "--name", "*oom*", "--seed", "9").Scenarios
	if len(all) < 2 {
		t.Fatalf("only %v ran", all)
	}
	for _, first := range all {
		again := run(map[string]int{"failed": 1}[first.Verdict], shellWords(t, first.Replay)[1:]...).Scenarios
		if len(again) != 1 || again[0] != first || first.Seed != 9 {
			t.Errorf("%+v replayed as %+v", first, again)
		}
	}
}

func TestReportsKeepTextAsText(t *testing.T) {
	folder := t.TempDir()
	podsim(t, 1, "run", "testdata/broken.yaml", "--junit", folder+"/junit.xml", "--html", folder)
	var junit struct {
		Tests    int `xml:"tests,attr"`
		Failures int `xml:"failures,attr"`
		Cases    []struct {
			Name    string `xml:"name,attr"`
			Failure string `xml:"failure"`
		} `xml:"testsuite>testcase"`
	}
	if err := xml.Unmarshal([]byte(readFile(t, folder, "junit.xml")), &junit); err != nil {
		t.Fatal(err)
	}
	contains(t, fmt.Sprint(junit), "{2 1 [{"+oddName, "Timeline:", "{fine }")

	link := regexp.MustCompile(`href="([^"]+)"`).FindStringSubmatch(readFile(t, folder, "index.html"))
	page := readFile(t, folder, link[1])
	contains(t, page, "&lt;b&gt;odd", `title="Pod/p"`, `title="exited 3 (Error)"`, `class="broken"`, "&lt;/script&gt;&lt;img")
	if strings.Contains(page, "<img") || strings.Contains(page, "<b>odd") {
		t.Error("a user's text became markup")
	}
}

func TestFailFast(t *testing.T) {
	contains(t, podsim(t, 1, "run", "testdata/broken.yaml", "--fail-fast"), "0 passed, 1 failed, 1 not run")
}

func TestASkipFailsOnRequestOrIfNothingElseRan(t *testing.T) {
	tooLong := []string{"run", "@catalog/workspace/times-out-after-36-hours.yaml", "--backend", "envtest"}
	contains(t, podsim(t, 2, tooLong...), "skip ", "the limit on a real clock", "1 skipped", "nothing was judged")
	withAnother := slices.Concat(tooLong, []string{podScenarios(t, 1, "Running")})
	contains(t, podsim(t, 0, withAnother...), "1 passed, 1 skipped")
	contains(t, podsim(t, 2, append(withAnother, "--fail-on-skip")...), "1 passed, 1 skipped")
}

func TestAnInterruptedRunDoesNotPass(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	var output bytes.Buffer
	if status := cli.Run(ctx, []string{"podsim", "run", "testdata/broken.yaml"}, &output, &output); status != 2 {
		t.Errorf("the status is %d", status)
	}
	contains(t, output.String(), "0 passed, 2 not run")
}

func TestCheckJudgesAStoredTrace(t *testing.T) {
	file := filepath.Join(t.TempDir(), "trace.jsonl")
	podsim(t, 0, "run", "testdata/broken.yaml", "--name", "fine", "--trace", file)
	output := podsim(t, 1, "check", file, "--target", "testdata/pods-never-fail.yaml")
	contains(t, output, `The guarantee "never-fails" is broken. A pod never fails.`,
		"when kubelet changed Pod/p:", "status.phase Running → Failed")

	var line int
	_, afterFile, _ := strings.Cut(output, file)
	if _, err := fmt.Sscanf(afterFile, ":%d", &line); err != nil {
		t.Fatal(err)
	}
	contains(t, strings.Split(readFile(t, file), "\n")[line-1], `"phase":"Failed"`)
	contains(t, podsim(t, 2, "check", file, "--target", "workspace"), "the trace has no Workspace")
}

func TestBadInputExitsWith2(t *testing.T) {
	for command, want := range map[string]string{
		"run testdata/brokn.yaml":         `did you mean "broken.yaml"?`,
		"run --backend memroy":            `unknown backend "memroy"`,
		"run --servers 2":                 "--servers needs --backend envtest",
		"run --target workspce":           `did you mean "workspace"?`,
		"run --name nothing":              `no scenario is named "nothing"`,
		"run --seed -1":                   `"--seed"`,
		"run testdata --trace t.jsonl":    "--trace needs one scenario",
		"run testdata --junit testdata":   "a folder is there",
		"run @catalog/nothing":            "no such file or folder",
		"check testdata/broken.yaml":      "testdata/broken.yaml:1: not a trace header",
		"lint ../../../../go.mod":         "go.mod:",
		"schema pod":                      `invalid argument "pod"`,
		"init testdata/no-such-crds.yaml": "no such file or folder",
		"runn":                            "Did you mean this?",
	} {
		output := podsim(t, 2, strings.Fields(command)...)
		if contains(t, output, want); strings.Contains(output, "passed") {
			t.Errorf("%s ran something:\n%s", command, output)
		}
	}
}

func TestAuthoringCommands(t *testing.T) {
	contains(t, podsim(t, 0, "lint", "testdata"), "no mistakes in 2 scenarios and 1 Target file")
	contains(t, podsim(t, 0, "lint", "@catalog/taskrun", "testdata"), "no mistakes in", "scenarios and 1 Target file")
	contains(t, podsim(t, 0, "schema", "target"), `"title": "podsim Target"`)
	contains(t, podsim(t, 0, "version"), "podsim version", "go1.")
	contains(t, podsim(t, 0, "completion", "bash"), "complete -o default")
	contains(t, podsim(t, 0, "__complete", "run", "--target", ""), "workspace")
}

func TestInitWritesFilesThatRunButNeedAController(t *testing.T) {
	crds, err := filepath.Glob("../../../../controller/*/config/crd/*.yaml")
	if err != nil || len(crds) == 0 {
		t.Fatal("no CRD was found", err)
	}
	for _, crd := range crds {
		folder := filepath.Join(t.TempDir(), "my tests")
		podsim(t, 0, "init", crd, "--dir", folder)
		contains(t, podsim(t, 2, "run", folder), "has no controller", "expect: {absent: true, within: 2m}", "settled")
		contains(t, podsim(t, 2, "init", crd, "--dir", folder), "it is there already")
	}
	folder := t.TempDir()
	contains(t, podsim(t, 0, "init", crds[0], "--dir", folder, "--", "./bin/manager", "--port=${port.health}"), "--backend envtest")
	contains(t, readFile(t, folder, "target.yaml"), `exec: [./bin/manager, '--port=${port.health}']`, "dir: ", "/cli\n")
	contains(t, readFile(t, folder, "target.yaml"), "\n ready: {tcp: health}")
	contains(t, podsim(t, 2, "run", folder), "use the envtest or kind backend", "1 could not run")
}
