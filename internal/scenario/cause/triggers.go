package cause

import (
	"cmp"
	"slices"

	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/internal/scenario/manifest"
	"github.com/podsim/podsim/internal/scenario/model"
	"github.com/podsim/podsim/internal/scenario/podscripts"
	"github.com/podsim/podsim/internal/scenario/verbs"
	"github.com/podsim/podsim/kubeletfake"
)

// The triggers that are no verb.
const (
	variant        = "variant"
	options        = "options"
	anotherSubject = "create"
)

// Triggers returns the sorts of all that a scenario does besides creating the sample, sorted.
func Triggers(s *model.Scenario) (all []string) {
	created := false
	for _, step := range s.Steps {
		all = append(all, triggerOf(s, step, created))
		if created = created || step.Create != nil; isVariant(step) {
			all = append(all, variant)
		}
	}
	for _, script := range s.Pods {
		all = append(all, triggerOfScript(script))
	}
	if len(s.Options) > 0 {
		all = append(all, options)
	}
	slices.Sort(all)
	return slices.DeleteFunc(slices.Compact(all), func(trigger string) bool { return trigger == "" })
}

// Without returns a scenario that lacks one sort of trigger.
func Without(s *model.Scenario, trigger string) *model.Scenario {
	less := *s
	less.Steps, less.PodsPos = nil, nil
	less.Pods = slices.DeleteFunc(slices.Clone(s.Pods), func(p kubeletfake.PodScript) bool { return triggerOfScript(p) == trigger })
	if trigger == options {
		less.Options = nil
	}
	for _, step := range s.Steps {
		if trigger == variant && isVariant(step) {
			step = sampleNamedAs(step)
		}
		if triggerOf(s, step, verbs.Creates(less.Steps)) != trigger {
			less.Steps = append(less.Steps, step)
		}
	}
	return &less
}

func sampleNamedAs(create verbs.Step) verbs.Step {
	if name := manifest.Text(*create.Create, "metadata", "name"); name != "" {
		return verbs.Step{Create: new(manifest.Named(verbs.Fields{}, name))}
	}
	return verbs.Step{Create: &verbs.Fields{}}
}

// isVariant reports whether a step creates a subject that differs from the sample by more than its name.
func isVariant(step verbs.Step) bool {
	if step.Create == nil {
		return false
	}
	metadata, _ := (*step.Create)["metadata"].(map[string]any)
	onlyNamed := len(*step.Create) == 1 && len(metadata) == 1 && (metadata["name"] != nil || metadata["namespace"] != nil)
	return len(*step.Create) > 0 && !onlyNamed
}

// triggerOf returns "" for a step that waits, or that ends a fault.
func triggerOf(s *model.Scenario, step verbs.Step, created bool) string {
	switch role := verbs.RoleOf(step, s.Target.Kind().Kind); {
	case role == verbs.Waiting, step.Clear != nil, step.Create != nil && !created, undoes(step):
		return ""
	case step.Create != nil:
		return anotherSubject
	case step.Do != nil:
		return "do/" + step.Do.Action
	case step.API != nil:
		return "api/" + string(cmp.Or(step.API.Fault, runspec.Error))
	case step.Node != nil:
		return "node/" + string(step.Node.Action)
	case step.Delete != nil && role == verbs.ByUser:
		return verbs.DeleteSubject
	case step.Delete != nil && step.Delete.Object.Kind != "Pod":
		return "delete/owned"
	}
	return step.Verb()
}

func undoes(step verbs.Step) bool {
	return step.Watch != nil && step.Watch.Release != "" || step.Controller != nil && step.Controller.Action == runspec.Start ||
		step.Node != nil && len(verbs.Of(step).Undo()) == 0 && step.Node.Action != verbs.NodeReboot
}

func triggerOfScript(script kubeletfake.PodScript) string {
	for _, kind := range podscripts.Kinds {
		if kind.In(script) && podscripts.OnlyRuns(script) {
			return "exit" // A step can do the same.
		} else if kind.In(script) {
			return kind.Name()
		}
	}
	return podscripts.Verb
}
