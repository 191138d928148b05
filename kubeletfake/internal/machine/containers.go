package machine

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/podsim/podsim/internal/release"
	"github.com/podsim/podsim/internal/script"
)

// stamp is a time as the API keeps it.
func stamp(t time.Time) metav1.Time { return metav1.NewTime(t.Truncate(time.Second)) }

func unknownEnd(message string) corev1.ContainerState {
	return corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{
		ExitCode: script.KilledCode, Reason: reasonUnknown, Message: "The container could not be located when the pod was " + message,
	}}
}

const reasonUnknown = "ContainerStatusUnknown"

func (a *agent) addContainerStatuses(status *corev1.PodStatus, seen snapshot) {
	for spec, r := range allContainersOf(a.pod) {
		list := &status.InitContainerStatuses
		switch r {
		case mainContainer:
			list = &status.ContainerStatuses
		case ephemeralContainer:
			list = &status.EphemeralContainerStatuses
		case plainInitContainer, sidecarContainer:
		}
		*list = append(*list, a.containerStatus(spec, r, seen))
	}
	byName := func(x, y corev1.ContainerStatus) int { return cmp.Compare(x.Name, y.Name) }
	slices.SortFunc(status.ContainerStatuses, byName)
	slices.SortFunc(status.EphemeralContainerStatuses, byName)
}

func (a *agent) containerStatus(spec *corev1.Container, r containerKind, seen snapshot) corev1.ContainerStatus {
	latest := seen.latest(spec.Name)
	var s corev1.ContainerStatus
	if latest == nil {
		s = a.absentStatus(spec, seen)
	} else {
		s = a.presentStatus(spec, latest, seen)
	}
	s.VolumeMounts = mountStatuses(spec)
	initDone := r != mainContainer && latest != nil && latest.exited && latest.exitCode == 0
	cleanedUp := latest == nil && s.State.Terminated != nil && a.state != syncing
	if f, ok := a.failures[spec.Name]; ok && !initDone && !cleanedUp && a.shouldStart(spec, latest) {
		if s.State.Terminated != nil {
			s.LastTerminationState = s.State
		}
		s.State = corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: f.reason, Message: f.message}}
	}
	return s
}

func (a *agent) presentStatus(spec *corev1.Container, c *container, seen snapshot) corev1.ContainerStatus {
	granted := a.granted(spec)
	s := corev1.ContainerStatus{
		Name: c.name, Image: c.resolvedImage, ImageID: c.imageID, ContainerID: c.id, RestartCount: c.attempt,
		State: a.stateOf(c), AllocatedResources: granted.Requests, Resources: &granted,
	}
	if !c.exited {
		s.Resources = ptr.To(c.resources)
	}
	if a.Release.Has(release.Containerd2) {
		s.User = userOf(a.pod, spec)
	}
	if old := statusOf(a.lastStatus(), spec.Name); old != nil && a.Release.Has(release.HistoryCarriedForward) {
		carryForward(&s, old)
	}
	if before := seen.find(func(o *container) bool { return o.name == c.name && o.id != c.id }); before != nil {
		s.LastTerminationState = a.stateOf(before)
	}
	return s
}

// carryForward keeps what the last status knew, whether or not the runtime still has the container before this one.
func carryForward(s, old *corev1.ContainerStatus) {
	s.LastTerminationState = old.LastTerminationState
	if old.State.Terminated != nil && old.ContainerID != s.ContainerID {
		s.LastTerminationState = old.State
	}
	s.RestartCount = max(s.RestartCount, old.RestartCount)
	if old.State.Terminated != nil && s.State.Running != nil {
		s.RestartCount = max(s.RestartCount, old.RestartCount+1)
	}
}

// userOf takes every image for one that runs as root.
func userOf(pod *corev1.Pod, spec *corev1.Container) *corev1.ContainerUser {
	own := ptr.Deref(spec.SecurityContext, corev1.SecurityContext{})
	shared := ptr.Deref(pod.Spec.SecurityContext, corev1.PodSecurityContext{})
	user := &corev1.LinuxContainerUser{
		UID: ptr.Deref(cmp.Or(own.RunAsUser, shared.RunAsUser), 0), GID: ptr.Deref(cmp.Or(own.RunAsGroup, shared.RunAsGroup), 0),
	}
	groups := append([]int64{user.GID, ptr.Deref(shared.FSGroup, user.GID)}, shared.SupplementalGroups...)
	slices.Sort(groups)
	user.SupplementalGroups = slices.Compact(groups)
	return &corev1.ContainerUser{Linux: user}
}

// absentStatus is for a container that the runtime does not know: not yet, or no longer.
func (a *agent) absentStatus(spec *corev1.Container, seen snapshot) corev1.ContainerStatus {
	waiting := &corev1.ContainerStateWaiting{Reason: "ContainerCreating"}
	if len(a.pod.Spec.InitContainers) > 0 {
		waiting.Reason = "PodInitializing"
	}
	s := corev1.ContainerStatus{Name: spec.Name, Image: spec.Image, State: corev1.ContainerState{Waiting: waiting}}
	old := statusOf(a.lastStatus(), spec.Name)
	if old == nil {
		return s
	}
	s.RestartCount, s.LastTerminationState = old.RestartCount, old.LastTerminationState
	if old.State.Terminated != nil {
		s = *old
	}
	if old.State.Waiting == nil && a.restartingAll(seen) {
		return removedForRestart(s)
	}
	if old.State.Running != nil && old.LastTerminationState.Terminated == nil {
		s.LastTerminationState = unknownEnd("deleted.  The container used to be Running")
		if a.pod.DeletionTimestamp == nil {
			s.RestartCount++
		}
	}
	return s
}

func (a *agent) stateOf(c *container) corev1.ContainerState {
	if !c.exited {
		return corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: stamp(c.startedAt)}}
	}
	share := maxPodMessageBytes / (len(a.pod.Spec.Containers) + len(a.pod.Spec.InitContainers))
	return corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{
		ExitCode: c.exitCode, Reason: c.reason, Message: strings.ToValidUTF8(c.message[:min(len(c.message), share)], "\uFFFD"),
		StartedAt: stamp(c.startedAt), FinishedAt: stamp(c.finishedAt), ContainerID: c.id,
	}}
}

func mountStatuses(spec *corev1.Container) []corev1.VolumeMountStatus {
	var statuses []corev1.VolumeMountStatus
	for _, m := range spec.VolumeMounts {
		s := corev1.VolumeMountStatus{Name: m.Name, MountPath: m.MountPath, ReadOnly: m.ReadOnly}
		if m.ReadOnly {
			s.RecursiveReadOnly = ptr.To(corev1.RecursiveReadOnlyDisabled)
		}
		statuses = append(statuses, s)
	}
	return statuses
}

// finalStatus leaves no container waiting that had its turn, and no phase but a terminal one.
// Whether the main containers had their turn is judged from pod, which may be out of date.
func finalStatus(pod *corev1.Pod, last *corev1.PodStatus) *corev1.PodStatus {
	status := last.DeepCopy()
	inits := status.InitContainerStatuses
	for len(inits) > 1 && !everRan(inits[len(inits)-1]) {
		inits = inits[:len(inits)-1]
	}
	endAll(inits)
	if pastInit(pod) {
		endAll(status.ContainerStatuses)
	}
	if !isTerminal(status.Phase) {
		status.Phase = corev1.PodFailed
	}
	return status
}

func endAll(statuses []corev1.ContainerStatus) {
	for i := range statuses {
		if statuses[i].State.Terminated == nil {
			statuses[i].State = unknownEnd("terminated")
		}
	}
}

func everRan(s corev1.ContainerStatus) bool {
	return s.State.Waiting == nil || s.LastTerminationState.Terminated != nil
}

func pastInit(pod *corev1.Pod) bool {
	inits := pod.Spec.InitContainers
	if len(inits) == 0 || slices.ContainsFunc(pod.Status.ContainerStatuses, everRan) {
		return true
	}
	last := &inits[len(inits)-1]
	s := statusOf(&pod.Status, last.Name)
	return s != nil && initialized(s, IsSidecar(last))
}

func initialized(s *corev1.ContainerStatus, sidecar bool) bool {
	if sidecar {
		return ptr.Deref(s.Started, false)
	}
	return s.Ready
}
