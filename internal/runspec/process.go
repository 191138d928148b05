package runspec

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
)

// A Process is one program of a controller. Exactly one of Exec and Go is set.
type Process struct {
	Name string   `json:"name"`
	Exec []string `json:"exec,omitempty"`
	// Go is a main package, which podsim builds. A path is built in its own module, and an import path in that of From.
	Go string `json:"go,omitempty"`
	// Args follow those in Exec.
	Args []string          `json:"args,omitempty"`
	Env  map[string]string `json:"env,omitempty"`
	// Files are written for each run. ${file.NAME} stands for the path of one.
	Files map[string]string `json:"files,omitempty"`
	Ready *Readiness        `json:"ready,omitempty"`
	// CertDirs are fixed paths at which the program looks for what ${certDir} holds.
	CertDirs []string `json:"certDirs,omitempty"`
	// Dir is where it runs, and what a relative Exec[0] is relative to.
	Dir string `json:"dir,omitempty"`
	// From is the folder in which Go is looked for. "" is the working folder.
	From string `json:"-"`
}

// NeedsRealServer reports whether a process is a command, which cannot run under virtual time.
func NeedsRealServer(processes []Process) bool {
	return slices.ContainsFunc(processes, func(p Process) bool { return p.Go == "" })
}

// FixedPort returns the number of a port that is given as one, for a program that cannot be told another.
func FixedPort(name string) (port int, ok bool) {
	number, err := strconv.ParseUint(name, 10, 16)
	if err != nil {
		return 0, false
	}
	return int(number), number > 0
}

// Readiness says when a process has started.
type Readiness struct {
	// TCP names a port that accepts connections from then on.
	TCP string `json:"tcp,omitempty"`
}

// Placeholder matches what podsim fills in. Any other ${...} is left for a shell.
// Its groups are the sort and the name of one that has a name.
var Placeholder = regexp.MustCompile(`\$\{(?:(port|option|file)\.([^}]+)|namespace|kubeconfig|certDir|inPod)\}`)

// PlaceholderNames returns the names in the processes' placeholders of one sort, such as "port", sorted.
func PlaceholderNames(sort string, processes ...Process) []string {
	var names []string
	for _, p := range processes {
		for _, text := range slices.Concat(p.Exec, p.Args, slices.Collect(maps.Values(p.Env)), slices.Collect(maps.Values(p.Files))) {
			for _, found := range Placeholder.FindAllStringSubmatch(text, -1) {
				if found[1] == sort {
					names = append(names, found[2])
				}
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
