package docs_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// A project is what pages may refer to.
type project struct {
	// bin is a folder that holds podsim.
	bin                string
	flags              map[string][]string // by podsim's command
	makeTargets, tests []string
	// sources are what a block may be an excerpt of, with each line trimmed.
	sources []string
}

func surveyProject(t *testing.T) *project {
	p := &project{bin: t.TempDir(), flags: map[string][]string{}}
	if output, err := exec.CommandContext(t.Context(), "go", "build", "-ldflags=-w", "-o", p.bin,
		"../cmd/podsim").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	for _, command := range captures(`(?m)^  (\w+)  +[A-Z]`, p.podsim(t, "--help")) {
		p.flags[command] = captures(`(?m)^ +(?:-\w, )?(--[\w-]+)`, p.podsim(t, command, "--help"))
	}
	for _, name := range find(t, `(Makefile|\.(mk|go|ya?ml|json|patch))$`) {
		switch source := read(t, name); {
		case name == "Makefile" || path.Ext(name) == ".mk":
			p.makeTargets = append(p.makeTargets, captures(`(?m)^([a-z][\w-]*):`, source)...)
		case strings.HasSuffix(name, "_test.go"):
			p.tests = append(p.tests, captures(`(?m)^func ((?:Test|Benchmark|Fuzz)\w*)\(`, source)...)
			fallthrough
		default:
			p.sources = append(p.sources, trimLines(source))
		}
	}
	return p
}

func (p *project) podsim(t *testing.T, args ...string) string {
	t.Helper()
	output, err := exec.CommandContext(t.Context(), filepath.Join(p.bin, "podsim"), args...).CombinedOutput()
	if err != nil {
		t.Fatalf("podsim %q: %v\n%s", args, err, output)
	}
	return string(output)
}

// captures returns what the pattern's one group matches, each time.
func captures(pattern, text string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

func flagsIn(text string) []string { return captures(`(?:^|[^\w-])(--\w[\w-]*)`, text) }

// trimLines drops indentation, alignment and blank lines. Each line that is left stands between line breaks.
func trimLines(text string) string {
	var trimmed strings.Builder
	for line := range strings.Lines(text) {
		if words := strings.Fields(line); len(words) > 0 {
			trimmed.WriteString("\n" + strings.Join(words, " ") + "\n")
		}
	}
	return trimmed.String()
}

var omission = regexp.MustCompile(`\n(?:// |# )?\.\.\.\n`)

func (p *project) isExcerpt(text string) bool {
	parts := omission.Split(trimLines(text), -1)
	return slices.ContainsFunc(p.sources, func(rest string) bool {
		for _, part := range parts {
			var found bool
			if _, rest, found = strings.Cut(rest, part); !found {
				return false
			}
		}
		return true
	})
}

// checkCovered checks a script that is too heavy to run.
func (p *project) checkCovered(script, suite string) error {
	var errs []error
	if !slices.Contains(p.makeTargets, suite) && !slices.Contains(p.tests, suite) {
		errs = append(errs, fmt.Errorf("the suite %q is neither a make target nor a test", suite))
	}
	// Scripts in the checkout, and the packages that the go command is given.
	paths := captures(`(?m)^([\w./-]+\.sh)\b`, script)
	for _, line := range captures(`(?m)\bgo (?:test|run|build) (.*)`, script) {
		paths = append(paths, captures(`(?:^| )\./(\w[\w/-]*)`, line)...)
	}
	for _, name := range paths {
		_, err := fs.Stat(repository, path.Clean(name))
		errs = append(errs, err)
	}
	return errors.Join(append(errs, p.checkCommands(script))...)
}

var (
	comment    = regexp.MustCompile(`(?m)(^| )#.*`)
	podsimCall = regexp.MustCompile(`(?m)(?:^|[ /(])podsim ([a-z]+)\b([^|;&\n]*)`)
)

// checkCommands checks that the make targets, podsim commands and flags in a script exist.
func (p *project) checkCommands(script string) error {
	script = strings.ReplaceAll(comment.ReplaceAllString(script, ""), "\\\n", " ")
	var errs []error
	for _, targets := range captures(`(?m)^(?:\w+=\S* )*make((?: [a-z][\w-]*)+)`, script) {
		for target := range strings.FieldsSeq(targets) {
			if !slices.Contains(p.makeTargets, target) {
				errs = append(errs, fmt.Errorf("there is no make target %q", target))
			}
		}
	}
	for _, call := range podsimCall.FindAllStringSubmatch(script, -1) {
		command := call[1]
		args, _, _ := strings.Cut(call[2], " -- ")
		if p.flags[command] == nil {
			errs = append(errs, fmt.Errorf("podsim has no command %q", command))
		}
		for _, flag := range flagsIn(args) {
			if !slices.Contains(p.flags[command], flag) {
				errs = append(errs, fmt.Errorf("podsim %s has no flag %s", command, flag))
			}
		}
	}
	return errors.Join(errs...)
}
