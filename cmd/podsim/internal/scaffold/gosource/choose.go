package gosource

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Clues are what the manifests say of the controller.
type Clues struct {
	// Kinds are those that it may reconcile.
	Kinds []string
	// Commands are the names of the programs that its workloads run.
	Commands []string
}

var (
	kubernetesLibrary = regexp.MustCompile(`^(sigs\.k8s\.io/controller-runtime|k8s\.io/client-go|knative\.dev/pkg)(/|$)`)
	controllerLibrary = regexp.MustCompile(`^sigs\.k8s\.io/controller-runtime(/pkg/manager)?$|` +
		`^k8s\.io/client-go/(informers|tools/cache|util/workqueue)$|^knative\.dev/pkg/(controller|injection/sharedmain)$`)
	controllerName = regexp.MustCompile(`^(cmd|manager|controller|operator|controller-manager)$`)
	helperName     = regexp.MustCompile(`webhook|admission|^kubectl|ctl$|^cli$|agent|sidecar|gen$|migrat`)
	goBuild        = regexp.MustCompile(`(?m)^[^#\n]*(\bgo|\$[({]GO[)}]) (build|run) .*`)
)

// Likeliest returns the main packages, in and below the working folder, that are
// most likely to be the controller. More than one means that it cannot tell.
func Likeliest(clues Clues) ([]*Program, error) {
	here, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	m := moduleOf(here)
	if m == nil {
		return nil, nil
	}
	programs, err := m.programsBelow(here)
	built := builtFolders(here)
	var best []*Program
	bestScore := 0
	for _, p := range programs {
		switch score := p.score(clues, built); {
		case !p.importsAny(kubernetesLibrary) && score <= 0:
		case best == nil || score > bestScore:
			best, bestScore = []*Program{p}, score
		case score == bestScore:
			best = append(best, p)
		}
	}
	return best, err
}

// score weighs what a program does above what it is called.
func (p *Program) score(clues Clues, built []string) (score int) {
	name := path.Base(p.ImportPath)
	for _, clue := range []struct {
		holds  bool
		weight int
	}{
		{slices.ContainsFunc(clues.Kinds, p.Reconciles), 8},
		{p.importsAny(controllerLibrary), 8},
		{!p.importsAny(kubernetesLibrary), -4},
		{helperName.MatchString(name) && p.Folder != p.ModuleRoot, -3},
		{controllerName.MatchString(name) || p.Folder == p.ModuleRoot, 2},
		{slices.Contains(clues.Commands, name), 2},
		{slices.Contains(built, p.Folder), 1},
		{strings.HasSuffix(name, "-operator") || strings.HasSuffix(name, "-controller") || strings.HasSuffix(name, "-manager"), 1},
	} {
		if clue.holds {
			score += clue.weight
		}
	}
	return score
}

// builtFolders returns those that the project's Dockerfile and Makefile give to "go build" or "go run".
func builtFolders(project string) (folders []string) {
	for _, name := range []string{"Dockerfile", "Containerfile", "Makefile"} {
		text, _ := os.ReadFile(filepath.Join(project, name)) //nolint:gosec // a project need not have one
		for _, command := range goBuild.FindAllString(strings.ReplaceAll(string(text), "\\\n", " "), -1) {
			for word := range strings.FieldsSeq(command) {
				if strings.HasSuffix(word, ".go") {
					folders = append(folders, filepath.Join(project, path.Dir(word)))
				} else if word == "." || strings.Contains(word, "/") {
					folders = append(folders, filepath.Join(project, word))
				}
			}
		}
	}
	return folders
}
