package director

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes/fake"

	"github.com/podsim/podsim/kind/internal/actor/cue"
	"github.com/podsim/podsim/kind/internal/registry"
	"github.com/podsim/podsim/kubeletfake"
)

type (
	byKey = map[string]kubeletfake.ContainerScript
	runs  = []kubeletfake.Run
)

// shelf stands for the nodes, and notes the images that are put on them.
type shelf struct{ images []string }

func (s *shelf) Provide(_ context.Context, name string, _ func() []byte) error {
	s.images = append(s.images, name)
	return nil
}

func (*shelf) AwaitOOM(context.Context, *corev1.Pod, string) error { return nil }

func (*shelf) Squeeze(context.Context, *corev1.Pod, string) error { return nil }

func testStage(t *testing.T, scripts ...kubeletfake.PodScript) (*Stage, *shelf) {
	t.Helper()
	nodes := &shelf{}
	d := &Director{host: "podsim.test:1", images: registry.NewImages(nil), stages: map[string]*Stage{}, Config: Config{
		Client: fake.NewSimpleClientset(), Nodes: nodes,
		IsReal: func(image string) bool { return strings.HasPrefix(image, "own.test/") },
	}}
	d.registry = registry.New(d.host, d.images)
	s := d.newStage(t.Context(), Play{Namespace: "ns", Scripts: scripts, Nodes: []string{"node-1"}})
	t.Cleanup(s.Close)
	return s, nodes
}

// podOf makes a pod from pairs of a container's name and its image.
func podOf(pairs ...string) *corev1.Pod {
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: "ns", Name: "p", UID: "uid"}}
	for pair := range slices.Chunk(pairs, 2) {
		pod.Spec.Containers = append(pod.Spec.Containers, corev1.Container{Name: pair[0], Image: pair[1], ImagePullPolicy: corev1.PullAlways})
	}
	return pod
}

func admitted(t *testing.T, s *Stage, written *corev1.Pod) *corev1.Pod {
	t.Helper()
	pod := written.DeepCopy()
	if err := s.admitNew(t.Context(), pod); err != nil {
		t.Fatal(err)
	}
	s.observe(t.Context(), pod)
	return pod
}

func start(s *Stage, pod *corev1.Pod, nth int) (cue.Part, *entrance) {
	pod = pod.DeepCopy()
	return s.role(pod.Name).enter(pod, containers(pod)[nth])
}

func TestImageNamesChangeOnlyWhereTheyMust(t *testing.T) {
	s, nodes := testStage(t, kubeletfake.PodScript{Containers: byKey{
		"pulled":   {Pull: &kubeletfake.Pull{Error: kubeletfake.PullNotFound}},
		"scripted": {Runs: runs{{}}},
	}})
	written := podOf("plain", "example.test/a:1", "pulled", "example.test/b:1", "own", "own.test/c:1", "scripted", "own.test/d:1", "invalid", "NO GOOD")
	pod := admitted(t, s, written)
	var images []string
	for _, c := range pod.Spec.Containers {
		images = append(images, c.Image)
	}
	want := []string{"example.test/a:1", "podsim.test:1/pull-1/b:1", "own.test/c:1", "podsim.test:1/pull-2/d:1", "NO GOOD"}
	if !slices.Equal(images, want) {
		t.Errorf("images are %q, want %q", images, want)
	}
	if !slices.Equal(nodes.images, want[:1]) || pod.Spec.Containers[0].ImagePullPolicy != corev1.PullIfNotPresent {
		t.Errorf("the nodes got %q, to be pulled %s", nodes.images, pod.Spec.Containers[0].ImagePullPolicy)
	}
	if !reflect.DeepEqual(pod.Spec.Containers[2], written.Spec.Containers[2]) {
		t.Errorf("the user's own container became %+v", pod.Spec.Containers[2])
	}
}

func TestApplyingTheWrittenSpecAgainChangesNothing(t *testing.T) {
	s, _ := testStage(t, kubeletfake.PodScript{Containers: byKey{"b": {Pull: &kubeletfake.Pull{Takes: time.Second}}}})
	s.onlyNodes = s.play.Nodes
	written := podOf("a", "a", "b", "b")
	written.Spec.Containers[0].ReadinessProbe = &corev1.Probe{PeriodSeconds: 3}
	stored, again := admitted(t, s, written), written.DeepCopy()
	if err := s.admitUpdate(t.Context(), again, stored); err != nil || !reflect.DeepEqual(again.Spec, stored.Spec) {
		t.Errorf("got %+v, %v\nwant %+v", again.Spec, err, stored.Spec)
	}
}

func TestACreateThatWillFailIsNotCounted(t *testing.T) {
	s, _ := testStage(t, kubeletfake.PodScript{Match: kubeletfake.Match{Nth: 2}})
	if _, err := s.pods.Create(t.Context(), admitted(t, s, podOf("a", "a")), metav1.CreateOptions{}); err != nil {
		t.Fatal(err)
	}
	admitted(t, s, podOf("a", "a"))
	if len(s.Unmatched()) != 1 {
		t.Error("a duplicate was taken for the second pod")
	}
}

func TestRunsFollowStartsAndImages(t *testing.T) {
	s, _ := testStage(t, kubeletfake.PodScript{
		Containers: byKey{"a": {Runs: runs{{After: 1}, {After: 2}}}},
		Images:     byKey{"*nop*": {Runs: runs{{After: 7}}, Pull: &kubeletfake.Pull{}}},
	})
	pod := admitted(t, s, podOf("a", "a"))
	swapped := pod.DeepCopy()
	swapped.Spec.Containers[0].Image = "nop"
	if err := s.admitUpdate(t.Context(), swapped, pod); err != nil {
		t.Fatal(err)
	}
	var got []time.Duration
	for _, version := range []*corev1.Pod{pod, pod, pod, swapped} {
		part, _ := start(s, version, 0)
		got = append(got, part.After)
	}
	if want := []time.Duration{1, 2, 2, 7}; !slices.Equal(got, want) {
		t.Errorf("starts ran for %v, want %v", got, want)
	}
}

func TestAnActorIsHeldUntilAllThatItWaitsForHasHappened(t *testing.T) {
	waitFor := &kubeletfake.WaitFor{Annotation: "go", Container: "a"}
	s, _ := testStage(t, kubeletfake.PodScript{Containers: byKey{"b": {Runs: runs{{WaitFor: waitFor}}}}})
	pod := admitted(t, s, podOf("a", "a", "b", "b"))
	part, e := start(s, pod, 1)
	s.role("p").leaving("a")
	if !part.Held || len(e.cues) != 0 {
		t.Fatal("it was not held for the annotation")
	}
	pod.Annotations = map[string]string{"go": ""}
	s.observe(t.Context(), pod)
	s.observe(t.Context(), pod)
	if len(e.cues) != 1 || !(<-e.cues).Release {
		t.Error("it was not released exactly once")
	}
}

func TestCausesReachOnlyARunningActor(t *testing.T) {
	s, _ := testStage(t)
	pod := admitted(t, s, podOf("a", "a"))
	if err := s.Tell(pod, "a", kubeletfake.Exit{}); !errors.Is(err, kubeletfake.ErrNotRunning) {
		t.Errorf("before its start: %v", err)
	}
	_, e := start(s, pod, 0)
	if err := s.Tell(pod, "a", kubeletfake.Exit{Code: 4}); err != nil || (<-e.cues).Exit.Code != 4 {
		t.Errorf("while it runs: %v", err)
	}
	s.dismiss(pod)
	if err := s.Tell(pod, "a", kubeletfake.Exit{}); !errors.Is(err, kubeletfake.ErrNotRunning) || len(s.roles) != 0 {
		t.Errorf("once deleted: %v, with %d roles kept", err, len(s.roles))
	}
}

func TestUnrealisable(t *testing.T) {
	for want, script := range map[string]kubeletfake.PodScript{
		"":            {Reject: "OutOfcpu", Containers: byKey{"a": {Runs: runs{{StartError: "x"}}}}},
		"OutOfpods":   {Reject: "OutOfpods"},
		"some starts": {Containers: byKey{"a": {Runs: runs{{StartError: "x"}, {}}}}},
	} {
		if got := Unrealisable([]kubeletfake.PodScript{script}); !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestOnlyAPlayWithFakeNodesToleratesThem(t *testing.T) {
	s, _ := testStage(t)
	if got := admitted(t, s, podOf("a", "a")).Spec.Tolerations; len(got) > 0 {
		t.Errorf("without fake nodes, it tolerates %v", got)
	}
	s.play.FakeNodes = true
	stored, again := admitted(t, s, podOf("a", "a")), podOf("a", "a")
	err := s.admitUpdate(t.Context(), again, stored)
	want := []corev1.Toleration{{Key: kubeletfake.FakeNodeKey, Operator: corev1.TolerationOpExists}}
	if err != nil || !slices.Equal(stored.Spec.Tolerations, want) || !slices.Equal(again.Spec.Tolerations, want) {
		t.Errorf("it tolerates %v, and after an update %v, %v", stored.Spec.Tolerations, again.Spec.Tolerations, err)
	}
}
