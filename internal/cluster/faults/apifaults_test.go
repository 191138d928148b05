package faults_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	appsconfig "k8s.io/client-go/applyconfigurations/apps/v1"
	coreconfig "k8s.io/client-go/applyconfigurations/core/v1"
	metaconfig "k8s.io/client-go/applyconfigurations/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	simcluster "github.com/podsim/podsim/internal/cluster"
	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/sim"
	"github.com/podsim/podsim/sim/trace"
)

// A sender is a controller's client, and a pod of its own that nothing else writes to.
type sender struct {
	client.WithWatch
	ctx context.Context
	pod *corev1.Pod
}

// outcome is what came of a controller's requests under one fault.
type outcome struct {
	err              error // the controller's
	armed            runspec.Armed
	fired, competing int
	requests         []sim.Request
}

// underFault arms a fault, and then has the controller call send.
func underFault(ctx context.Context, backend sim.Backend, arm func(*sim.Cluster) runspec.Armed, send func(sender) error) (outcome, error) {
	const poll = 20 * time.Millisecond
	var got outcome
	var pod atomic.Pointer[corev1.Pod]
	var done atomic.Bool
	controller := func(ctx context.Context, config *rest.Config, env sim.Env) error {
		c, err := client.NewWithWatch(config, client.Options{})
		if err != nil {
			return err
		}
		for pod.Load() == nil && ctx.Err() == nil {
			time.Sleep(poll)
		}
		got.err = send(sender{c, ctx, pod.Load()})
		done.Store(true)
		<-ctx.Done()
		return nil
	}
	spec := &sim.Spec{Controller: &sim.Controller{Run: controller}, Without: []string{"scheduler", "deployment"}}
	err := backend.Run(ctx, spec, func(ctx context.Context, cluster *sim.Cluster) error {
		created := &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Namespace: cluster.Env().Namespace, Name: "a"},
			Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "app", Image: "app:1"}}},
		}
		if err := cluster.Env().Client.Create(ctx, created); err != nil {
			return err
		}
		got.armed = arm(cluster)
		pod.Store(created)
		for {
			ended := done.Load()
			entry, more, err := cluster.Next(ctx, cluster.Now()+poll)
			switch {
			case err != nil || ended && !more:
				got.requests = simcluster.Controls{Cluster: cluster}.Requests()
				return err
			case entry.Fault != nil:
				got.fired++
			case entry.Actor == trace.ActorRival:
				got.competing++
			}
		}
	})
	return got, err
}

func onMemory(t *testing.T, fault sim.APIFault, send func(sender) error) outcome {
	t.Helper()
	got, err := underFault(t.Context(), sim.Memory(), func(c *sim.Cluster) runspec.Armed { return simcluster.Controls{Cluster: c}.FaultAPI(fault) }, send)
	if err != nil {
		t.Fatal(err)
	}
	return got
}

func (s sender) configMap(name, generateName string) *corev1.ConfigMap {
	return &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: s.pod.Namespace, Name: name, GenerateName: generateName}}
}

func (s sender) patch(kind types.PatchType, text string) error {
	return s.Patch(s.ctx, s.pod, client.RawPatch(kind, []byte(strings.ReplaceAll(text, "VERSION", s.pod.ResourceVersion))))
}

func (s sender) applyPod(version string) error {
	pod := coreconfig.Pod("a", s.pod.Namespace).WithLabels(map[string]string{"a": "b"})
	if version != "" {
		pod.WithResourceVersion(version)
	}
	return s.Apply(s.ctx, pod, client.FieldOwner("test"))
}

func (s sender) evict(preconditions *metav1.Preconditions) error {
	eviction := &policyv1.Eviction{DeleteOptions: &metav1.DeleteOptions{Preconditions: preconditions}}
	return s.SubResource("eviction").Create(s.ctx, s.pod, eviction)
}

func (s sender) applyDeployment() error {
	labels := map[string]string{"app": "d"}
	return s.Apply(s.ctx, appsconfig.Deployment("d", s.pod.Namespace).WithSpec(appsconfig.DeploymentSpec().
		WithSelector(metaconfig.LabelSelector().WithMatchLabels(labels)).
		WithTemplate(coreconfig.PodTemplateSpec().WithLabels(labels).
			WithSpec(coreconfig.PodSpec().WithContainers(coreconfig.Container().WithName("app").WithImage("app:1"))))),
		client.FieldOwner("test"))
}

const noVersion = "carries no resourceVersion"

// A conflictCase has either the error that the controller must see, or why the fault must not fire.
type conflictCase struct {
	name    string
	send    func(sender) error
	sees    func(error) bool
	unfired string
}

var conflictCases = []conflictCase{
	{name: "update", sees: apierrors.IsConflict, send: func(s sender) error { return s.Update(s.ctx, s.pod) }},
	{name: "status update", sees: apierrors.IsConflict, send: func(s sender) error { return s.Status().Update(s.ctx, s.pod) }},
	{name: "update in JSON", sees: apierrors.IsConflict, send: func(s sender) error {
		pod := &unstructured.Unstructured{}
		pod.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("Pod"))
		return errors.Join(s.Get(s.ctx, client.ObjectKeyFromObject(s.pod), pod), s.Update(s.ctx, pod))
	}},
	{name: "unconditional update", unfired: noVersion, send: func(s sender) error {
		s.pod.ResourceVersion = ""
		return s.Update(s.ctx, s.pod)
	}},
	{name: "merge patch", unfired: noVersion, send: func(s sender) error {
		return s.patch(types.MergePatchType, `{"metadata":{"labels":{"resourceVersion":"1"}}}`)
	}},
	{name: "locked strategic patch", sees: apierrors.IsConflict, send: func(s sender) error {
		return s.patch(types.StrategicMergePatchType, `{"metadata":{"resourceVersion":"VERSION","labels":{"a":"b"}}}`)
	}},
	{name: "JSON patch", unfired: noVersion, send: func(s sender) error {
		return s.patch(types.JSONPatchType, `[{"op":"add","path":"/metadata/labels","value":{"a":"b"}}]`)
	}},
	{name: "JSON patch that sets the version", sees: apierrors.IsConflict, send: func(s sender) error {
		return s.patch(types.JSONPatchType, `[{"op":"replace","path":"/metadata/resourceVersion","value":"VERSION"}]`)
	}},
	{name: "JSON patch that tests the version", sees: apierrors.IsInvalid, send: func(s sender) error {
		return s.patch(types.JSONPatchType, `[{"op":"test","path":"/metadata/resourceVersion","value":"VERSION"}]`)
	}},
	{name: "apply", unfired: noVersion, send: func(s sender) error { return s.applyPod("") }},
	{name: "apply that creates", unfired: noVersion, send: sender.applyDeployment},
	{name: "locked apply", sees: apierrors.IsConflict, send: func(s sender) error { return s.applyPod(s.pod.ResourceVersion) }},
	{name: "delete", unfired: noVersion, send: func(s sender) error {
		return s.Delete(s.ctx, s.pod, client.Preconditions{UID: &s.pod.UID})
	}},
	{name: "locked delete", sees: apierrors.IsConflict, send: func(s sender) error {
		return s.Delete(s.ctx, s.pod, client.Preconditions{ResourceVersion: &s.pod.ResourceVersion})
	}},
	{name: "delete all", unfired: "no single object", send: func(s sender) error {
		return s.DeleteAllOf(s.ctx, s.pod, client.InNamespace(s.pod.Namespace))
	}},
	{name: "eviction", unfired: noVersion, send: func(s sender) error { return s.evict(nil) }},
	{name: "locked eviction", sees: apierrors.IsConflict, send: func(s sender) error {
		return s.evict(&metav1.Preconditions{ResourceVersion: &s.pod.ResourceVersion})
	}},
	{name: "binding", sees: apierrors.IsConflict, send: func(s sender) error {
		binding := &corev1.Binding{ObjectMeta: metav1.ObjectMeta{Name: "a"}, Target: corev1.ObjectReference{Name: runspec.NodeName(1)}}
		return s.SubResource("binding").Create(s.ctx, s.pod, binding)
	}},
	{name: "create", sees: apierrors.IsAlreadyExists, send: func(s sender) error { return s.Create(s.ctx, s.configMap("c", "")) }},
	{name: "generated name", unfired: "no name", send: func(s sender) error { return s.Create(s.ctx, s.configMap("", "c-")) }},
	{name: "dry run", unfired: "dry run", send: func(s sender) error { return s.Create(s.ctx, s.configMap("c", ""), client.DryRunAll) }},
}

func (c conflictCase) check(ctx context.Context, backend sim.Backend) error {
	got, err := underFault(ctx, backend, func(c *sim.Cluster) runspec.Armed {
		return simcluster.Controls{Cluster: c}.FaultAPI(sim.APIFault{Fault: sim.Conflict})
	}, c.send)
	right := got.err == nil && got.fired == 0 && got.competing == 0
	if c.sees != nil {
		// On a real clock the competing write may be recorded after the run has ended.
		right = c.sees(got.err) && got.fired == 1 && (got.competing == 1 || !backend.Capabilities().VirtualClock)
	}
	if err == nil && (!right || got.armed.Fired() != (c.sees != nil) || !strings.Contains(got.armed.WhyUnfired(), c.unfired)) {
		return fmt.Errorf("%s: %+v, unfired since %q: %w", c.name, got, got.armed.WhyUnfired(), got.err)
	}
	return err
}

func TestTheServerDecidesAConflict(t *testing.T) {
	for _, c := range conflictCases {
		if err := c.check(t.Context(), sim.Memory()); err != nil {
			t.Error(err)
		}
	}
}

func TestARealServerDecidesAConflictAsTheMemoryOneDoes(t *testing.T) {
	backend := sim.Envtest(sim.EnvtestOptions{})
	defer backend.Close()
	results := make(chan error)
	for _, c := range conflictCases {
		go func() { results <- c.check(t.Context(), backend) }()
	}
	var errs []error
	for range conflictCases {
		errs = append(errs, <-results)
	}
	if err := errors.Join(errs...); err != nil {
		t.Error(err)
	}
}

func TestAConflictWaitsForARequestThatItCanFail(t *testing.T) {
	got := onMemory(t, sim.APIFault{Verb: sim.Update, Fault: sim.Conflict}, func(s sender) error {
		if err := s.applyPod(""); err != nil {
			t.Error(err)
		}
		return errors.Join(s.Get(s.ctx, client.ObjectKeyFromObject(s.pod), s.pod), s.Update(s.ctx, s.pod))
	})
	if !apierrors.IsConflict(got.err) || got.fired != 1 || got.armed.WhyUnfired() != "" {
		t.Errorf("got %+v", got)
	}
}

func TestEachUseOfAFaultIsOneErrorForTheControllersCode(t *testing.T) {
	const times = 3
	throttled := func(err error) bool {
		seconds, _ := apierrors.SuggestsClientDelay(err)
		return apierrors.IsTooManyRequests(err) && seconds == 1
	}
	reset := func(err error) bool { return utilnet.IsConnectionReset(err) && utilnet.IsProbableEOF(err) }
	for failure, is := range map[sim.Failure]func(error) bool{
		sim.Error: apierrors.IsInternalError, sim.Throttle: throttled, sim.Timeout: apierrors.IsTimeout, sim.LostResponse: reset,
	} {
		for verb, send := range map[sim.Verb]func(sender) error{
			sim.Get:    func(s sender) error { return s.Get(s.ctx, client.ObjectKeyFromObject(s.pod), &corev1.Pod{}) },
			sim.List:   func(s sender) error { return s.List(s.ctx, &corev1.PodList{}) },
			sim.Create: func(s sender) error { return s.Create(s.ctx, s.configMap("", "c-")) },
		} {
			seen := 0
			got := onMemory(t, sim.APIFault{Verb: verb, Fault: failure, Times: times}, func(s sender) (err error) {
				for err = send(s); is(err); err = send(s) {
					seen++
				}
				return err
			})
			if got.err != nil || seen != times || got.fired != times {
				t.Errorf("%s on %s: the controller saw %d, %d fired, and then came %v", failure, verb, seen, got.fired, got.err)
			}
		}
	}
}

func TestWhichRequestsAFaultMatches(t *testing.T) {
	// Each case gives the requests that fail, of: an apply that creates, the same again, and a write of the status.
	for _, c := range []struct {
		fault sim.APIFault
		want  string
	}{
		{sim.APIFault{Verb: sim.Create}, "[0]"},
		{sim.APIFault{Verb: sim.Create, After: &sim.Request{Verb: sim.Create}}, "[]"},
		{sim.APIFault{Verb: sim.Patch, After: &sim.Request{Verb: sim.Create, Resource: "deployments.apps"}}, "[1]"},
		{sim.APIFault{Verb: sim.Patch, After: &sim.Request{Verb: sim.Create, Nth: 2}}, "[]"},
		{sim.APIFault{Verb: sim.Patch, After: &sim.Request{Resource: "deployments.batch"}}, "[]"},
		{sim.APIFault{Verb: sim.Update, Resource: "deployments"}, "[0]"},
		{sim.APIFault{Resource: "deployments.apps"}, "[0]"},
		{sim.APIFault{Resource: "deployments.apps/status"}, "[2]"},
		{sim.APIFault{Resource: "deployments.batch"}, "[]"},
		{sim.APIFault{Resource: "deployments.batch/status"}, "[]"},
	} {
		failed := []int{}
		got := onMemory(t, c.fault, func(s sender) error {
			status := func() error {
				return s.Status().Apply(s.ctx, appsconfig.Deployment("d", s.pod.Namespace), client.FieldOwner("test"))
			}
			for i, send := range []func() error{s.applyDeployment, s.applyDeployment, status} {
				if err := send(); apierrors.IsInternalError(err) {
					failed = append(failed, i)
				} else if err != nil {
					return err
				}
			}
			return nil
		})
		if fmt.Sprint(failed) != c.want || got.err != nil || got.fired != len(failed) {
			t.Errorf("%+v after %+v: %v failed, want %s; %+v", c.fault, c.fault.After, failed, c.want, got)
		}
		if !slices.Contains(got.requests, sim.Request{Verb: sim.Create, Resource: "deployments"}) {
			t.Errorf("no create among %v", got.requests)
		}
	}
}

func TestAnUnfiredFaultSaysWhy(t *testing.T) {
	for says, fault := range map[string]sim.APIFault{
		`the request that "after" waits for never succeeded`:               {After: &sim.Request{Verb: sim.Delete}},
		`fewer than 2 of the requests that "after" waits for succeeded`:    {After: &sim.Request{Nth: 2}},
		"the controller asked for deployments.apps, not deployments.batch": {Resource: "deployments.batch"},
		"": {Verb: sim.Delete, After: &sim.Request{}},
	} {
		if why := onMemory(t, fault, sender.applyDeployment).armed.WhyUnfired(); why != says {
			t.Errorf("got %q, want %q", why, says)
		}
	}
}
