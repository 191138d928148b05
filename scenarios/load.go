package scenarios

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/podsim/podsim/scenarios/internal/spell"
	"github.com/podsim/podsim/scenarios/internal/yamlfile"
)

// APIVersion is the apiVersion of Scenario and Target files.
const APIVersion = "podsim/v1"

// A Loader reads scenario and Target files. The zero Loader reads the operating
// system's files, and knows no target by name.
type Loader struct {
	// Targets are those that a scenario can give by name.
	Targets map[string]*Target
	// Default is the target of a scenario that gives none. It can also be given by its name.
	Default *Target
	// FS is where files are read. Nil means the operating system's files.
	FS fs.FS
}

// Load reads scenarios with the zero [Loader].
func Load(paths ...string) ([]*Scenario, error) { return Loader{}.Load(paths...) }

// Load reads and checks the scenarios in files, and in the .yaml, .yml and .json files
// below folders. It passes over manifests and Target files, and fails if it finds
// no scenario. The error has a line for each mistake: "file:line: cause".
func (l Loader) Load(paths ...string) ([]*Scenario, error) {
	loading := l.begin()
	for _, name := range paths {
		loading.readPath(name)
	}
	if err := errors.Join(loading.errs...); err != nil {
		return nil, err
	}
	if len(loading.scenarios) == 0 {
		return nil, fmt.Errorf("%s: no scenario is there", strings.Join(paths, ", "))
	}
	return loading.scenarios, nil
}

// loading is the state of one call to a Loader.
type loading struct {
	Loader
	files     files
	read      map[string]bool
	targets   map[string]*Target // by file; nil for one that has errors
	names     map[*Target]apiNames
	scenarios []*Scenario
	errs      []error
	// lint makes it read the Target files that it comes across, used or not.
	lint bool
}

func (l Loader) begin() *loading {
	return &loading{Loader: l, files: files{l.FS}, read: map[string]bool{}, targets: map[string]*Target{}, names: map[*Target]apiNames{}}
}

func (l *loading) readPath(name string) {
	names, isFolder, err := l.files.list(name)
	l.errs = append(l.errs, err)
	ours := false
	for _, file := range names {
		ours = l.readFile(file, !isFolder) || ours
	}
	if isFolder && !ours {
		l.errs = append(l.errs, &yamlfile.Error{File: name, Cause: "the folder holds no scenario"})
	}
}

// readFile reports whether the file is, or may be, one of podsim's.
func (l *loading) readFile(file string, named bool) (ours bool) {
	if ours, seen := l.read[file]; seen {
		return ours
	}
	roots, err := l.files.parse(file)
	if err != nil && !named && l.files.isForeignJSON(file) {
		return false
	}
	if err == nil && named && len(roots) == 0 {
		err = &yamlfile.Error{File: file, Line: 1, Cause: "the file is empty"}
	}
	l.errs, ours = append(l.errs, err), err != nil
	lines := map[string]int{} // of the file's scenarios, by name
	for _, root := range roots {
		switch {
		case isTargetDocument(root):
			if ours = true; l.lint {
				l.apiNames(l.targetFile(file))
			}
		case isScenarioDocument(root) || named && yamlfile.Text(root, "apiVersion") == "":
			ours = true
			l.readScenario(file, root, lines)
		}
	}
	l.read[file] = ours
	return ours
}

// isTargetDocument takes in a misspelt kind, which is then its one mistake rather than a scenario's many.
func isTargetDocument(root *yaml.Node) bool {
	_, near := spell.Nearest(yamlfile.Text(root, "kind"), []string{"Target"})
	return near && !strings.Contains(yamlfile.Text(root, "apiVersion"), ".")
}

// isScenarioDocument errs towards yes, so that a misspelt header is reported rather than passed over.
func isScenarioDocument(root *yaml.Node) bool {
	apiVersion, kind := yamlfile.Text(root, "apiVersion"), yamlfile.Text(root, "kind")
	return strings.HasPrefix(strings.ToLower(apiVersion), "podsim") || yamlfile.Lookup(root, "steps") != nil ||
		kind == "Scenario" && yamlfile.Lookup(root, "metadata") == nil
}

// header is how every document begins.
type header struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
}

func (h header) check(d *yamlfile.Decoder, kind string) {
	for _, field := range [][3]string{{"apiVersion", h.APIVersion, APIVersion}, {"kind", h.Kind, kind}} {
		switch name, got, want := field[0], field[1], field[2]; got {
		case want:
		case "":
			d.Fail(yamlfile.Path(name), "the document needs %q", name+": "+want)
		default:
			d.Fail(yamlfile.Path(name), "%s", spell.Unknown(name, got, []string{want}))
		}
	}
}

type scenarioFile struct {
	header
	Scenario
}

func (l *loading) readScenario(file string, root *yaml.Node, lines map[string]int) {
	d := newDocument(l.files, file)
	var parsed scenarioFile
	d.Decode(root, "", &parsed)
	if root.Kind != yaml.MappingNode {
		l.errs = append(l.errs, joinErrors(d.Errors))
		return
	}
	parsed.check(&d.Decoder, "Scenario")
	s := &parsed.Scenario
	d.place(s)
	if s.Name == "" {
		if s.Name = stem(file); len(lines) > 0 {
			s.Name += fmt.Sprintf("-%d", len(lines)+1)
		}
	}
	if first, taken := lines[s.Name]; taken {
		d.Fail("name", "the scenario on line %d is named %s too", first, spell.Quote(s.Name))
	}
	lines[s.Name] = s.Pos.Line

	c := checker{target: l.Default, respelt: d.Respelt}
	if s.TargetName != "" {
		var err error
		if c.target, err = l.target(s.TargetName, file); err != nil {
			d.Fail("target", "%v", err)
		}
		c.targetUnknown = c.target == nil
	}
	if s.Target = c.target; !c.targetUnknown {
		c.names = l.apiNames(s.Target)
	}
	c.scenario(s)
	d.report(c.problems)
	l.scenarios, l.errs = append(l.scenarios, s), append(l.errs, joinErrors(d.Errors))
}
