package memberset

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

var epoch = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

// A rig is one member, with the core containers server and agent, whose pod a test edits between passes.
type rig struct {
	set  *MemberSet
	seen observation
}

func newRig(policy corev1.RestartPolicy) *rig {
	set := &MemberSet{Spec: Spec{Groups: []Group{
		{Name: "db", Count: 1, Stateful: true, RestartPolicy: policy, CoreContainers: []string{"agent"}},
	}}}
	r := &rig{set: set}
	r.pass(0)
	r.pass(0)
	r.newPod("pod-1")
	r.pass(0)
	return r
}

func (r *rig) member() *Member { return &r.set.Status.Members[0] }

func (r *rig) newPod(uid types.UID) {
	pod := podFor(r.set, r.member(), DefaultConfig())
	pod.UID, pod.Spec.NodeName, pod.Status.Phase = uid, "node", corev1.PodRunning
	pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}
	for _, c := range pod.Spec.Containers {
		running := corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}
		status := corev1.ContainerStatus{Name: c.Name, Ready: true, Started: new(true), State: running}
		pod.Status.ContainerStatuses = append(pod.Status.ContainerStatuses, status)
	}
	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{corev1.LabelArchStable: "amd64"}}}
	r.seen = observation{pod: pod, node: node, view: &View{Reachable: true}}
}

// exit ends the pod's nth container.
func (r *rig) exit(n int, code int32, at time.Duration) {
	c := &r.seen.pod.Status.ContainerStatuses[n]
	end := &corev1.ContainerStateTerminated{ExitCode: code, FinishedAt: stamp(epoch.Add(at)), ContainerID: fmt.Sprint(c.Name, at)}
	c.Ready = false
	c.LastTerminationState, c.State = corev1.ContainerState{Terminated: c.State.Terminated}, corev1.ContainerState{Terminated: end}
}

func (r *rig) pass(at time.Duration) *derivation {
	d := derive(r.set, observations{"db-1": r.seen}, DefaultConfig(), epoch.Add(at))
	r.set.Status = d.status
	return d
}

func TestTerminated(t *testing.T) {
	const s = time.Second
	for name, c := range map[string]struct {
		policy  corev1.RestartPolicy
		happen  func(*rig)
		reason  string
		records int
	}{
		"all exit 0":        {"Never", func(r *rig) { r.exit(0, 0, s); r.exit(1, 0, s) }, ReasonSucceeded, 2},
		"some exit 0":       {"Never", func(r *rig) { r.exit(1, 0, s) }, ReasonFailed, 1},
		"one restart":       {"Always", func(r *rig) { r.exit(0, 1, s) }, "", 1},
		"two slow restarts": {"Always", func(r *rig) { r.exit(0, 1, s); r.exit(0, 1, 32*s) }, "", 2},
		"two quick ones":    {"Always", func(r *rig) { r.exit(0, 1, s); r.exit(0, 1, 31*s) }, ReasonFailed, 2},
		"one each":          {"Always", func(r *rig) { r.exit(0, 1, s); r.exit(1, 1, s) }, "", 2},
		"OnFailure, exit 1": {"OnFailure", func(r *rig) { r.exit(0, 1, s) }, "", 1},
		"OnFailure, exit 0": {"OnFailure", func(r *rig) { r.exit(0, 0, s) }, ReasonFailed, 1},
		"looking alive":     {"Always", func(r *rig) { r.seen.pod.Status.Phase = corev1.PodFailed }, ReasonFailed, 1},
		"gone":              {"Always", func(r *rig) { r.seen = observation{} }, ReasonPodGone, 1},
		"replaced":          {"Always", func(r *rig) { r.newPod("pod-2") }, ReasonPodGone, 1},
	} {
		r := newRig(c.policy)
		c.happen(r)
		counted := len(r.pass(time.Minute).restarts) + len(r.pass(time.Minute).restarts)
		m := r.member()
		if got := m.Conditions.Get(Terminated).Reason; got != c.reason || len(m.RecentTerminations) != c.records || counted != c.records {
			t.Errorf("%s: got %q, %d recorded and %d counted; want %q and %d",
				name, got, len(m.RecentTerminations), counted, c.reason, c.records)
		}
		if m.Conditions.IsTrue(Serving) {
			t.Errorf("%s: it is still Serving", name)
		}
	}
}

func TestAPodReplacedUnderItsNameIsAdoptedAfresh(t *testing.T) {
	r := newRig("Never")
	r.newPod("pod-2")
	var phases []Phase
	var events int
	for range 4 {
		events += len(r.pass(time.Second).notices)
		phases = append(phases, r.member().Phase)
	}
	if want := []Phase{None, Pending, Created, Created}; !slices.Equal(phases, want) || events != 1 {
		t.Errorf("got %v with %d events, want %v with one", phases, events, want)
	}
	if m := r.member(); m.PodUID != "pod-2" || m.Conditions.IsTrue(Terminated) || !m.Conditions.IsTrue(Ready) {
		t.Errorf("got %+v", m)
	}
}

func TestOnlyRecentTerminationsFailAMember(t *testing.T) {
	for apart, want := range map[time.Duration]Phase{2 * time.Minute: Failed, 3 * time.Minute: Created} {
		r := newRig("Always")
		for i := range 5 {
			r.exit(0, 1, time.Duration(i)*apart)
			r.pass(time.Duration(i) * apart)
		}
		if got := r.member().Phase; got != want {
			t.Errorf("five exits %s apart: got %s, want %s", apart, got, want)
		}
	}
}

func TestAMemberThatCannotBeReadKeepsItsStatus(t *testing.T) {
	r := newRig("Never")
	d := derive(r.set, observations{}, DefaultConfig(), epoch.Add(time.Hour))
	if !d.status.Conditions.IsTrue(Ready) || len(d.podWrites()) > 0 {
		t.Errorf("got %+v and %v", d.status, d.podWrites())
	}
}

func TestArchitectureMismatch(t *testing.T) {
	for asked, want := range map[string]string{"": "", "amd64": "", "arm64": "Differs", "s390x": "NotAllowed"} {
		r := newRig("Never")
		r.set.Spec.Architectures = []string{"amd64", "arm64"}
		r.seen.pod.Annotations[ArchitectureAnnotation] = asked
		r.pass(0)
		if got := r.member().Conditions.Get(ArchitectureMismatch).Reason; got != want {
			t.Errorf("%q: got %q, want %q", asked, got, want)
		}
	}
}

func TestSeeingAPodOff(t *testing.T) {
	const s, m = time.Second, time.Minute
	released := func(r *rig) { r.seen.pod.Finalizers = []string{"other"} }
	for name, c := range map[string]struct {
		happen func(*rig)
		at     time.Duration
		want   string
	}{
		"serving":               {func(*rig) {}, 14 * m, "wait"},
		"stopped":               {func(r *rig) { r.exit(0, 0, 0) }, s, "keep [other]"},
		"node gone":             {func(r *rig) { r.seen.node = nil }, s, "keep [other]"},
		"briefly unreachable":   {func(r *rig) { r.seen.view = &View{} }, 14 * s, "wait"},
		"unreachable":           {func(r *rig) { r.seen.view = &View{} }, 15 * s, "keep [other]"},
		"just dead":             {func(r *rig) { released(r); r.exit(0, 0, 0) }, 9 * s, "wait"},
		"dead and lingering":    {func(r *rig) { released(r); r.exit(0, 0, 0) }, 10 * s, "grace 10"},
		"looking alive":         {released, 15 * m, "grace 0"},
		"stopped after it went": {func(r *rig) { released(r); r.exit(0, 0, m) }, 15 * m, "grace 10"},
	} {
		r := newRig("Never")
		pod := r.seen.pod
		pod.Finalizers = append(pod.Finalizers, "other")
		pod.DeletionTimestamp, pod.DeletionGracePeriodSeconds = new(stamp(epoch.Add(30*s))), new(int64(30))
		c.happen(r)
		r.pass(0)
		got := "wait"
		if podWrites := r.pass(c.at).podWrites(); len(podWrites) > 0 && podWrites[0].remove {
			got = fmt.Sprint("grace ", *podWrites[0].grace)
		} else if len(podWrites) > 0 {
			got = fmt.Sprint("keep ", podWrites[0].become.Finalizers)
		}
		if got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestChoresLeaveTheCachedPodAlone(t *testing.T) {
	r := newRig("Never")
	r.seen.pod.Labels["team"] = "storage"
	before := maps.Clone(r.seen.pod.Labels)
	labels := r.pass(0).podWrites()[0].become.Labels
	if labels["team"] != "storage" || labels[ActiveLabel] != "true" || !maps.Equal(before, r.seen.pod.Labels) {
		t.Errorf("it is to have %v, and the cached pod has %v", labels, r.seen.pod.Labels)
	}
}
