package soak

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podsim/podsim/internal/podfacts"
	"github.com/podsim/podsim/kubeletfake"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/sim/trace"
)

// A birthFault is a script for the pods of an object whose name ends in mark. It relies on
// controllers naming pods after their owners.
type birthFault struct {
	name, avoidedAs, mark string
	script                kubeletfake.ContainerScript
	// shows reports whether the script has had its effect on a pod.
	shows func(*corev1.Pod) bool
}

var birthFaults = []birthFault{{
	name: "pull/error", avoidedAs: "pods/pull", mark: "-nopull", shows: failsToPull,
	script: kubeletfake.ContainerScript{Pull: &kubeletfake.Pull{Error: kubeletfake.PullNotFound, Times: 1}},
}, {
	name: "pull/slow", avoidedAs: "pods/pull", mark: "-slowpull", shows: hasStarted,
	script: kubeletfake.ContainerScript{Pull: &kubeletfake.Pull{Takes: 5 * time.Second}},
}, {
	name: "onTerm/slow", avoidedAs: "pods/onTerm", mark: "-slowstop", shows: isStopping,
	script: kubeletfake.ContainerScript{OnTerm: &kubeletfake.OnTerm{After: 5 * time.Second, Exit: 143}},
}}

func failsToPull(pod *corev1.Pod) bool {
	return slices.ContainsFunc(podfacts.Containers(pod), func(c corev1.ContainerStatus) bool {
		return c.State.Waiting != nil && (c.State.Waiting.Reason == "ErrImagePull" || c.State.Waiting.Reason == "ImagePullBackOff")
	})
}

func hasStarted(pod *corev1.Pod) bool {
	return slices.ContainsFunc(podfacts.Containers(pod), func(c corev1.ContainerStatus) bool { return c.ContainerID != "" })
}

func isStopping(pod *corev1.Pod) bool {
	return pod.DeletionTimestamp != nil && slices.ContainsFunc(podfacts.Containers(pod), func(c corev1.ContainerStatus) bool {
		return c.State.Running != nil
	})
}

// fired reports whether a change is the first to show the script's effect.
func (f birthFault) fired(c trace.Change) bool {
	pod := c.Object.Pod()
	return pod != nil && strings.Contains(pod.Name, f.mark) && f.shows(pod) && (c.Previous == nil || !f.shows(c.Previous.Pod()))
}

func (f birthFault) podScript() kubeletfake.PodScript {
	return kubeletfake.PodScript{
		Match:      kubeletfake.Match{Name: "*" + f.mark + "*"},
		Containers: map[string]kubeletfake.ContainerScript{"*": f.script},
	}
}

func birthScripts() (scripts []kubeletfake.PodScript) {
	for _, f := range birthFaults {
		scripts = append(scripts, f.podScript())
	}
	return scripts
}

// keepsSubjects reports whether the target rules out deleting them.
func (s *soak) keepsSubjects() bool { return avoids(s.target, "delete/subject") }

// churn retires the objects that have ended, and now and then another, and makes up the number.
func (s *soak) churn(ctx context.Context) error {
	const retireOneIn = 8
	subjects := s.subjects()
	for _, subject := range subjects {
		ended := slices.Contains(s.target.Rules.Terminal, s.session.Phase(subject))
		// One that has ended stays for a while, since that is when verdicts flip.
		if !s.keepsSubjects() && (ended && s.random.IntN(2) == 0 || s.random.IntN(retireOneIn*len(subjects)) == 0) {
			if err := s.play(ctx, s.deletion(subject)); err != nil {
				return err
			}
		}
	}
	// Those that are being deleted count for half, which bounds them if deletions are stuck.
	existing := len(s.session.World().List(s.target.Kind()))
	missing := s.Objects - (len(subjects)+existing)/2
	if avoids(s.target, "create") {
		missing = s.Objects - existing
	}
	for range missing {
		if err := s.play(ctx, s.creation()); err != nil {
			return err
		}
	}
	return nil
}

func (s *soak) creation() move {
	s.report.Created++
	name := fmt.Sprintf("s%d", s.report.Created)
	if f := s.draw(true); f != nil {
		name += f.mark
	}
	fields := scenarios.Fields{}
	maps.Copy(fields, oneOf(s, append([]scenarios.Fields{nil}, s.target.Exploration.Variants...)...))
	metadata := map[string]any{}
	if given, ok := fields["metadata"].(map[string]any); ok {
		metadata = maps.Clone(given)
	}
	metadata["name"], fields["metadata"] = name, metadata
	return move{subject: name, step: scenarios.Step{Create: &fields}}
}

func (s *soak) deletion(subject *trace.Object) move {
	return move{subject: subject.Meta().Name, step: scenarios.Step{Delete: &scenarios.Delete{Object: selector(subject)}}}
}

func selector(o *trace.Object) *scenarios.Selector {
	return &scenarios.Selector{Kind: o.GroupKind().Kind, Name: o.Meta().Name}
}

// subjects returns the target's objects that are not being deleted.
func (s *soak) subjects() []*trace.Object {
	return slices.DeleteFunc(s.session.World().List(s.target.Kind()), func(o *trace.Object) bool {
		return o.Meta().DeletionTimestamp != nil
	})
}

// podsOf returns every pod that a subject has had, oldest first. A subject may be a pod itself.
func (s *soak) podsOf(subject *trace.Object) []*trace.Object {
	family := append([]*trace.Object{subject}, s.session.World().EverOwned(subject.Meta().UID)...)
	return slices.DeleteFunc(family, func(o *trace.Object) bool { return o.Pod() == nil })
}

// isLive reports whether a pod exists, has not ended, and is not being deleted.
func (s *soak) isLive(uid types.UID) bool {
	o, exists := s.session.World().Last(uid)
	if !exists {
		return false
	}
	phase := o.Pod().Status.Phase
	return phase != corev1.PodSucceeded && phase != corev1.PodFailed && o.Meta().DeletionTimestamp == nil
}

// A victim is a running container.
type victim struct {
	move      // with the subject and the pod filled in
	container scenarios.Container
	spec      corev1.Container
}

// victims returns the running containers, on nodes that can report what happens to them.
func (s *soak) victims() (all []victim) {
	for _, subject := range s.subjects() {
		for i, o := range s.podsOf(subject) {
			pod := o.Pod()
			if !s.isLive(pod.UID) || s.troubledNode() == pod.Spec.NodeName {
				continue
			}
			statuses := podfacts.Containers(pod)
			for _, spec := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
				if slices.ContainsFunc(statuses, func(c corev1.ContainerStatus) bool { return c.Name == spec.Name && c.State.Running != nil }) {
					all = append(all, victim{
						move:      move{subject: subject.Meta().Name, nthPod: i + 1, pod: pod.UID},
						container: scenarios.Container{Pod: selector(o), Name: spec.Name}, spec: spec,
					})
				}
			}
		}
	}
	return all
}

// troubledNode returns the node that awaits a cure. There is at most one.
func (s *soak) troubledNode() string {
	for _, cure := range s.cures {
		if cure.step.Node != nil {
			return cure.step.Node.Name
		}
	}
	return ""
}
