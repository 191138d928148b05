package runner

import (
	"iter"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/podsim/podsim/internal/cluster/standin"
	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/internal/scenario/manifest"
	"github.com/podsim/podsim/internal/scenario/model"
	"github.com/podsim/podsim/internal/scenario/verbs"
)

// specOf describes the cluster that a valid scenario needs.
func specOf(s *model.Scenario, p *model.Prepared) *runspec.Spec {
	spec := &runspec.Spec{
		Nodes: model.NodeCount(s), Scripts: slices.Clone(s.Pods), Vary: s.Vary, Heartbeats: s.Heartbeats, Without: s.Without,
		CRDs: p.CRDs, Setup: p.Setup, Scheme: p.Scheme, Kubernetes: model.ReleaseOf(s),
	}
	for step := range allSteps(s) {
		spec.Exclusive = spec.Exclusive || verbs.Of(step).Shared()
	}
	t := s.Target
	if t == nil {
		return spec
	}
	spec.Without = slices.Concat(s.Without, t.Without)
	spec.StandIns, spec.Handlers, spec.Options = t.StandIns, t.Handlers, verbs.WithDefaults(t.Options, s.Options)
	if model.Controlled(t) {
		spec.Controller = &t.Controller
	}
	for _, script := range t.Pods {
		script.Default = true
		spec.Scripts = append(spec.Scripts, script)
	}
	return spec
}

// controlledKind returns the kind of a target's subjects, if it starts a controller for them.
func controlledKind(t *model.Target) schema.GroupKind {
	if !model.Controlled(t) {
		return schema.GroupKind{}
	}
	return t.Kind()
}

// fixturesInTheWay names the stand-ins whose objects would be taken for subjects, or would clash with a scenario's own.
func fixturesInTheWay(s *model.Scenario) (standIns []string) {
	subject := s.Target.Kind().String()
	if s.Target.Kind().Empty() && model.Controlled(s.Target) {
		subject = verbs.SubjectKind(s.Steps, "")
	}
	if subject == "ConfigMap" {
		standIns = append(standIns, standin.RootCA)
	}
	if subject == "StorageClass.storage.k8s.io" || replacesDefaultClass(s) {
		standIns = append(standIns, standin.DefaultClass)
	}
	return standIns
}

// replacesDefaultClass reports whether a scenario's steps bring storage that the default class would get in the way of.
func replacesDefaultClass(s *model.Scenario) bool {
	for object := range verbs.Applied(slices.Collect(allSteps(s))) {
		kind := manifest.Text(object, "kind")
		if kind != "StorageClass" && kind != "PersistentVolume" {
			continue
		}
		if fields, err := manifest.Decoded(object); err == nil && standin.ReplacesDefaultClass(&unstructured.Unstructured{Object: fields}) {
			return true
		}
	}
	return false
}

// allSteps yields a valid scenario's steps, and those of the actions that they run.
func allSteps(s *model.Scenario) iter.Seq[verbs.Step] {
	if s.Target == nil {
		return slices.Values(s.Steps)
	}
	return verbs.WithActions(s.Steps, s.Target.Actions)
}

// checkAvailable refuses a valid scenario that has a step which the backend cannot realise, or that would take too long in real time.
// settle is the time that it must go on for after its steps.
func checkAvailable(s *model.Scenario, settle time.Duration, o Options) error {
	backend := o.Backend.Capabilities()
	total, longest := time.Duration(0), settle
	for step := range allSteps(s) {
		call := verbs.Of(step)
		if why := call.Unavailable(backend); why != "" {
			return runspec.Unsupported("%s", why)
		}
		certain, possible := call.Waits()
		total, longest = total+certain, max(longest, possible)
	}
	if needed := max(total, longest); !backend.VirtualClock && needed > o.RealTimeLimit {
		return runspec.Unsupported("it waits for up to %s, and the limit on a real clock is %s", needed, o.RealTimeLimit)
	}
	return nil
}
