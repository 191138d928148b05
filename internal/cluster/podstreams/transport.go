package podstreams

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podsim/podsim/internal/cluster/journal"
	"github.com/podsim/podsim/internal/cluster/ordering"
	"github.com/podsim/podsim/internal/cluster/podnet"
	"github.com/podsim/podsim/internal/cluster/route"
	"github.com/podsim/podsim/internal/cluster/upgrade"
	"github.com/podsim/podsim/internal/release"
	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/internal/upstream"
)

const (
	// dialLimit is how long kube-apiserver tries to connect to a kubelet.
	dialLimit   = 30 * time.Second
	kubeletPort = "10250"
)

var errRuntimeDown = errors.New("rpc error: code = Unavailable desc = connection error: the container runtime does not answer")

// A Transport carries the controller's requests to the API server, and answers for the kubelets of fake nodes.
type Transport struct {
	API     http.RoundTripper
	Journal *journal.Journal
	Release release.Release
	// Gate is nil on a real clock.
	Gate *ordering.Gate
	// WholeReconciles lets streams pass the gate.
	WholeReconciles bool

	// Connect sets these.
	network *podnet.Network
	real    RealNodes

	sessions atomic.Uint64
	callers  callers
}

// Connect must come before the first request. nodes is nil if they are all fake.
func (t *Transport) Connect(network *podnet.Network, nodes RealNodes) {
	if t.network, t.real = network, nodes; nodes != nil {
		nodes.AnswerWith(&Answerer{network, &t.callers})
	}
}

// RoundTrip implements [http.RoundTripper].
func (t *Transport) RoundTrip(req *http.Request) (*http.Response, error) {
	key, subresource, ok := route.KubeletRequest(req)
	if !ok {
		return t.API.RoundTrip(req)
	}
	if t.Gate != nil && req.Header.Get(upgrade.ListensHeader) != "" {
		return nil, t.skip("ForwardPorts listens on a real port, which would stop a virtual clock: run the controller as a `go` process, " +
			"or use the envtest backend")
	}
	if t.real != nil {
		return t.toRealNode(req, key, subresource)
	}
	resp, err := t.API.RoundTrip(req)
	if err != nil || resp.StatusCode != http.StatusInternalServerError {
		return resp, err
	}
	body, err := io.ReadAll(resp.Body)
	_ = resp.Body.Close()
	if err != nil {
		return nil, err
	}
	if !bytes.Contains(body, []byte(upstream.NoNodeAddress)) {
		resp.Body = io.NopCloser(bytes.NewReader(body))
		return resp, nil
	}
	return t.toFakeNode(req, key, subresource)
}

// skip ends the run as one that its backend cannot realise.
func (t *Transport) skip(reason string) error {
	err := runspec.Unsupported("%s", reason)
	t.Journal.Fail(err)
	return err
}

func (t *Transport) toFakeNode(req *http.Request, key types.NamespacedName, subresource string) (*http.Response, error) {
	t.network.CatchUp(req.Context())
	s := &session{Transport: t, pod: t.network.Pod(key), subresource: subresource, name: fmt.Sprint("stream ", t.sessions.Add(1))}
	var err error
	if s.pod == nil { // On a real clock it may have gone since.
		err = apierrors.NewNotFound(corev1.Resource("pods"), key.Name)
	} else if subresource != "portforward" {
		s.container, err = route.Container(req.URL.Query(), s.pod)
	}
	switch {
	case err != nil:
		return refusal(req, err)
	case subresource == "log":
		return s.logs(req)
	case subresource == "exec":
		return upgrade.Answer(req, s.exec)
	case subresource == "attach":
		return upgrade.Answer(req, s.attach)
	}
	return upgrade.Answer(req, s.portForward)
}

// A session is one request that has reached a pod's kubelet.
type session struct {
	*Transport
	pod                    *corev1.Pod
	container, subresource string
	// name is the same in every run of a seed, and no other session has it.
	name string
}

// turn waits for a turn, so that what the session does next does not run beside anything else.
func (s *session) turn(ctx context.Context, what string) error {
	if s.WholeReconciles {
		return ctx.Err()
	}
	return s.Gate.Wait(ctx, ordering.Operation{Kind: ordering.Delivery, Name: s.name + " " + what})
}

// reachKubelet waits while the pod's node is down, for as long as the API server would.
func (s *session) reachKubelet(ctx context.Context) error {
	up := func() bool { return !s.network.Inspect(s.pod).NodeDown }
	if up() {
		return nil
	}
	defer s.Gate.NoteTimer()()
	limited, cancel := context.WithTimeout(ctx, dialLimit)
	defer cancel()
	if s.network.Await(limited, up) == nil {
		return nil
	}
	if err := s.turn(ctx, "times out"); err != nil {
		return err
	}
	return fmt.Errorf("error dialing backend: dial tcp %s: i/o timeout", net.JoinHostPort(s.pod.Status.HostIP, kubeletPort))
}

// refuse answers with the Status that an API server makes of an error.
func refuse(w http.ResponseWriter, err error) {
	status := metav1.Status{Status: metav1.StatusFailure, Code: http.StatusInternalServerError, Message: err.Error()}
	if known, ok := errors.AsType[*apierrors.StatusError](err); ok {
		status = known.ErrStatus
	}
	status.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}
	w.Header().Set("Content-Type", runtime.ContentTypeJSON)
	w.WriteHeader(int(status.Code))
	_ = json.NewEncoder(w).Encode(status) // A client that has gone needs no answer.
}

func refusal(req *http.Request, err error) (*http.Response, error) {
	if err := req.Context().Err(); err != nil {
		return nil, err
	}
	return upgrade.Answer(req, func(w http.ResponseWriter, _ *http.Request) { refuse(w, err) })
}

// A kubeletError is what a kubelet answers in plain text, and the API server passes on as it is.
type kubeletError struct {
	code int
	text string
}

func (e kubeletError) Error() string { return e.text }

func refuseUpgrade(w http.ResponseWriter, err error) {
	if plain, ok := errors.AsType[kubeletError](err); ok {
		http.Error(w, plain.text, plain.code)
	} else {
		refuse(w, err)
	}
}

// inTurns is a stream on which each write, and what follows each read, takes a turn.
type inTurns struct {
	io.Reader
	io.Writer
	turn func() error
}

func (s inTurns) Read(p []byte) (int, error) {
	n, err := s.Reader.Read(p)
	if err := s.turn(); err != nil {
		return 0, err
	}
	return n, err
}

func (s inTurns) Write(p []byte) (int, error) {
	if err := s.turn(); err != nil {
		return 0, err
	}
	return s.Writer.Write(p)
}
