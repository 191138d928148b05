package memberset

import (
	"maps"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/podsim/podsim/controller/internal/podstatus"
)

// lingerGrace is the grace with which a dead pod is deleted again, and also how long it must have lingered.
const lingerGrace = 10 * time.Second

// podWrite is one write to a pod. Exactly one of create, become and remove is set.
type podWrite struct {
	pod    *corev1.Pod
	create bool
	// become is what the pod is to be patched into.
	become *corev1.Pod
	remove bool
	// grace overrides the pod's own when it is removed.
	grace *int64
}

// podWrites lists what the derived status asks of the members' pods.
func (d *derivation) podWrites() []podWrite {
	var podWrites []podWrite
	for i := range d.status.Members {
		m := &d.status.Members[i]
		switch seen, looked := d.seen[m.ID]; {
		case !looked:
		case seen.pod == nil && m.Phase == Pending:
			podWrites = append(podWrites, podWrite{pod: podFor(d.set, m, d.cfg), create: true})
		case seen.pod != nil && seen.pod.UID == m.PodUID:
			if c, needed := d.writeFor(m, seen); needed {
				podWrites = append(podWrites, c)
			}
		}
	}
	return podWrites
}

func (d *derivation) writeFor(m *Member, seen observation) (podWrite, bool) {
	pod := seen.pod
	switch {
	case pod.DeletionTimestamp != nil:
		return d.advanceDeletion(m, seen)
	case m.wantsPodGone():
		return podWrite{pod: pod, remove: true}, true
	}
	labels, stale := d.labelsFor(m, pod), d.staleSidecars(m, pod)
	if maps.Equal(labels, pod.Labels) && len(stale) == 0 && controllerutil.ContainsFinalizer(pod, Finalizer) {
		return podWrite{}, false
	}
	become := pod.DeepCopy()
	become.Labels = labels
	controllerutil.AddFinalizer(become, Finalizer)
	for i := range become.Spec.Containers {
		c := &become.Spec.Containers[i]
		if image, ok := stale[c.Name]; ok {
			c.Image = image
			metav1.SetMetaDataAnnotation(&become.ObjectMeta, replacedRunPrefix+c.Name, podstatus.Container(pod, c.Name).ContainerID)
		}
	}
	return podWrite{pod: pod, become: become}, true
}

func (m *Member) wantsPodGone() bool {
	return m.PodUID != "" && (m.Phase != Created || m.Conditions.IsTrue(Terminated))
}

// labelsFor returns the pod's labels with ours brought up to date.
func (d *derivation) labelsFor(m *Member, pod *corev1.Pod) map[string]string {
	labels := map[string]string{}
	maps.Copy(labels, pod.Labels)
	maps.Copy(labels, identityLabels(d.set, m))
	put := func(key, value string, present bool) {
		if delete(labels, key); present {
			labels[key] = value
		}
	}
	put(ScheduledLabel, "true", m.Conditions.IsTrue(Scheduled))
	put(ActiveLabel, "true", m.Conditions.IsTrue(Active))
	put(TopologyLabel, "true", m.Zone != "")
	put(ZoneLabel, m.Zone, m.Zone != "")
	return labels
}

// staleSidecars maps each sidecar whose image has changed to the new one.
func (d *derivation) staleSidecars(m *Member, pod *corev1.Pod) map[string]string {
	group, stale := d.set.Spec.group(m.Group), map[string]string{}
	for _, c := range pod.Spec.Containers {
		if image, ok := group.sidecarImage(c.Name, d.cfg); ok && image != c.Image {
			stale[c.Name] = image
		}
	}
	return stale
}

// advanceDeletion takes a terminating pod one step further: finalizer, short grace, no grace.
func (d *derivation) advanceDeletion(m *Member, seen observation) (podWrite, bool) {
	r := d.read(m, seen)
	grace := time.Duration(ptr.Deref(r.DeletionGracePeriodSeconds, 0)) * time.Second
	began := r.DeletionTimestamp.Add(-grace)
	// Deleting again can move the timestamp; the condition remembers when it was first seen.
	if noted := m.Conditions.Get(Terminating).LastTransitionTime; noted.Time.Before(began) {
		began = noted.Time
	}
	since := began
	if end := r.server().State.Terminated; end != nil && end.FinishedAt.After(since) {
		since = end.FinishedAt.Time
	}
	overdue := d.alarm.Due(since.Add(d.cfg.ForceDeleteAfter.Duration), d.now)
	dead := !r.serverRuns()
	switch {
	case controllerutil.ContainsFinalizer(r.Pod, Finalizer) && (dead || overdue || seen.node == nil || d.longUnreachable(m)):
		return release(r.Pod), true
	case grace > 0 && overdue:
		return podWrite{pod: r.Pod, remove: true, grace: new(int64(0))}, true
	case grace > lingerGrace && dead && d.alarm.Due(since.Add(lingerGrace), d.now):
		return podWrite{pod: r.Pod, remove: true, grace: new(int64(lingerGrace.Seconds()))}, true
	}
	return podWrite{}, false
}

func (d *derivation) longUnreachable(m *Member) bool {
	c := m.Conditions.Get(Reachable)
	return c.Status == corev1.ConditionFalse && d.alarm.Due(c.LastTransitionTime.Add(d.cfg.UnreachableTimeout.Duration), d.now)
}

func release(pod *corev1.Pod) podWrite {
	become := pod.DeepCopy()
	controllerutil.RemoveFinalizer(become, Finalizer)
	return podWrite{pod: pod, become: become}
}

// strayWrites deals with pods that are no member's. The set is nil if it is gone or going.
func strayWrites(set *MemberSet, strays []*corev1.Pod) []podWrite {
	var podWrites []podWrite
	for _, pod := range strays {
		switch {
		case pod.DeletionTimestamp != nil && controllerutil.ContainsFinalizer(pod, Finalizer):
			podWrites = append(podWrites, release(pod))
		case pod.DeletionTimestamp == nil && set != nil && metav1.IsControlledBy(pod, set) && pod.Labels[MemberLabel] != "":
			// A create that timed out can still land after its member was removed.
			podWrites = append(podWrites, podWrite{pod: pod, remove: true})
		}
	}
	return podWrites
}
