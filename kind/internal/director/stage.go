package director

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	applycorev1 "k8s.io/client-go/applyconfigurations/core/v1"
	coreinformers "k8s.io/client-go/informers/core/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/cache"

	"github.com/podsim/podsim/kind/internal/actor/cue"
	"github.com/podsim/podsim/kubeletfake"
)

const openTimeout = 2 * time.Minute

// Play is what a Stage shows.
type Play struct {
	Namespace string
	Scripts   []kubeletfake.PodScript
	// Nodes are those that pods may run on. There must be at least one.
	Nodes []string
	// Confine keeps pods off other nodes, where there are any.
	Confine bool
	// FakeNodes lets pods onto fake nodes, whose taint keeps off whatever else the cluster runs.
	FakeNodes bool
}

// Stage is a namespace whose pods follow scripts.
type Stage struct {
	director  *Director
	play      Play
	onlyNodes []string
	pods      corev1client.PodInterface
	stop      context.CancelFunc

	mu      sync.Mutex
	matcher *kubeletfake.Matcher
	roles   map[string]*role
}

// Open claims the play's namespace, creating it if need be, and returns once pods made there get their parts.
func (d *Director) Open(ctx context.Context, play Play) (*Stage, error) {
	namespace := applycorev1.Namespace(play.Namespace).WithLabels(map[string]string{Label: d.name})
	if _, err := d.Client.CoreV1().Namespaces().Apply(ctx, namespace, metav1.ApplyOptions{FieldManager: "podsim-director"}); err != nil {
		return nil, err
	}
	s := d.newStage(ctx, play)
	if err := s.rehearse(ctx); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (d *Director) newStage(ctx context.Context, play Play) *Stage {
	ctx, stop := context.WithCancel(context.WithoutCancel(ctx))
	s := &Stage{
		director: d, play: play, pods: d.Client.CoreV1().Pods(play.Namespace), stop: stop,
		matcher: kubeletfake.NewMatcher(play.Scripts), roles: map[string]*role{},
	}
	if play.Confine {
		s.onlyNodes = play.Nodes
	}
	informer := coreinformers.NewPodInformer(d.Client, play.Namespace, 0, nil)
	// Only an informer that has stopped refuses a handler.
	_, _ = informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc:    func(pod any) { s.observe(ctx, pod) },
		UpdateFunc: func(_, pod any) { s.observe(ctx, pod) },
		DeleteFunc: s.dismiss,
	})
	go informer.RunWithContext(ctx)

	d.mu.Lock()
	defer d.mu.Unlock()
	d.stages[play.Namespace] = s
	return s
}

// rehearse waits for the default ServiceAccount, and for the API server to learn of the webhook.
func (s *Stage) rehearse(ctx context.Context) error {
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: "rehearsal"},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "app", Image: "app"}}},
	}
	var last error
	err := wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, openTimeout, true, func(ctx context.Context) (bool, error) {
		var answer *corev1.Pod
		answer, last = s.pods.Create(ctx, pod, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
		return last == nil && answer.Annotations[rehearsed] != "", nil
	})
	if err != nil {
		return fmt.Errorf("the API server does not call podsim's webhook on %s: %w", s.director.IP, errors.Join(err, last))
	}
	return nil
}

// Close ends the play, and leaves its namespace as it is.
func (s *Stage) Close() {
	s.stop()
	s.director.mu.Lock()
	delete(s.director.stages, s.play.Namespace)
	s.director.mu.Unlock()

	s.mu.Lock()
	defer s.mu.Unlock()
	for _, r := range s.roles {
		r.retire()
	}
}

// Unmatched returns the indexes of the scripts that matched no pod.
func (s *Stage) Unmatched() []int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.matcher.Unmatched()
}

// Tell has the actor in a container enact an Exit, an OOMKill, a Probe or an Evict.
func (s *Stage) Tell(pod *corev1.Pod, container string, cause kubeletfake.Cause) error {
	c, ok := cueFor(cause)
	if !ok {
		return fmt.Errorf("an actor cannot enact %T", cause)
	}
	r := s.role(pod.Name)
	if r == nil || !r.plays(pod) {
		return kubeletfake.ErrNotRunning
	}
	return r.tell(container, c)
}

func (s *Stage) enrol(pod *corev1.Pod) *role {
	s.mu.Lock()
	defer s.mu.Unlock()
	if earlier := s.roles[pod.Name]; earlier != nil {
		earlier.retire()
	}
	s.roles[pod.Name] = newRole(s.matcher.Next(pod))
	return s.roles[pod.Name]
}

func (s *Stage) role(pod string) *role {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.roles[pod]
}

func (s *Stage) observe(ctx context.Context, object any) {
	pod, ok := object.(*corev1.Pod)
	if !ok {
		return
	}
	// Late news of a pod's deletion must not be taken for news of its namesake.
	if r := s.role(pod.Name); r != nil && (pod.DeletionTimestamp == nil || r.plays(pod)) {
		r.observe(pod)
	}
	if pod.Spec.SchedulerName == blindScheduler && pod.Spec.NodeName == "" && len(pod.Spec.SchedulingGates) == 0 {
		// It fails only for a pod that is bound or gone already.
		_ = s.pods.Bind(ctx, &corev1.Binding{
			ObjectMeta: metav1.ObjectMeta{Name: pod.Name, UID: pod.UID},
			Target:     corev1.ObjectReference{Kind: "Node", Name: s.play.Nodes[0]},
		}, metav1.CreateOptions{})
	}
}

func (s *Stage) dismiss(object any) {
	if missed, ok := object.(cache.DeletedFinalStateUnknown); ok {
		object = missed.Obj
	}
	pod, ok := object.(*corev1.Pod)
	if !ok {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if r := s.roles[pod.Name]; r != nil && r.plays(pod) {
		r.retire()
		delete(s.roles, pod.Name)
	}
}

// servePart streams a part and its cues for as long as the actor lives.
func (s *Stage) servePart(w http.ResponseWriter, request *http.Request, pod *corev1.Pod) error {
	name, all, r := request.PathValue("container"), containers(pod), s.role(pod.Name)
	i := slices.IndexFunc(all, func(c *corev1.Container) bool { return c.Name == name })
	if r == nil || i < 0 {
		return fmt.Errorf("pod %s has no part for %s", pod.Name, name)
	}
	r.observe(pod)
	part, e := r.enter(pod, all[i])
	defer r.exit(name, e)

	stream, flusher := json.NewEncoder(w), http.NewResponseController(w)
	for err := stream.Encode(part); err == nil && flusher.Flush() == nil; {
		select {
		case next := <-e.cues:
			err = stream.Encode(next)
		case <-request.Context().Done():
			return nil
		}
	}
	return nil
}

func (s *Stage) serveReport(_ http.ResponseWriter, request *http.Request, pod *corev1.Pod) error {
	container := request.PathValue("container")
	switch r, report := s.role(pod.Name), request.PathValue("report"); {
	case report == cue.Squeeze:
		return s.director.Nodes.Squeeze(request.Context(), pod, container)
	case report == cue.Starved:
		return s.director.Nodes.AwaitOOM(request.Context(), pod, container)
	case report == cue.Leaving && r != nil:
		r.leaving(container)
		return nil
	default:
		return fmt.Errorf("unexpected report %q", report)
	}
}
