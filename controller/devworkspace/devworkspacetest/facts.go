package devworkspacetest

import (
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podsim/podsim/controller/devworkspace"
	"github.com/podsim/podsim/controller/internal/podstatus"
	"github.com/podsim/podsim/controller/internal/targetkit"
	"github.com/podsim/podsim/properties"
	"github.com/podsim/podsim/sim/trace"
)

// This file reads the truth from the trace, without the controller's own code.

var (
	deploymentKind = schema.GroupKind{Group: "apps", Kind: "Deployment"}
	configMapKind  = schema.GroupKind{Kind: "ConfigMap"}
	eventKind      = schema.GroupKind{Kind: "Event"}
)

func workspaceOf(s *properties.State) *devworkspace.DevWorkspace {
	return trace.As[devworkspace.DevWorkspace](s.Object)
}

func in(s *properties.State, phases ...devworkspace.Phase) bool {
	return s.Exists && slices.Contains(phases, devworkspace.Phase(s.Phase))
}

func progressTimeout(s *properties.State) time.Duration {
	return targetkit.DurationOption(s, "progressTimeout")
}

func deploymentReady(s *properties.State) bool {
	meta := s.Object.Meta()
	key := types.NamespacedName{Namespace: meta.Namespace, Name: devworkspace.ChildName(meta.Name)}
	d := trace.As[appsv1.Deployment](s.World.Get(deploymentKind, key))
	return d != nil && d.DeletionTimestamp == nil && *d.Spec.Replicas == 1 && d.Status.ObservedGeneration == d.Generation &&
		d.Status.Replicas == 1 && d.Status.UpdatedReplicas == 1 && d.Status.ReadyReplicas == 1
}

// healthy reports whether the workspace's pod is ready, and its main endpoint, if it has one, would say so.
func healthy(s *properties.State) bool {
	ws := workspaceOf(s)
	if !deploymentReady(s) {
		return false
	}
	if !slices.ContainsFunc(ws.Spec.Endpoints, func(e devworkspace.Endpoint) bool { return e.Main }) {
		return true
	}
	answers := trace.As[corev1.ConfigMap](s.World.Get(configMapKind, types.NamespacedName{Namespace: ws.Namespace, Name: healthMap}))
	class := healthAnswer(answers, devworkspace.ChildName(ws.Name)) / 100
	return class == 2 || class == 4
}

// provisioned reports whether nothing but the pod and its health stands between the workspace and Running.
func provisioned(s *properties.State) bool {
	status := &workspaceOf(s).Status
	return status.IsTrue(devworkspace.ServiceAccountReady) && !status.IsTrue(devworkspace.Error)
}

// A symptom is an unrecoverable reason that a pod shows.
type symptom struct {
	reason string
	// plain is false for an Event that the pod may have got over.
	plain bool
}

// symptoms lists what the workspace's live pods show, less the reasons that configuration exempts.
func symptoms(s *properties.State) []symptom {
	var found []symptom
	for _, pod := range s.Pods() {
		if pod.DeletionTimestamp != nil || podstatus.Ended(pod) {
			continue
		}
		for _, c := range podstatus.Containers(pod) {
			if w := c.State.Waiting; w != nil && slices.Contains(waitingReasons, w.Reason) {
				found = append(found, symptom{w.Reason, true})
			}
		}
		for _, o := range s.World.List(eventKind) {
			if e := trace.As[corev1.Event](o); e.InvolvedObject.UID == pod.UID && isFatal(e) {
				found = append(found, symptom{e.Reason, isStuckOn(pod, e)})
			}
		}
	}
	ignored := strings.Split(s.Option("ignoredReasons"), ",")
	return slices.DeleteFunc(found, func(s symptom) bool { return slices.Contains(ignored, s.reason) })
}

var waitingReasons = []string{"CrashLoopBackOff", "ImagePullBackOff", "CreateContainerError", "RunContainerError"}

func isFatal(e *corev1.Event) bool {
	thrice := e.Count >= 3 || (e.Series != nil && e.Series.Count >= 3)
	return e.Reason == "FailedScheduling" || e.Reason == "FailedPostStartHook" || (e.Reason == "FailedMount" && thrice)
}

func isStuckOn(pod *corev1.Pod, e *corev1.Event) bool {
	if e.Reason == "FailedScheduling" {
		return pod.Spec.NodeName == "" && !strings.Contains(e.Message, "unbound immediate")
	}
	ready := podstatus.Condition(pod, corev1.PodReady)
	return ready.Status == corev1.ConditionFalse && ready.LastTransitionTime.Before(&e.LastTimestamp)
}
