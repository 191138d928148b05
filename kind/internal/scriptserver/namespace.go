package scriptserver

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	applycorev1 "k8s.io/client-go/applyconfigurations/core/v1"
	coreinformers "k8s.io/client-go/informers/core/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/cache"

	"github.com/podsim/podsim/kind/internal/stub/protocol"
	"github.com/podsim/podsim/kubeletfake"
)

const (
	openTimeout      = 2 * time.Minute
	openPollInterval = 100 * time.Millisecond
)

// Options say how the pods of a namespace behave, and where they run.
type Options struct {
	Namespace string
	Scripts   []kubeletfake.PodScript
	// Nodes are those that pods may run on. There must be at least one.
	Nodes []string
	// Confine keeps pods off other nodes, where there are any.
	Confine bool
	// FakeNodes lets pods onto fake nodes, whose taint keeps off whatever else the cluster runs.
	FakeNodes bool
}

// Namespace is one whose pods follow scripts.
type Namespace struct {
	server    *Server
	options   Options
	onlyNodes []string
	client    corev1client.PodInterface
	stop      context.CancelFunc

	mu      sync.Mutex
	matcher *kubeletfake.Matcher
	pods    map[string]*scriptedPod
	answers Answerer
	// unrealised says why a pod could not be given its script.
	unrealised string
}

// Open claims a namespace, creating it if need be, and returns once pods that are made there get their scripts.
func (s *Server) Open(ctx context.Context, options Options) (*Namespace, error) {
	namespace := applycorev1.Namespace(options.Namespace).WithLabels(map[string]string{namespaceLabel: s.name})
	if _, err := s.Client.CoreV1().Namespaces().Apply(ctx, namespace, metav1.ApplyOptions{FieldManager: "podsim"}); err != nil {
		return nil, err
	}
	n := s.newNamespace(ctx, options)
	if err := n.awaitWebhook(ctx); err != nil {
		n.Close()
		return nil, err
	}
	return n, nil
}

func (s *Server) newNamespace(ctx context.Context, options Options) *Namespace {
	ctx, stop := context.WithCancel(context.WithoutCancel(ctx))
	n := &Namespace{
		server: s, options: options, client: s.Client.CoreV1().Pods(options.Namespace), stop: stop,
		matcher: kubeletfake.NewMatcher(options.Scripts), pods: map[string]*scriptedPod{},
	}
	if options.Confine {
		n.onlyNodes = options.Nodes
	}
	informer := coreinformers.NewPodInformer(s.Client, options.Namespace, 0, nil)
	// Only an informer that has stopped refuses a handler.
	_, _ = informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc:    func(pod any) { n.observe(ctx, pod) },
		UpdateFunc: func(_, pod any) { n.observe(ctx, pod) },
		DeleteFunc: n.removePod,
	})
	go informer.RunWithContext(ctx)

	s.mu.Lock()
	defer s.mu.Unlock()
	s.namespaces[options.Namespace] = n
	return n
}

// awaitWebhook waits for the default ServiceAccount, and for the API server to learn of the webhook.
func (n *Namespace) awaitWebhook(ctx context.Context) error {
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: "dry-run"},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "app", Image: "app"}}},
	}
	var last error
	err := wait.PollUntilContextTimeout(ctx, openPollInterval, openTimeout, true, func(ctx context.Context) (bool, error) {
		var answer *corev1.Pod
		answer, last = n.client.Create(ctx, pod, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
		return last == nil && answer.Annotations[webhookCalled] != "", nil
	})
	if err != nil {
		return fmt.Errorf("the API server does not call podsim's webhook on %s: %w", n.server.IP, errors.Join(err, last))
	}
	return nil
}

// Close stops serving the namespace, and leaves it as it is.
func (n *Namespace) Close() {
	n.stop()
	n.server.mu.Lock()
	delete(n.server.namespaces, n.options.Namespace)
	n.server.mu.Unlock()

	n.mu.Lock()
	defer n.mu.Unlock()
	for _, p := range n.pods {
		p.withdrawImages()
	}
}

// Unmatched returns the indexes of the scripts that matched no pod.
func (n *Namespace) Unmatched() []int {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.matcher.Unmatched()
}

// Unrealised says why some pod did not follow its script, or nothing if all did. Only the pod's spec could tell.
func (n *Namespace) Unrealised() string {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.unrealised
}

func (n *Namespace) noteUnrealised(reason string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.unrealised = reason
}

// Tell has the stub in a container bring about an Exit, an OOMKill, a Probe or an Evict.
func (n *Namespace) Tell(pod *corev1.Pod, container string, cause kubeletfake.Cause) error {
	c, ok := commandFor(cause)
	if !ok {
		return fmt.Errorf("a stub cannot bring about %T", cause)
	}
	p := n.pod(pod.Name)
	if p == nil || !p.is(pod) {
		return kubeletfake.ErrNotRunning
	}
	return p.tell(container, c)
}

func (n *Namespace) addPod(pod *corev1.Pod) *scriptedPod {
	n.mu.Lock()
	defer n.mu.Unlock()
	if earlier := n.pods[pod.Name]; earlier != nil {
		earlier.withdrawImages()
	}
	n.pods[pod.Name] = newScriptedPod(n.matcher.Next(pod))
	return n.pods[pod.Name]
}

func (n *Namespace) pod(name string) *scriptedPod {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.pods[name]
}

func (n *Namespace) observe(ctx context.Context, object any) {
	pod, ok := object.(*corev1.Pod)
	if !ok {
		return
	}
	// A late event of a deleted pod must not be applied to a new pod of the same name.
	if p := n.pod(pod.Name); p != nil && (pod.DeletionTimestamp == nil || p.is(pod)) {
		p.observe(pod)
	}
	if pod.Spec.SchedulerName == ownScheduler && pod.Spec.NodeName == "" && len(pod.Spec.SchedulingGates) == 0 {
		// It fails only for a pod that is bound or gone already.
		_ = n.client.Bind(ctx, &corev1.Binding{
			ObjectMeta: metav1.ObjectMeta{Name: pod.Name, UID: pod.UID},
			Target:     corev1.ObjectReference{Kind: "Node", Name: n.options.Nodes[0]},
		}, metav1.CreateOptions{})
	}
}

func (n *Namespace) removePod(object any) {
	if missed, ok := object.(cache.DeletedFinalStateUnknown); ok {
		object = missed.Obj
	}
	pod, ok := object.(*corev1.Pod)
	if !ok {
		return
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	if p := n.pods[pod.Name]; p != nil && p.is(pod) {
		p.withdrawImages()
		delete(n.pods, pod.Name)
	}
}

// serveScript streams a Start and then Commands, for as long as the stub lives.
func (n *Namespace) serveScript(w http.ResponseWriter, request *http.Request, pod *corev1.Pod) error {
	name, all, p := request.PathValue("container"), containers(pod), n.pod(pod.Name)
	i := slices.IndexFunc(all, func(c *corev1.Container) bool { return c.Name == name })
	if p == nil || i < 0 {
		return fmt.Errorf("pod %s has no script for %s", pod.Name, name)
	}
	p.observe(pod)
	start, conn := p.connect(pod, all[i])
	defer p.disconnect(name, conn)
	start.Ports = n.ports(pod, all[i], start.Script.Container.Answers)

	stream, flusher := json.NewEncoder(w), http.NewResponseController(w)
	for err := stream.Encode(start); err == nil && flusher.Flush() == nil; {
		select {
		case next := <-conn.commands:
			err = stream.Encode(next)
		case <-request.Context().Done():
			return nil
		}
	}
	return nil
}

func (n *Namespace) serveRequest(_ http.ResponseWriter, request *http.Request, pod *corev1.Pod) error {
	container := request.PathValue("container")
	switch p, asked := n.pod(pod.Name), request.PathValue("request"); {
	case asked == protocol.LimitMemory:
		return n.server.Nodes.LimitMemory(request.Context(), pod, container)
	case asked == protocol.AwaitOOM:
		return n.server.Nodes.AwaitOOM(request.Context(), pod, container)
	case asked == protocol.NoteExit && p != nil:
		code, err := strconv.ParseInt(request.URL.Query().Get(protocol.ExitCodeParam), 10, 32)
		if err == nil {
			p.noteExit(container, int32(code))
		}
		return err
	default:
		return fmt.Errorf("unexpected request %q", asked)
	}
}
