package format

import (
	"cmp"
	"fmt"
	"go/build"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/podsim/podsim/internal/release"
	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/internal/scenario/inputfs"
	"github.com/podsim/podsim/internal/scenario/manifest"
	"github.com/podsim/podsim/internal/scenario/model"
	"github.com/podsim/podsim/internal/scenario/suggest"
	"github.com/podsim/podsim/internal/scenario/validate"
	"github.com/podsim/podsim/internal/scenario/verbs"
	"github.com/podsim/podsim/internal/scenario/yamlfile"
	"github.com/podsim/podsim/kubeletfake"
	"github.com/podsim/podsim/properties"
)

// targetFile is a Target as a file gives it.
type targetFile struct {
	header
	Name           string                  `json:"name,omitempty"`
	Description    string                  `json:"description,omitempty"`
	CRDs           []string                `json:"crds,omitempty"`
	Setup          []string                `json:"setup,omitempty"`
	Processes      []runspec.Process       `json:"processes,omitempty"`
	Webhooks       webhookPorts            `json:"webhooks,omitempty"`
	ServiceAccount string                  `json:"serviceAccount,omitempty"`
	Kubernetes     release.Release         `json:"kubernetes,omitempty"`
	Nodes          int                     `json:"nodes,omitempty"`
	Without        []string                `json:"without,omitempty"`
	Options        []optionEntry           `json:"options,omitempty"`
	Pods           []kubeletfake.PodScript `json:"pods,omitempty"`
	Actions        map[string]actionEntry  `json:"actions,omitempty"`
	Sample         verbs.Fields            `json:"sample,omitempty"`
	Phase          string                  `json:"phase,omitempty"`
	Transitions    map[string][]string     `json:"transitions,omitempty"`
	Terminal       []string                `json:"terminal,omitempty"`
	Settled        []string                `json:"settled,omitempty"`
	Settle         time.Duration           `json:"settle,omitempty"`
	Sticky         []properties.Sticky     `json:"sticky,omitempty"`
	Invariants     []invariantEntry        `json:"invariants,omitempty"`
	Waive          []string                `json:"waive,omitempty"`
	Exploration    verbs.Exploration       `json:"exploration,omitempty"`
}

// webhookPorts is the word "strip", or a mapping of Services to ports.
type webhookPorts struct {
	strip bool
	ports map[string]string
}

func (w *webhookPorts) decode(d *document, n *yaml.Node, at yamlfile.Path) {
	if n.Kind != yaml.ScalarNode {
		d.Decode(n, at, &w.ports)
	} else if w.strip = n.Value == "strip"; !w.strip {
		d.Fail(at, `"webhooks" takes "strip" or a mapping of Services to ports, not %s`, suggest.Quote(n.Value))
	}
}

type optionEntry struct {
	Name     string        `json:"name"`
	Type     paramTypeName `json:"type,omitempty"`
	Values   []string      `json:"values,omitempty"`
	Default  string        `json:"default,omitempty"`
	Examples []string      `json:"examples,omitempty"`
}

type paramTypeName string

// Values lists the valid values, in the order of the ParamType constants.
func (paramTypeName) Values() []string { return []string{"text", "duration", "integer", "boolean"} }

type invariantEntry struct {
	Name       string         `json:"name"`
	Guarantee  string         `json:"guarantee,omitempty"`
	Always     string         `json:"always,omitempty"`
	Eventually string         `json:"eventually,omitempty"`
	Within     *time.Duration `json:"within,omitempty"`
}

// target builds the Target, and records in d what is wrong with the parts that only files have.
func (f *targetFile) target(d *document) *model.Target {
	t := &model.Target{
		Name: cmp.Or(f.Name, inputfs.Stem(d.File)), Controller: f.controller(d),
		CRDs: manifestPaths(d, "crds", f.CRDs), Setup: manifestPaths(d, "setup", f.Setup), FS: d.Files.FS,
		Sample: f.Sample, Rules: f.rules(d), Settle: f.Settle, Nodes: f.Nodes, Without: f.Without, Pods: f.Pods,
		Actions: map[string]verbs.Action{}, Exploration: f.Exploration, Kubernetes: f.Kubernetes,
	}
	var c validate.Problems
	c.Values("options", f.Options)
	d.report(c.Found)
	for _, o := range f.Options {
		kind := verbs.ParamType(max(0, slices.Index(o.Type.Values(), string(o.Type))))
		param := verbs.Param{Name: o.Name, Type: kind, Values: o.Values, Default: o.Default, Examples: o.Examples}
		t.Options = append(t.Options, param)
	}
	for name, action := range f.Actions {
		t.Actions[name] = verbs.Action{When: action.When, Steps: action.Steps}
	}
	return t
}

func (f *targetFile) controller(d *document) runspec.Controller {
	folder, err := filepath.Abs(path.Dir(d.File))
	if err != nil {
		d.Fail("processes", "%v", err)
	}
	for i := range f.Processes {
		p, at := &f.Processes[i], yamlfile.Path("processes").At(i)
		if build.IsLocalImport(p.Go) || filepath.IsAbs(p.Go) {
			folderIn(d, at.To("go"), folder, p.Go)
		}
		p.From, p.Dir = folder, folderIn(d, at.To("dir"), folder, p.Dir)
	}
	return runspec.Controller{
		Processes: f.Processes, Webhooks: f.Webhooks.ports, StripWebhooks: f.Webhooks.strip, ServiceAccount: f.ServiceAccount,
	}
}

// folderIn returns the path of a folder that is named from base, and records a mistake if it is not there.
func folderIn(d *document, at yamlfile.Path, base, name string) string {
	folder := name
	if !filepath.IsAbs(name) {
		folder = filepath.Join(base, name)
	}
	if info, err := os.Stat(folder); name != "" && (err != nil || !info.IsDir()) {
		d.Fail(at, "%s is no folder; paths are relative to this file", suggest.Quote(name))
	}
	return folder
}

// manifestPaths resolves paths, and reads them so that their errors are found before anything runs.
func manifestPaths(d *document, at yamlfile.Path, names []string) []string {
	var paths []string
	for i, name := range names {
		paths = append(paths, d.Files.Beside(d.File, name))
		if objects, err := manifest.Read(d.Files.FS, paths[i:]); err != nil {
			d.FailEach(at.At(i), err)
		} else if len(objects) == 0 {
			d.Fail(at.At(i), "%s holds no object", suggest.Quote(name))
		} else if at == "crds" && !slices.ContainsFunc(objects, manifest.IsCRD) {
			d.Fail(at.At(i), "%s holds no CustomResourceDefinition", suggest.Quote(name))
		}
	}
	return paths
}

func (f *targetFile) rules(d *document) properties.Rules {
	rules := properties.Rules{Transitions: f.Transitions, Terminal: f.Terminal, Settled: f.Settled, Sticky: f.Sticky, Waive: f.Waive}
	if f.Phase != "" {
		var err error
		if rules.Phase, err = properties.PhaseCEL(f.Phase); err != nil {
			d.Fail("phase", "%v", err)
		}
	}
	for i, entry := range f.Invariants {
		at := yamlfile.Path("invariants").At(i)
		guarantee := "At all times: " + entry.Always
		if entry.Always == "" {
			guarantee = "Once faults have stopped: " + entry.Eventually
		}
		var within time.Duration
		if entry.Within != nil {
			if within = *entry.Within; within == 0 {
				d.Fail(at.To("within"), `"within" must be longer than zero; for what may never be false, use "always"`)
			}
			guarantee = fmt.Sprintf("Never false for longer than %s: %s", yamlfile.Duration(within), entry.Eventually)
		}
		rules.Invariants = append(rules.Invariants, properties.Invariant{
			Name: entry.Name, Guarantee: cmp.Or(entry.Guarantee, guarantee), Within: within,
			Always:     compileCheck(d, at.To("always"), entry.Always),
			Eventually: compileCheck(d, at.To("eventually"), entry.Eventually),
		})
	}
	return rules
}

func compileCheck(d *document, at yamlfile.Path, source string) properties.Check {
	if source == "" {
		return nil
	}
	check, err := properties.CEL(source)
	if err != nil {
		d.Fail(at, "%v", err)
	}
	return check
}

// readTarget reads a Target file. With lint, it also finds what otherwise only a run would.
func readTarget(f inputfs.Files, file string, lint bool) (*model.Target, error) {
	roots, err := f.Parse(file)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(roots, isTargetDocument) {
		roots = slices.DeleteFunc(roots, func(root *yaml.Node) bool { return !isTargetDocument(root) })
	}
	switch {
	case len(roots) == 0:
		return nil, &yamlfile.Error{File: file, Line: 1, Cause: "the file is empty"}
	case yamlfile.Text(roots[0], "kind") == "Scenario":
		return nil, &yamlfile.Error{File: file, Line: roots[0].Line, Cause: "this is a Scenario, not a Target"}
	case len(roots) > 1:
		return nil, &yamlfile.Error{File: file, Line: roots[1].Line, Cause: "a file holds one Target at most"}
	}
	d := newDocument(f, file)
	var parsed targetFile
	d.Decode(roots[0], "", &parsed)
	parsed.check(&d.Decoder.Decoder, "Target")
	target := parsed.target(d)
	c := model.NewChecker(target)
	c.Respelt = d.Respelt
	// A caller may go on to change the target, so this is not kept. Its error comes when the target is used.
	if prepared, err := model.Load(target); err == nil {
		c.Names.Shapes = prepared.Shapes
	}
	model.CheckTarget(c, target)
	if d.report(c.Found); len(d.Errors) > 0 {
		return nil, d.Err()
	}
	if lint {
		lintManifests(d, target)
	}
	return target, d.Err()
}
