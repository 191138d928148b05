package scaffold

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/podsim/podsim/cmd/podsim/internal/scaffold/gosource"
	"github.com/podsim/podsim/cmd/podsim/internal/scaffold/manager"
	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/internal/upstream"
)

// process is an entry of a target's "processes", with its keys in the order for reading.
type process struct {
	Name     string            `json:"name" yaml:"name"`
	Go       string            `json:"go,omitempty" yaml:"go,omitempty"`
	Exec     []string          `json:"exec,omitempty" yaml:"exec,omitempty,flow"`
	Dir      string            `json:"dir,omitempty" yaml:"dir,omitempty"`
	Args     []string          `json:"args,omitempty" yaml:"args,omitempty"`
	Env      map[string]string `json:"env,omitempty" yaml:"env,omitempty"`
	Files    map[string]string `json:"files,omitempty" yaml:"files,omitempty"`
	CertDirs []string          `json:"certDirs,omitempty" yaml:"certDirs,omitempty,flow"`
	Ready    *readiness        `json:"ready,omitempty" yaml:"ready,omitempty,flow"`
}

type readiness struct {
	TCP string `json:"tcp" yaml:"tcp"`
}

// findProgram also looks if there is a command, since the source tells of the kinds and their phases.
func (d *drafting) findProgram() (err error) {
	if d.Main != "" {
		if d.program, err = gosource.Named(d.Main); err != nil {
			return fmt.Errorf("--main: %w", err)
		}
		return nil
	}
	var clues gosource.Clues
	for _, crd := range d.offered() {
		clues.Kinds = append(clues.Kinds, crd.Spec.Names.Kind)
	}
	for _, c := range d.containers {
		clues.Commands = append(clues.Commands, c.ProgramName())
	}
	likeliest, err := gosource.Likeliest(clues)
	if len(likeliest) == 1 {
		d.program = likeliest[0]
	}
	if err != nil || len(likeliest) <= 1 || len(d.Command) > 0 {
		return err
	}
	var names []string
	for _, p := range likeliest {
		names = append(names, relativeTo(".", p.Folder))
	}
	doubt := "the controller may be any of " + strings.Join(names, ", ") + "; choose one with --main"
	if len(d.Manifests) == 0 {
		return errors.New(doubt)
	}
	d.notef("%s", doubt) // A CRD alone has always been enough for a draft.
	return nil
}

func (d *drafting) liftProcess() error {
	d.chooseContainer()
	settings := &d.settings
	p := &process{Name: "manager"}
	switch {
	case len(d.Command) > 0:
		d.Runs, p.Exec, p.Dir = Command, d.Command, relativeTo(d.Folder, ".")
		d.found("controller", "%s", shellescape.QuoteCommand(d.Command))
		if d.container != nil {
			*settings = manager.LiftEnv(d.container, d.manifests.Objects)
			d.found("settings", "the variables and account of %s, and not its arguments", d.container)
		}
		if slices.Contains(runspec.PlaceholderNames("port", runspec.Process{Exec: d.Command}), manager.HealthPort) {
			settings.ReadyPort = manager.HealthPort
		}
	case d.program == nil && d.Main == "":
		d.found("controller", "none; --main names a main package, and a command may follow --")
		return nil
	default:
		if d.Runs, p.Go = GoPackage, d.Main; d.program == nil {
			d.found("controller", "%s", d.Main)
		} else {
			p.Go, p.Dir = relativeTo(d.Folder, d.program.Folder), relativeTo(d.Folder, d.program.ModuleRoot)
			d.found("controller", "%s", relativeTo(".", d.program.Folder))
		}
		if *settings = manager.Lift(d.container, d.manifests.Objects, d.program.Flags()); d.container != nil {
			d.found("settings", "those of %s", d.container)
		} else {
			d.found("settings", "its defaults, since the manifests have no Deployment")
		}
	}
	p.Args, d.Notes = settings.Args, append(d.Notes, settings.Notes...)
	if len(settings.Env) > 0 {
		p.Env = settings.Env
	}
	if len(settings.Files) > 0 {
		p.Files = settings.Files
	}
	if settings.ReadyPort != "" {
		p.Ready = &readiness{settings.ReadyPort}
	}
	for _, dir := range settings.CertDirs {
		// For the usual one, controller-runtime looks in TMPDIR, unless the program says otherwise.
		if dir != upstream.ServingCertDir("/tmp") || d.program != nil && d.program.HasText(dir) {
			p.CertDirs = append(p.CertDirs, dir)
		}
	}
	d.process = p
	d.placeSample(settings.WatchedNamespace)
	return nil
}

func (d *drafting) chooseContainer() {
	importPath := d.Main
	if d.program != nil {
		importPath = d.program.ImportPath
	}
	likeliest := manager.Likeliest(d.containers, importPath, func(c *manager.Container) bool { return len(d.watchRights(c)) > 0 })
	if len(likeliest) == 0 {
		return
	}
	d.container = likeliest[0]
	for _, other := range likeliest[1:] {
		d.notef("%s may as well be the controller's; check \"args\", \"env\" and \"serviceAccount\"", other)
	}
}
