package scriptserver

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/internal/script"
	"github.com/podsim/podsim/kind/internal/stub/protocol"
	"github.com/podsim/podsim/kubeletfake"
)

// lowPorts lets a pod's users listen below firstOpenPort. It is the pod's own setting, which every Pod Security level allows.
var lowPorts = corev1.Sysctl{Name: "net.ipv4.ip_unprivileged_port_start", Value: "0"}

const (
	firstOpenPort  = 1024
	stubStartLimit = 2 * time.Second
)

var errNoAnswerer = errors.New("no run answers for this namespace")

// An Answerer works out what the stubs are asked. podnet.Network documents its methods.
type Answerer interface {
	Ports(pod *corev1.Pod, container *corev1.Container, answers []script.Answer) map[int32]time.Duration
	DialPod(ctx context.Context, pod *corev1.Pod, port int32) (net.Conn, error)
	CheckCommand(pod *corev1.Pod, container string, args []string) error
	Exec(ctx context.Context, pod *corev1.Pod, container string, command runspec.Command) (int, error)
}

// SetAnswerer must come before the first pod. Without one, stubs answer nothing.
func (n *Namespace) SetAnswerer(a Answerer) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.answers = a
}

func (n *Namespace) answerer() Answerer {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.answers
}

func (n *Namespace) ports(pod *corev1.Pod, c *corev1.Container, answers []script.Answer) map[int32]time.Duration {
	if a := n.answerer(); a != nil {
		return a.Ports(pod, c, answers)
	}
	return nil
}

// allowLowPorts lets a stub, which is seldom root, listen on all of its ports.
func allowLowPorts(pod *corev1.Pod, ports map[int32]time.Duration) {
	for port := range ports {
		if port < firstOpenPort && !pod.Spec.HostNetwork {
			addLowPorts(pod)
		}
	}
}

// keepLowPorts carries that over, since a pod may not change it later.
func keepLowPorts(pod, old *corev1.Pod) {
	if old.Spec.SecurityContext != nil && slices.Contains(old.Spec.SecurityContext.Sysctls, lowPorts) {
		addLowPorts(pod)
	}
}

func addLowPorts(pod *corev1.Pod) {
	if pod.Spec.SecurityContext == nil {
		pod.Spec.SecurityContext = &corev1.PodSecurityContext{}
	}
	security := pod.Spec.SecurityContext
	if !slices.ContainsFunc(security.Sysctls, func(s corev1.Sysctl) bool { return s.Name == lowPorts.Name }) {
		security.Sysctls = append(security.Sysctls, lowPorts)
	}
}

// Stubs tells of each container of a pod that has the stub, and whether that runs now.
func (n *Namespace) Stubs(pod *corev1.Pod) (stubs []kubeletfake.ContainerState) {
	p := n.pod(pod.Name)
	if p == nil || !p.is(pod) {
		return nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, c := range containers(pod) {
		if conn := p.running[c.Name]; conn != nil {
			stubs = append(stubs, kubeletfake.ContainerState{
				Name: c.Name, Answers: conn.script.Container.Answers, Starts: []kubeletfake.ContainerStart{conn.start},
			})
		} else if runsStub(c) {
			stubs = append(stubs, kubeletfake.ContainerState{Name: c.Name, Answers: p.script.For(pod, c.Name).Answers})
		}
	}
	return stubs
}

// mutateExec has the stub run in place of a command, which its image lacks.
func (n *Namespace) mutateExec(ctx context.Context, request admission.Request) (before, after []byte, err error) {
	var options corev1.PodExecOptions
	if err := json.Unmarshal(request.Object.Raw, &options); err != nil {
		return nil, nil, err
	}
	if before, err = json.Marshal(&options); err != nil {
		return nil, nil, err
	}
	pod, err := n.client.Get(ctx, request.Name, metav1.GetOptions{})
	if err != nil {
		return before, before, client.IgnoreNotFound(err)
	}
	container, a := options.Container, n.answerer()
	if container == "" { // With more than one, the API server refuses.
		container = pod.Spec.Containers[0].Name
	}
	if a == nil || len(options.Command) == 0 || options.Container == "" && len(pod.Spec.Containers) > 1 {
		return before, before, nil
	}
	n.awaitStub(ctx, pod, container)
	if why := a.CheckCommand(pod, container, options.Command); why != nil {
		options.Command = []string{missing + why.Error()}
	} else if RunsStub(pod, container) {
		options.Command = append([]string{protocol.Program, "exec", n.server.stubURL(pod, container)}, options.Command...)
	}
	after, err = json.Marshal(&options)
	return before, after, err
}

// awaitStub gives a stub that has just started the time to ask for its script.
func (n *Namespace) awaitStub(ctx context.Context, pod *corev1.Pod, container string) {
	runs := func(s corev1.ContainerStatus) bool { return s.Name == container && s.State.Running != nil }
	if !slices.ContainsFunc(slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses), runs) {
		return
	}
	absent := func(c kubeletfake.ContainerState) bool { return c.Name == container && len(c.Starts) == 0 }
	// If it never comes, it has ended, and the kubelet says so.
	_ = wait.PollUntilContextTimeout(ctx, openPollInterval, stubStartLimit, true, func(context.Context) (bool, error) {
		return !slices.ContainsFunc(n.Stubs(pod), absent), nil
	})
}

// takeOver returns a request's connection, and what the stub sends on it.
func takeOver(w http.ResponseWriter) (net.Conn, io.Reader, error) {
	conn, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return nil, nil, err
	}
	_, _ = io.WriteString(conn, "HTTP/1.1 101 Switching Protocols\r\n\r\n") // If the stub has gone, reading from it says so.
	return conn, io.MultiReader(io.LimitReader(buffered, int64(buffered.Reader.Buffered())), conn), nil
}

// serveExec runs a command for a stub.
func (n *Namespace) serveExec(w http.ResponseWriter, request *http.Request, pod *corev1.Pod) error {
	a, args := n.answerer(), request.URL.Query()[protocol.CommandParam]
	if a == nil || len(args) == 0 {
		return errNoAnswerer
	}
	conn, stdin, err := takeOver(w)
	if err != nil {
		return err
	}
	defer conn.Close()
	out := &outputs{stream: json.NewEncoder(conn)}
	code, err := a.Exec(context.WithoutCancel(request.Context()), pod, request.PathValue("container"), runspec.Command{
		Args: args, Stdin: stdin, Stdout: output{out, false}, Stderr: output{out, true},
	})
	last := protocol.Output{Exit: new(int32(code))}
	if err != nil {
		last = protocol.Output{Error: err.Error()}
	}
	if out.send(last) == nil {
		_, _ = io.Copy(io.Discard, conn) // Closing with input unread could lose what has been sent.
	}
	return nil
}

type outputs struct {
	mu     sync.Mutex
	stream *json.Encoder
}

func (o *outputs) send(next protocol.Output) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.stream.Encode(next)
}

type output struct {
	*outputs
	isStderr bool
}

func (o output) Write(p []byte) (int, error) {
	if err := o.send(protocol.Output{Data: p, IsStderr: o.isStderr}); err != nil {
		return 0, err
	}
	return len(p), nil
}

// serveConnection answers on a connection that a stub has accepted.
func (n *Namespace) serveConnection(w http.ResponseWriter, request *http.Request, pod *corev1.Pod) error {
	a := n.answerer()
	port, err := strconv.ParseUint(request.URL.Query().Get(protocol.PortParam), 10, 16)
	if a == nil || err != nil {
		return errors.Join(errNoAnswerer, err)
	}
	callee, err := a.DialPod(request.Context(), pod, int32(port))
	if err != nil {
		return err
	}
	defer callee.Close()
	conn, fromCaller, err := takeOver(w)
	if err != nil {
		return err
	}
	protocol.Join(conn, fromCaller, callee)
	return nil
}
