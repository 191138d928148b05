package workspace

import (
	"math"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/podsim/podsim/controller/internal/kube"
)

type verb int

const (
	holdWorkspace verb = iota
	createPod
	openGate
	deletePod
	releasePod
	removeWorkspace
)

// action is one write other than the status.
type action struct {
	verb  verb
	pod   *corev1.Pod
	grace *int64 // for deletePod; nil leaves it to the pod
}

// plan is what a pass is to do: write the status of next, and then act.
type plan struct {
	was, next *Workspace // nil if the workspace is gone
	actions   []action
	alarm     kube.Alarm
}

// decide is the whole of the controller's logic, as a pure function.
func decide(seen observation, cfg Config) plan {
	p := plan{was: seen.workspace}
	if seen.workspace == nil {
		p.discard(seen.leftovers, seen.now, cfg)
		return p
	}
	d := derive(seen, cfg)
	p.next, p.alarm = d.next, d.alarm
	p.discard(d.leftovers, d.now, cfg)
	switch {
	case d.next.Status.Phase == Stopped:
		p.cleanUp(d)
	case d.next.toEnd() || d.next.stopping():
		p.stop(d)
	default:
		p.start(d)
	}
	return p
}

func (p *plan) do(v verb, pod *corev1.Pod) { p.actions = append(p.actions, action{verb: v, pod: pod}) }

func (p *plan) start(d *derivation) {
	w := d.next
	switch {
	case d.pod != nil:
		if gated(d.pod) && w.Status.Runtime.PodUID == d.pod.UID {
			p.do(openGate, d.pod)
		}
	case len(d.leftovers) > 0: // One of them may still have the name.
	case w.Status.NextPodAt == nil || p.alarm.Due(w.Status.NextPodAt.Time, d.now):
		p.do(holdWorkspace, nil)
		p.do(createPod, newPod(w, d.cfg))
	}
}

func (p *plan) stop(d *derivation) {
	for _, pod := range d.pods() {
		if pod.DeletionTimestamp == nil {
			p.actions = append(p.actions, action{deletePod, pod, requestedGrace(d.next)})
		}
	}
}

func (p *plan) cleanUp(d *derivation) {
	p.discard(d.pods(), d.now, d.cfg)
	released := d.next.DeletionTimestamp != nil && !controllerutil.ContainsFinalizer(d.next, Finalizer)
	if len(d.pods())+len(d.leftovers) == 0 && !released {
		p.do(removeWorkspace, nil)
	}
}

// discard lets go of pods that hold nothing of value. A dead node's kubelet never finishes a
// deletion, so in the end it is forced.
func (p *plan) discard(pods []*corev1.Pod, now time.Time, cfg Config) {
	for _, pod := range pods {
		if controllerutil.ContainsFinalizer(pod, Finalizer) {
			p.do(releasePod, pod)
		}
		switch grace := pod.DeletionGracePeriodSeconds; {
		case pod.DeletionTimestamp == nil:
			p.do(deletePod, pod)
		case grace != nil && *grace > 0 && p.alarm.Due(pod.DeletionTimestamp.Add(cfg.ForceDeleteAfter.Duration), now):
			p.actions = append(p.actions, action{deletePod, pod, new(int64(0))})
		}
	}
}

func (o *observation) pods() []*corev1.Pod {
	if o.pod == nil {
		return o.extras
	}
	return append([]*corev1.Pod{o.pod}, o.extras...)
}

func requestedGrace(w *Workspace) *int64 {
	grace, err := time.ParseDuration(w.Condition(StoppedByRequest).Message)
	if err != nil || grace < 0 || !w.Is(StoppedByRequest) {
		return nil
	}
	return new(int64(math.Ceil(grace.Seconds())))
}

func (p *plan) changesStatus() bool {
	return p.next != nil && !equality.Semantic.DeepEqual(p.was.Status, p.next.Status)
}

// routine reports whether the plan may rest on a cache. It may if it only notes progress, which
// stays true however old the cache is.
func (p *plan) routine() bool {
	if len(p.actions) > 0 {
		return false
	}
	if !p.changesStatus() {
		return true
	}
	was, next := p.was, p.next
	return was.Status.Runtime.PodUID == next.Status.Runtime.PodUID && was.stopping() == next.stopping() &&
		!slices.ContainsFunc([]string{Failed, HeadlessTaskFailed, Timeout, NodeDisappeared, BackupFailure}, p.sets)
}

// sets reports whether the plan turns the condition True.
func (p *plan) sets(condition string) bool { return p.next.Is(condition) && !p.was.Is(condition) }

// enters reports whether the plan moves the workspace into the phase.
func (p *plan) enters(phase Phase) bool {
	return p.next.Status.Phase == phase && p.was.knownPhase() != phase
}
