package differential

import (
	"net/http"
	"path"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/podsim/podsim/internal/cluster/apiserver"
	"github.com/podsim/podsim/internal/cluster/clients"
	"github.com/podsim/podsim/internal/cluster/standin"
	"github.com/podsim/podsim/kubeletfake"
	"github.com/podsim/podsim/sim/trace"

	"github.com/podsim/podsim/internal/release"
)

const (
	// restTime outlasts a sequence's back-offs, and retryTime the longest wait of a stand-in whose request has failed.
	restTime  = 150 * time.Second
	retryTime = 17 * time.Minute
	turnTime  = 100 * time.Microsecond
)

// absentFromBarePlane are the stand-ins for what a cluster has besides kube-controller-manager and kube-scheduler.
var absentFromBarePlane = []string{"default-storage-class", "provisioner"}

// A stop is a step, and where the stand-ins leave things after it.
type stop struct {
	step
	nth  int // of the object that it picked
	code int
	snapshot
	// retrying says that a stand-in was backing off after an error when the step came, or since.
	retrying bool
}

// A source gives the step that follows a state, or false.
type source func(snapshot) (step, bool)

func replay(steps []step) source {
	return func(snapshot) (next step, ok bool) {
		if ok = len(steps) > 0; ok {
			next, steps = steps[0], steps[1:]
		}
		return next, ok
	}
}

// oneAtATime leaves the other processors to the real control plane.
var oneAtATime sync.Mutex

type memorySide struct {
	side
	plane   *standin.ControlPlane
	server  *apiserver.Server
	changes []trace.Change
	failed  bool
	// clashed says that a pod was refused for its name in this step.
	clashed bool
}

// playOnMemory starts the virtual clock at the real time, so that both sides have the same schedule.
func playOnMemory(t *testing.T, of release.Release, seed uint64, next source, without ...string) (stops []stop) {
	oneAtATime.Lock()
	defer oneAtATime.Unlock()
	start := time.Now()
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(start))
		m := newMemorySide(t, of, seed, without)
		for st, ok := next(m.snapshot()); ok; st, ok = next(m.snapshot()) {
			r := stop{step: st, retrying: m.failed}
			if e := m.target(st); e != nil {
				r.nth = e.nth
			}
			var err error
			if r.code, _, err = m.play(t.Context(), st); err != nil {
				t.Fatalf("%v: %v", st, err)
			}
			m.failed, m.clashed = false, false
			m.run(t, restTime)
			if r.retrying = r.retrying || m.failed; r.retrying {
				m.failed = false
				m.run(t, retryTime)
			}
			// A quota is charged for each such try until its next recount, minutes later, so there is no state of rest.
			if r.snapshot = m.snapshot(); m.clashed && r.find("ResourceQuota", "quota") != nil {
				return
			}
			stops = append(stops, r)
		}
	})
	return stops
}

func newMemorySide(t *testing.T, of release.Release, seed uint64, without []string) *memorySide {
	m := &memorySide{side: side{state: newState(placeholder)}}
	m.server = apiserver.New(apiserver.Options{
		Release: of, Seed: seed, OnChange: func(c trace.Change) { m.changes = append(m.changes, c) },
		OnRefusal: func(req *http.Request, why string) { t.Errorf("%s %s: %s", req.Method, req.URL, why) },
	})
	factory := &clients.Factory{Host: "http://podsim.invalid", Transport: m}
	options := kubeletOptions(of)
	options.QuietLeases = true
	m.client, m.kubelet = factory.Typed(trace.ActorScenario), kubeletfake.New(factory.Typed(trace.ActorKubelet), options)
	m.plane = standin.New(standin.Clients{Typed: factory.Typed, Dynamic: factory.Dynamic, Mapper: m.server.Mapper(), Release: of},
		append(without, absentFromBarePlane...))
	must(0, m.kubelet.Register(t.Context()))
	must(0, m.prepare(t.Context(), append([]step{makeNamespace}, shapeNodes...)...))
	m.run(t, time.Second)
	return m
}

// RoundTrip notes a creation that is refused, which a stand-in will try again.
func (m *memorySide) RoundTrip(req *http.Request) (*http.Response, error) {
	response, err := m.server.RoundTrip(req)
	if err == nil && req.Method == http.MethodPost && response.StatusCode >= http.StatusBadRequest {
		m.failed = m.failed || req.Header.Get(clients.ActorHeader) != trace.ActorScenario
		m.clashed = m.clashed || response.StatusCode == http.StatusConflict && path.Base(req.URL.Path) == "pods"
	}
	return response, err
}

func (m *memorySide) run(t *testing.T, length time.Duration) {
	for end := time.Now().Add(length); time.Now().Before(end); time.Sleep(turnTime) {
		m.deliver()
		next := end
		if at, ok := m.plane.Due(); ok && !at.After(time.Now()) {
			m.failed = m.plane.Step(t.Context()) != nil || m.failed
			continue
		} else if ok && at.Before(next) {
			next = at
		}
		if at, ok := m.kubelet.Due(); ok && !at.After(time.Now()) {
			_ = m.kubelet.Step(t.Context()) // It tries again.
			continue
		} else if ok && at.Before(next) {
			next = at
		}
		time.Sleep(time.Until(next))
	}
	m.deliver()
}

func (m *memorySide) deliver() {
	for _, c := range m.changes {
		m.plane.Observe(c)
		m.kubelet.Observe(watch.EventType(c.Type), c.Object.Value())
		if _, ok := compared[c.Object.GroupKind().Kind]; ok && c.Object.Meta().Namespace == m.namespace {
			m.observe(c.Object.Value().(metav1.Object), c.Type == trace.Deleted)
		}
	}
	m.changes = nil
}
