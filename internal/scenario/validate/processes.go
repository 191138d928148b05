package validate

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/internal/scenario/suggest"
	"github.com/podsim/podsim/internal/scenario/verbs"
	"github.com/podsim/podsim/internal/scenario/yamlfile"
)

var placeholder = regexp.MustCompile(`\$\{(port|option)\.([^}]+)\}`)

// placeholders returns the names in the ${port.NAME} or ${option.NAME} of some processes, sorted.
func placeholders(kind string, processes ...runspec.Process) []string {
	var names []string
	for _, process := range processes {
		for _, text := range slices.AppendSeq(slices.Clone(process.Exec), maps.Values(process.Env)) {
			for _, found := range placeholder.FindAllStringSubmatch(text, -1) {
				if found[1] == kind {
					names = append(names, found[2])
				}
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Controller checks how the target starts its controller.
func (c *Checker) Controller(controller *runspec.Controller) {
	inGo := controller.Manager != nil || controller.Run != nil
	if controller.Manager != nil && controller.Run != nil || inGo && len(controller.Processes) > 0 {
		c.Fail("controller", "give one of Manager, Run and Processes")
	}
	ports := placeholders("port", controller.Processes...)
	names := map[string]bool{}
	for i, process := range controller.Processes {
		at := yamlfile.Path("processes").At(i)
		c.uniqueName(at, "process", process.Name, names)
		c.Need(len(process.Exec) > 0, at.To("exec"), `the process needs an "exec"`)
		for _, option := range placeholders("option", process) {
			c.OneOf(at, "option", option, verbs.ParamNames(c.target.Options))
		}
		if process.Ready != nil {
			c.OneOf(at.To("ready.tcp"), "port", process.Ready.TCP, ports)
		}
	}
	for _, service := range slices.Sorted(maps.Keys(controller.Webhooks)) {
		c.OneOf(yamlfile.Path("webhooks").To(service), "port", controller.Webhooks[service], ports)
	}
	namespace, name, _ := strings.Cut(controller.ServiceAccount, "/")
	if controller.ServiceAccount != "" && (namespace == "" || name == "") {
		c.Fail("serviceAccount", `"serviceAccount" takes namespace/name, not %s`, suggest.Quote(controller.ServiceAccount))
	}
}
