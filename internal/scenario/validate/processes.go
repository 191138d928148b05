package validate

import (
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/internal/scenario/suggest"
	"github.com/podsim/podsim/internal/scenario/verbs"
	"github.com/podsim/podsim/internal/scenario/yamlfile"
)

// Controller checks how the target starts its controller.
func (c *Checker) Controller(controller *runspec.Controller) {
	inGo := controller.Manager != nil || controller.Run != nil
	if controller.Manager != nil && controller.Run != nil || inGo && len(controller.Processes) > 0 {
		c.Fail("controller", "give one of Manager, Run and Processes")
	}
	ports := runspec.PlaceholderNames("port", controller.Processes...)
	names := map[string]bool{}
	for i, process := range controller.Processes {
		at := yamlfile.Path("processes").At(i)
		c.uniqueName(at, "process", process.Name, names)
		c.process(at, process, ports)
	}
	for _, service := range slices.Sorted(maps.Keys(controller.Webhooks)) {
		c.port(yamlfile.Path("webhooks").To(service), controller.Webhooks[service], ports, len(controller.Processes) > 0)
	}
	namespace, name, _ := strings.Cut(controller.ServiceAccount, "/")
	if controller.ServiceAccount != "" && (namespace == "" || name == "") {
		c.Fail("serviceAccount", `"serviceAccount" takes namespace/name, not %s`, suggest.Quote(controller.ServiceAccount))
	}
}

func (c *Checker) process(at yamlfile.Path, process runspec.Process, ports []string) {
	c.Need(len(process.Exec) > 0 || process.Go != "", at.To("exec"), `the process needs a "go" or an "exec"`)
	c.Need(len(process.Exec) == 0 || process.Go == "", at.To("go"), `give "go" or "exec", not both`)
	if strings.HasPrefix(process.Go, "-") || strings.Contains(process.Go, "...") || strings.HasSuffix(process.Go, ".go") {
		c.Fail(at.To("go"), `"go" takes one main package, such as ./cmd, not %s`, suggest.Quote(process.Go))
	}
	for _, option := range runspec.PlaceholderNames("option", process) {
		c.OneOf(at, "option", option, verbs.ParamNames(c.target.Options))
	}
	files := slices.Sorted(maps.Keys(process.Files))
	for _, name := range files {
		if !filepath.IsLocal(name) || name == "." || strings.ContainsAny(name, `/\}`) {
			c.Fail(at.To("files").To(name), "%s is no plain name for a file", suggest.Quote(name))
		}
	}
	for _, name := range runspec.PlaceholderNames("file", process) {
		c.OneOf(at, "file", name, files)
	}
	if process.Ready != nil {
		c.port(at.To("ready.tcp"), process.Ready.TCP, ports, true)
	}
	for i, dir := range process.CertDirs {
		if !path.IsAbs(dir) || path.Clean(dir) == "/" || strings.Contains(dir, "\n") || runspec.Placeholder.MatchString(dir) {
			c.Fail(at.To("certDirs").At(i), `"certDirs" takes fixed, absolute paths of folders, not %s`, suggest.Quote(dir))
		}
	}
}

func (c *Checker) port(at yamlfile.Path, name string, named []string, mayBeFixed bool) {
	_, fixed := runspec.FixedPort(name)
	switch {
	case fixed && mayBeFixed, slices.Contains(named, name):
	case mayBeFixed && strings.IndexFunc(name, unicode.IsLetter) < 0 && name != "":
		c.Fail(at, "a port's number is from 1 to 65535, not %s", suggest.Quote(name))
	default:
		c.OneOf(at, "port", name, named)
	}
}
