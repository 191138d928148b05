package scriptserver

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes/fake"

	"github.com/podsim/podsim/kind/internal/registry"
	"github.com/podsim/podsim/kind/internal/stub/protocol"
	"github.com/podsim/podsim/kubeletfake"
)

type (
	byKey = map[string]kubeletfake.ContainerScript
	runs  = []kubeletfake.Run
)

// recordingNodes notes the images that are put on them.
type recordingNodes struct{ images []string }

func (n *recordingNodes) Provide(_ context.Context, name string, _ func() []byte) error {
	n.images = append(n.images, name)
	return nil
}

func (*recordingNodes) AwaitOOM(context.Context, *corev1.Pod, string) error { return nil }

func (*recordingNodes) LimitMemory(context.Context, *corev1.Pod, string) error { return nil }

func testNamespace(t *testing.T, scripts ...kubeletfake.PodScript) (*Namespace, *recordingNodes) {
	t.Helper()
	nodes := &recordingNodes{}
	s := &Server{host: "podsim.test:1", images: registry.NewImages(nil), namespaces: map[string]*Namespace{}, Config: Config{
		Client: fake.NewSimpleClientset(), Nodes: nodes,
		IsReal: func(image string) bool { return strings.HasPrefix(image, "own.test/") },
	}}
	s.registry = registry.New(s.host, "untrusted.test", s.images)
	n := s.newNamespace(t.Context(), Options{Namespace: "ns", Scripts: scripts, Nodes: []string{"node-1"}})
	t.Cleanup(n.Close)
	return n, nodes
}

// podOf makes a pod from pairs of a container's name and its image.
func podOf(pairs ...string) *corev1.Pod {
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: "ns", Name: "p", UID: "uid"}}
	for pair := range slices.Chunk(pairs, 2) {
		c := corev1.Container{Name: pair[0], Image: pair[1], ImagePullPolicy: corev1.PullAlways}
		pod.Spec.Containers = append(pod.Spec.Containers, c)
	}
	return pod
}

func admitted(t *testing.T, n *Namespace, written *corev1.Pod) *corev1.Pod {
	t.Helper()
	pod := written.DeepCopy()
	if err := n.admitNew(t.Context(), pod); err != nil {
		t.Fatal(err)
	}
	n.observe(t.Context(), pod)
	return pod
}

func start(n *Namespace, pod *corev1.Pod, nth int) (protocol.Start, *connection) {
	pod = pod.DeepCopy()
	return n.pod(pod.Name).connect(pod, containers(pod)[nth])
}

func TestImageNamesChangeOnlyWhereTheyMust(t *testing.T) {
	n, nodes := testNamespace(t, kubeletfake.PodScript{Containers: byKey{
		"pulled":   {Pull: &kubeletfake.Pull{Error: kubeletfake.PullNotFound}},
		"scripted": {Runs: runs{{}}},
	}})
	written := podOf("plain", "example.test/a:1", "pulled", "example.test/b:1",
		"own", "own.test/c:1", "scripted", "own.test/d:1", "invalid", "NO GOOD")
	pod := admitted(t, n, written)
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
	n, _ := testNamespace(t, kubeletfake.PodScript{Containers: byKey{"b": {Pull: &kubeletfake.Pull{Takes: time.Second}}}})
	n.onlyNodes = n.options.Nodes
	written := podOf("a", "a", "b", "b")
	written.Spec.Containers[0].ReadinessProbe = &corev1.Probe{PeriodSeconds: 3}
	stored, again := admitted(t, n, written), written.DeepCopy()
	if err := n.admitUpdate(t.Context(), again, stored); err != nil || !reflect.DeepEqual(again.Spec, stored.Spec) {
		t.Errorf("got %+v, %v\nwant %+v", again.Spec, err, stored.Spec)
	}
}

func TestACreateThatWillFailIsNotCounted(t *testing.T) {
	n, _ := testNamespace(t, kubeletfake.PodScript{Match: kubeletfake.Match{Nth: 2}})
	if _, err := n.client.Create(t.Context(), admitted(t, n, podOf("a", "a")), metav1.CreateOptions{}); err != nil {
		t.Fatal(err)
	}
	admitted(t, n, podOf("a", "a"))
	if len(n.Unmatched()) != 1 {
		t.Error("a duplicate was taken for the second pod")
	}
}

func TestRunsFollowStartsAndImages(t *testing.T) {
	n, _ := testNamespace(t, kubeletfake.PodScript{
		Containers: byKey{"a": {Runs: runs{{After: 1}, {After: 2}}}},
		Images:     byKey{"*nop*": {Runs: runs{{After: 7}}, Pull: &kubeletfake.Pull{}}},
	})
	pod := admitted(t, n, podOf("a", "a"))
	swapped := pod.DeepCopy()
	swapped.Spec.Containers[0].Image = "nop"
	if err := n.admitUpdate(t.Context(), swapped, pod); err != nil {
		t.Fatal(err)
	}
	var got []time.Duration
	for _, version := range []*corev1.Pod{pod, pod, pod, swapped} {
		started, _ := start(n, version, 0)
		got = append(got, started.Script.Run.After)
	}
	if want := []time.Duration{1, 2, 2, 7}; !slices.Equal(got, want) {
		t.Errorf("starts ran for %v, want %v", got, want)
	}
}

func TestAStubIsHeldUntilAllThatItWaitsForHasHappened(t *testing.T) {
	waitFor := &kubeletfake.WaitFor{Annotation: "go", Container: "a"}
	n, _ := testNamespace(t, kubeletfake.PodScript{Containers: byKey{"b": {Runs: runs{{WaitFor: waitFor}}}}})
	pod := admitted(t, n, podOf("a", "a", "b", "b"))
	started, conn := start(n, pod, 1)
	n.pod("p").noteExit("a", 0)
	if started.Script.Run.WaitFor == nil || len(conn.commands) != 0 {
		t.Fatal("it was not held for the annotation")
	}
	pod.Annotations = map[string]string{"go": ""}
	n.observe(t.Context(), pod)
	n.observe(t.Context(), pod)
	if len(conn.commands) != 1 || !(<-conn.commands).EndWait {
		t.Error("it was not released exactly once")
	}
}

func TestTheExitCodeThatAStubReportsDecidesWhichWayAnotherGoes(t *testing.T) {
	waitFor := &kubeletfake.WaitFor{Container: "a", Exit: new(int32(0)), Otherwise: &kubeletfake.Ending{Exit: 1}}
	for code, otherWay := range map[string]bool{"0": false, "7": true} {
		n, _ := testNamespace(t, kubeletfake.PodScript{Containers: byKey{"b": {Runs: runs{{WaitFor: waitFor}}}}})
		pod := admitted(t, n, podOf("a", "a", "b", "b"))
		_, conn := start(n, pod, 1)
		request := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/?"+protocol.ExitCodeParam+"="+code, nil)
		request.SetPathValue("container", "a")
		request.SetPathValue("request", protocol.NoteExit)
		if err := n.serveRequest(nil, request, pod); err != nil || len(conn.commands) != 1 {
			t.Fatalf("after %s it got %d commands: %v", code, len(conn.commands), err)
		}
		if got := <-conn.commands; !got.EndWait || got.OtherWay != otherWay {
			t.Errorf("after %s it got %+v", code, got)
		}
	}
}

func TestACreateErrorIsAMissingProfileThatUpdatesKeep(t *testing.T) {
	n, _ := testNamespace(t, kubeletfake.PodScript{Containers: byKey{"a": {Runs: runs{{CreateError: "no /dev/../kvm"}}}}})
	written := podOf("a", "a", "b", "b")
	written.Spec.Containers[0].SecurityContext = &corev1.SecurityContext{Privileged: new(true)}
	stored := admitted(t, n, written.DeepCopy())
	got := stored.Spec.Containers[0].SecurityContext
	if *got.SeccompProfile.LocalhostProfile != "podsim-missing: no  dev .. kvm" || got.Privileged != nil {
		t.Errorf("got %v", got)
	}
	if other := stored.Spec.Containers[1].SecurityContext; other != nil {
		t.Errorf("the other container got %v", other)
	}
	err := n.admitUpdate(t.Context(), written, stored)
	if err != nil || !reflect.DeepEqual(written.Spec.Containers, stored.Spec.Containers) {
		t.Errorf("after an update: %v, %v", written.Spec.Containers, err)
	}
}

func TestCausesReachOnlyARunningStub(t *testing.T) {
	n, _ := testNamespace(t)
	pod := admitted(t, n, podOf("a", "a"))
	if err := n.Tell(pod, "a", kubeletfake.Exit{}); !errors.Is(err, kubeletfake.ErrNotRunning) {
		t.Errorf("before its start: %v", err)
	}
	_, conn := start(n, pod, 0)
	if err := n.Tell(pod, "a", kubeletfake.Exit{Code: 4}); err != nil || (<-conn.commands).Exit.Code != 4 {
		t.Errorf("while it runs: %v", err)
	}
	n.removePod(pod)
	if err := n.Tell(pod, "a", kubeletfake.Exit{}); !errors.Is(err, kubeletfake.ErrNotRunning) || len(n.pods) != 0 {
		t.Errorf("once deleted: %v, with %d pods kept", err, len(n.pods))
	}
}

func TestUnrealisable(t *testing.T) {
	for want, script := range map[string]kubeletfake.PodScript{
		"": {
			Reject: "OutOfcpu", Containers: byKey{"a": {Runs: runs{{StartError: "x"}}}, "b": {Runs: runs{{CreateError: "x"}}}},
		},
		"OutOfpods":     {Reject: "OutOfpods"},
		"some attempts": {Containers: byKey{"a": {Runs: runs{{CreateError: "x"}, {}}}}},
		"one image":     {Images: byKey{"a": {Runs: runs{{CreateError: "x"}}}}},
		"some starts":   {Containers: byKey{"a": {Runs: runs{{StartError: "x"}, {}}}}},
	} {
		if got := Unrealisable([]kubeletfake.PodScript{script}); !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestOnlyANamespaceWithFakeNodesToleratesThem(t *testing.T) {
	n, _ := testNamespace(t)
	if got := admitted(t, n, podOf("a", "a")).Spec.Tolerations; len(got) > 0 {
		t.Errorf("without fake nodes, it tolerates %v", got)
	}
	n.options.FakeNodes = true
	stored, again := admitted(t, n, podOf("a", "a")), podOf("a", "a")
	err := n.admitUpdate(t.Context(), again, stored)
	want := []corev1.Toleration{{Key: kubeletfake.FakeNodeKey, Operator: corev1.TolerationOpExists}}
	if err != nil || !slices.Equal(stored.Spec.Tolerations, want) || !slices.Equal(again.Spec.Tolerations, want) {
		t.Errorf("it tolerates %v, and after an update %v, %v", stored.Spec.Tolerations, again.Spec.Tolerations, err)
	}
}
