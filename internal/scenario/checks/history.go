package checks

import (
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podsim/podsim/internal/cluster/standin"
	"github.com/podsim/podsim/internal/podfacts"
	"github.com/podsim/podsim/internal/restart"
	"github.com/podsim/podsim/internal/scenario/model"
	"github.com/podsim/podsim/internal/scenario/verbs"
	"github.com/podsim/podsim/sim/trace"
)

// A history is a trace as the checks see it. It can be read in parts.
type history struct {
	target  *model.Target
	world   trace.World
	entries int
	lives   []*life // in order of creation
	// loose are what the controller has made with no owner.
	loose []types.UID
	// belated were made for a subject whose objects the garbage collector was removing by then.
	belated []types.UID
	// scheduled are the Jobs that CronJobs have started, and their pods. How many there are depends on the clock alone.
	scheduled map[types.UID]bool
	// pods are in order of creation, and struck is what faults on the cluster have struck.
	pods   []placedPod
	struck []types.UID
	// starts holds each container that has started, by its ID, and startedPods the pods of those.
	starts      map[string]bool
	startedPods map[types.UID]bool
	// deaths are of containers, in pods that nobody was stopping.
	deaths []*death
	// mayRestart says that the kubelet would restart the containers of some pod.
	mayRestart bool
	faults     faultTimes
	// steps are when each began.
	steps []time.Duration
	// lastWrite is by anyone, lastChange of something that a snapshot would show, and lastOrder a user's write to a subject.
	lastWrite, lastChange, lastOrder, settling time.Duration
}

// A life is one subject from its creation on.
type life struct {
	// name is the same for its counterpart in a twin.
	name                  string
	object                *trace.Object
	exists, deletedByUser bool
	states                []state
	// helped is when something besides the controller and the user last wrote to it.
	helped time.Duration
	// runsJobs says that it has had pods, and that all were of Jobs.
	runsJobs, hadPods bool
}

// A state lasts until a subject's claim or its pods change.
type state struct {
	since time.Duration
	claim claim
	pods  podCounts
	// object is the subject's last version in that time.
	object *trace.Object
	// byTimer says that the controller began it when nothing else had happened for a while.
	byTimer bool
}

// timerQuiet is longer than a controller takes to react to a write.
const timerQuiet = 2 * time.Second

type death struct {
	container string
	end       *corev1.ContainerStateTerminated
	// ofJob says that the pod is a Job's, and so that the control plane reads it.
	ofJob bool
	// retried says that a container of its name has started since.
	retried bool
}

func newHistory(target *model.Target) *history {
	return &history{target: target, starts: map[string]bool{}, startedPods: map[types.UID]bool{}, scheduled: map[types.UID]bool{}}
}

func (l *life) last() state { return l.states[len(l.states)-1] }

// at returns the state at a time, or the first.
func (l *life) at(t time.Duration) state {
	later := slices.IndexFunc(l.states, func(s state) bool { return s.since > t })
	if later < 0 {
		return l.last()
	}
	return l.states[max(0, later-1)]
}

func (h *history) life(uid types.UID) *life {
	if i := slices.IndexFunc(h.lives, func(l *life) bool { return l.object.Meta().UID == uid }); i >= 0 {
		return h.lives[i]
	}
	return nil
}

// read takes in the entries that are new since the last call.
func (h *history) read(entries []trace.Entry) {
	for ; h.entries < len(entries); h.entries++ {
		entry := &entries[h.entries]
		h.faults.note(entry)
		switch {
		case entry.Type == trace.StepBegan:
			h.steps = append(h.steps, entry.At)
		case entry.Type == trace.Settling:
			h.settling = entry.At
		case entry.Fault != nil && !verbs.EffectOf(*entry.Fault).FailsRequest:
			h.struck = append(h.struck, entry.Fault.UID)
		case entry.Object != nil && !entry.Object.IsChatter():
			h.noteWrite(entry)
			h.lastWrite = entry.At
		}
	}
}

func (h *history) noteWrite(entry *trace.Entry) {
	h.world.Apply(entry.Change)
	o, meta := entry.Object, entry.Object.Meta()
	if entry.Type != trace.Modified {
		h.lastChange = entry.At
	}
	if owner := metav1.GetControllerOfNoCopy(meta); entry.Type == trace.Added && owner != nil {
		h.scheduled[meta.UID] = entry.Actor == standin.CronJobs || h.scheduled[owner.UID]
	}
	if o.GroupKind() == h.target.Kind() {
		h.noteSubject(entry)
	} else if entry.Type == trace.Added && entry.Actor == trace.ActorController && len(meta.OwnerReferences) == 0 {
		h.loose = append(h.loose, meta.UID)
	}
	if entry.Type == trace.Added && slices.ContainsFunc(h.world.Owners(meta.UID), h.isCollected) {
		h.belated = append(h.belated, meta.UID)
	}
	if pod := o.Pod(); pod != nil {
		if entry.Type == trace.Added {
			h.pods = append(h.pods, h.place(pod))
		}
		h.noteContainers(pod, trace.As[corev1.Pod](entry.Previous))
		for _, owner := range h.world.Owners(meta.UID) {
			if l := h.life(owner); l != nil {
				if entry.Type == trace.Added {
					l.runsJobs, l.hadPods = isOfJob(pod) && (l.runsJobs || !l.hadPods), true
				}
				h.enter(l, state{since: entry.At, claim: l.last().claim})
			}
		}
	}
}

func (h *history) unscheduled(objects []*trace.Object) []*trace.Object {
	return slices.DeleteFunc(slices.Clone(objects), func(o *trace.Object) bool { return h.scheduled[o.Meta().UID] })
}

// isCollected reports whether a UID is of a subject that is gone, or waits only for its objects to go.
func (h *history) isCollected(uid types.UID) bool {
	l := h.life(uid)
	return l != nil && (!l.exists || slices.Contains(l.object.Meta().Finalizers, metav1.FinalizerDeleteDependents))
}

func (h *history) noteSubject(entry *trace.Entry) {
	o := entry.Object
	l := h.life(o.Meta().UID)
	if l == nil {
		l = &life{name: o.Key().String() + " "}
		if meta := o.Meta(); meta.GenerateName != "" { // Another seed gives it another name.
			l.name = meta.Namespace + "/" + meta.GenerateName + masked + " "
		}
		namesakes := slices.DeleteFunc(slices.Clone(h.lives), func(other *life) bool { return !strings.HasPrefix(other.name, l.name) })
		l.name += fmt.Sprint(len(namesakes))
		h.lives = append(h.lives, l)
	}
	wasDeleting := entry.Previous != nil && entry.Previous.Meta().DeletionTimestamp != nil
	l.object, l.exists = o, entry.Type != trace.Deleted
	switch entry.Actor {
	case trace.ActorScenario:
		h.lastOrder = entry.At
		l.deletedByUser = l.deletedByUser || !wasDeleting && (!l.exists || o.Meta().DeletionTimestamp != nil)
	case trace.ActorController, trace.ActorRival:
	default:
		l.helped = entry.At
	}
	byTimer := entry.Actor == trace.ActorController && entry.At-h.lastWrite >= timerQuiet
	h.enter(l, state{since: entry.At, claim: claimOf(h.target, o), byTimer: byTimer})
}

func (h *history) enter(l *life, next state) {
	next.pods, next.object = countPods(h.unscheduled(h.world.Owned(l.object.Meta().UID))), l.object
	if len(l.states) > 0 && l.last().claim.text == next.claim.text && l.last().pods == next.pods {
		l.states[len(l.states)-1].object = l.object
		return
	}
	l.states, h.lastChange = append(l.states, next), next.since
}

func (h *history) noteContainers(pod, before *corev1.Pod) {
	h.mayRestart = h.mayRestart || restart.AllPossible(&pod.Spec) ||
		slices.ContainsFunc(pod.Spec.Containers, func(c corev1.Container) bool { return restart.Possible(&pod.Spec, &c) })
	for _, c := range podfacts.Containers(pod) {
		if c.ContainerID != "" && !h.starts[c.ContainerID] {
			h.starts[c.ContainerID], h.startedPods[pod.UID] = true, true
			for _, d := range h.deaths {
				d.retried = d.retried || d.container == c.Name
			}
		}
		diedBefore := func(old corev1.ContainerStatus) bool {
			return old.ContainerID == c.ContainerID && old.Name == c.Name && hasDied(old)
		}
		if hasDied(c) && pod.DeletionTimestamp == nil && (before == nil || !slices.ContainsFunc(podfacts.Containers(before), diedBefore)) {
			h.deaths = append(h.deaths, &death{container: c.Name, end: c.State.Terminated, ofJob: isOfJob(pod)})
		}
	}
}

func isOfJob(pod *corev1.Pod) bool {
	owner := metav1.GetControllerOf(pod)
	return owner != nil && owner.Kind == "Job"
}
