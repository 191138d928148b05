package docs_test

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

var slow = flag.Bool("slow", false, "also follow what compiles an operator")

// A reader does what one page says, from the top.
type reader struct {
	*testing.T
	*project
	// folder is where the last script ended, and output what it printed.
	folder, output string
	// paused says that the rest of the page is left to a run with -slow.
	paused bool
}

func (r *reader) follow(b block) error {
	for word := range b.words {
		if !slices.Contains([]string{"exit", "file", "output", "slow", "suite"}, word) {
			return fmt.Errorf("unknown word %q after the language; see docs/doc.go", word)
		}
	}
	_, isOutput := b.words["output"]
	_, isSlow := b.words["slow"]
	r.paused = r.paused || isSlow && !*slow
	switch {
	case r.paused && b.language == "sh":
		return r.checkCommands(b.text)
	case r.paused:
		return nil
	case b.words["file"] != "":
		return r.save(b.words["file"], b.text)
	case b.words["suite"] != "":
		return r.checkCovered(b.text, b.words["suite"])
	case b.language == "sh":
		return r.run(b.text, cmp.Or(b.words["exit"], "0"))
	case isOutput:
		return r.checkOutput(b.text)
	case b.language == "text" || b.language == "mermaid" || r.isExcerpt(b.text):
		return nil
	case b.language == "yaml":
		return r.checkYAML(b.text)
	}
	return fmt.Errorf("this %q block is no excerpt of any file; see docs/doc.go", b.language)
}

// here returns the working folder, which it makes on first use.
func (r *reader) here() string {
	if r.folder != "" {
		return r.folder
	}
	r.folder = r.TempDir()
	checkout, err := filepath.Abs("..")
	for _, name := range []string{"docs", "controller", "scenarios/catalog"} {
		err = errors.Join(err, os.CopyFS(filepath.Join(r.folder, name), os.DirFS(filepath.Join(checkout, name))))
	}
	for _, name := range find(r.T, `^docs/.*/go\.work$`) {
		moved := strings.ReplaceAll(read(r.T, name), "../../..", strconv.Quote(checkout))
		err = errors.Join(err, os.WriteFile(filepath.Join(r.folder, name), []byte(moved), 0o600))
	}
	if err != nil {
		r.Fatal(err)
	}
	return r.folder
}

func (r *reader) run(script, status string) error {
	ending := filepath.Join(r.TempDir(), "folder")
	sh := exec.CommandContext(r.Context(), "sh", "-ec", `trap 'pwd >"$ENDING"' EXIT; `+script)
	sh.Dir = r.here()
	// Vetting and debugging information double the time of a go command, and change nothing that a page shows.
	sh.Env = append(sh.Environ(), "ENDING="+ending, "PATH="+r.bin+string(filepath.ListSeparator)+os.Getenv("PATH"),
		"GOFLAGS=-buildvcs=false -vet=off -ldflags=-w")
	output, err := sh.CombinedOutput()
	r.output = string(output)
	if folder, err := os.ReadFile(ending); err == nil {
		r.folder = strings.TrimSpace(string(folder))
	}
	if got := strconv.Itoa(sh.ProcessState.ExitCode()); got != status {
		return fmt.Errorf("the status is %s, not %s (%w):\n%s", got, status, cmp.Or(err, errors.New("success")), output)
	}
	return nil
}

// number matches a count or a duration.
var number = regexp.MustCompile(`\b(?:\d+(?:\.\d+)?(?:[µnm]?s|m|h)?)+\b`)

func (r *reader) checkOutput(shown string) error {
	rest := number.ReplaceAllString(trimLines(r.output), "0")
	for line := range strings.Lines(number.ReplaceAllString(trimLines(shown), "0")) {
		if line = strings.TrimSpace(line); line == "" || line == "..." {
			continue
		}
		found := regexp.MustCompile(strings.ReplaceAll(regexp.QuoteMeta(line), `\.\.\.`, `.*?`)).FindStringIndex(rest)
		if found == nil {
			return fmt.Errorf("%q, where 0 is any number, is missing or out of order in:\n%s", line, r.output)
		}
		rest = rest[found[1]:]
	}
	return nil
}

const header = "apiVersion: podsim/v1\n"

func (r *reader) save(name, text string) error {
	if !fs.ValidPath(name) {
		return fmt.Errorf("%s is not below the working folder", name)
	}
	file := filepath.Join(r.here(), name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, []byte(text), 0o600)); err != nil {
		return err
	}
	if !strings.Contains(text, header) {
		return nil
	}
	return r.run("podsim lint "+name, "0")
}

func (r *reader) checkYAML(text string) error {
	if strings.Contains(text, header) {
		if err := r.save("example.yaml", text); err != nil || !strings.Contains(text, "kind: Scenario") {
			return err
		}
		return r.run("podsim run --fail-on-skip example.yaml", "0")
	}
	var errs []error
	for _, whole := range completions(text) {
		err := r.save("example.yaml", whole)
		if errs = append(errs, err); err == nil {
			return nil
		}
	}
	return fmt.Errorf("it is no excerpt of any file, nor part of a scenario or a target:\n%w", errors.Join(errs...))
}

// completions returns the files that a fragment may be part of.
func completions(fragment string) (files []string) {
	if strings.HasPrefix(strings.TrimSpace(fragment), "- ") {
		fragment = "steps:\n" + fragment
	}
	with := func(text, key, value string) string {
		if regexp.MustCompile(`(?m)^` + key + `:`).MatchString(text) {
			return text
		}
		return strings.TrimSuffix(text, "\n") + "\n" + key + ": " + value + "\n"
	}
	for _, target := range []string{"workspace", "taskrun", "devworkspace", "memberset"} {
		scenario := with(with(fragment, "target", target), "steps", "[create]")
		if !strings.Contains(scenario, "create:") { // which gives the other steps their subject
			scenario = regexp.MustCompile(`(?m)^steps:\n( *)-`).ReplaceAllString(scenario, "steps:\n${1}- create\n${1}-")
		}
		files = append(files, header+"kind: Scenario\n"+scenario)
	}
	return append(files, header+"kind: Target\n"+with(fragment, "sample", "{apiVersion: v1, kind: Pod, metadata: {name: a}}"))
}
