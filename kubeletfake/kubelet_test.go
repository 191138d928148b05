package kubeletfake_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/fake"
	clienttesting "k8s.io/client-go/testing"
	"k8s.io/utils/ptr"

	"github.com/podsim/podsim/kubeletfake"
)

func inBubble(t *testing.T, o kubeletfake.Options, test func(standAlone)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) { test(start(t, fake.NewClientset(), o)) })
}

func TestLeavesOtherNodesAndTheirPodsAlone(t *testing.T) {
	inBubble(t, kubeletfake.Options{}, func(s standAlone) {
		other, unbound := newPod("other", ""), newPod("unbound", "")
		other.Spec.NodeName, unbound.Spec.NodeName = "real-node", ""
		synctest.Wait() // The informers open their watches just after Start returns.
		s.client.ClearActions()
		s.create(other)
		s.create(unbound)
		time.Sleep(time.Minute)
		var requests []string
		for _, a := range s.client.Actions() {
			if a.GetResource().Resource != "leases" {
				requests = append(requests, a.GetVerb()+" "+a.GetResource().Resource)
			}
		}
		if want := []string{"create pods", "create pods"}; !slices.Equal(requests, want) {
			t.Errorf("the requests were %q, want only the test's own %q", requests, want)
		}
	})
}

func TestBindSpreadsPodsAndRespectsGates(t *testing.T) {
	inBubble(t, kubeletfake.Options{Nodes: []string{"a", "b"}, Bind: true}, func(s standAlone) {
		var nodes []string
		for _, name := range []string{"first", "second", "gated"} {
			pod := newPod(name, "")
			if pod.Spec.NodeName = ""; name == "gated" {
				pod.Spec.SchedulingGates = []corev1.PodSchedulingGate{{Name: "wait"}}
			}
			s.create(pod)
			time.Sleep(2 * time.Second)
			nodes = append(nodes, s.get(name).Spec.NodeName)
		}
		if want := []string{"a", "b", ""}; !slices.Equal(nodes, want) {
			t.Errorf("bound to %q, want %q", nodes, want)
		}
		s.expectAfter(0, "second", "Running ready")
	})
}

func TestSurvivesAPIErrors(t *testing.T) {
	faults := map[string]error{
		"error":    apierrors.NewInternalError(errors.New("etcd is away")),
		"conflict": apierrors.NewConflict(corev1.Resource("pods"), "p", errors.New("changed")),
	}
	for name, fault := range faults {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var failing atomic.Bool
				client := fake.NewClientset(&corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: ns, Name: "s"}})
				client.PrependReactor("*", "*", func(clienttesting.Action) (bool, runtime.Object, error) {
					return failing.Load(), nil, fault
				})
				s := start(t, client, kubeletfake.Options{Scripts: scriptOfApp(kubeletfake.ContainerScript{
					Runs: []kubeletfake.Run{{After: 5 * time.Second, Exit: ptr.To[int32](3)}},
				})})
				pod := newPod("p", corev1.RestartPolicyNever)
				pod.Spec.Containers[0].EnvFrom = []corev1.EnvFromSource{
					{SecretRef: &corev1.SecretEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: "s"}}},
				}
				s.create(pod)
				failing.Store(true)
				time.Sleep(time.Minute)
				if calls := len(client.Actions()); calls > 150 {
					t.Errorf("%d calls in a minute of errors", calls)
				}
				failing.Store(false)
				s.expectAfter(30*time.Second, "p", "Failed Error/3")
			})
		})
	}
}

func TestStartReportsARefusal(t *testing.T) {
	for _, kind := range []string{"nodes", "pods"} {
		client := fake.NewClientset()
		client.PrependReactor("*", kind, func(clienttesting.Action) (bool, runtime.Object, error) {
			return true, nil, apierrors.NewForbidden(corev1.Resource(kind), "", errors.New("no role"))
		})
		if err := kubeletfake.New(client, kubeletfake.Options{}).Start(t.Context()); !apierrors.IsForbidden(err) {
			t.Errorf("with %s forbidden, Start returned %v", kind, err)
		}
	}
}

func TestANewKubeletTakesOverRunningPods(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client := fake.NewClientset()
		o := kubeletfake.Options{Scripts: scriptOfApp(kubeletfake.ContainerScript{Runs: []kubeletfake.Run{
			{After: 2 * time.Second, Exit: ptr.To[int32](1)}, {After: time.Minute, Exit: ptr.To[int32](2)}, {},
		}})}
		ctx, stop := context.WithCancel(t.Context())
		first := standAlone{t, client, kubeletfake.New(client, o)}
		first.must(first.kubelet.Start(ctx))
		first.create(newPod("p", ""))
		first.expectAfter(10*time.Second, "p", "Running ready restarts=1")
		stop()
		before := first.get("p").Status

		second := start(t, client, o)
		second.create(newPod("q", ""))
		time.Sleep(10 * time.Second)
		if diff := cmp.Diff(before, second.get("p").Status); diff != "" {
			t.Errorf("the status changed (-before +after):\n%s", diff)
		}
		if ip := second.get("q").Status.PodIP; ip == before.PodIP {
			t.Errorf("two pods have the address %s", ip)
		}
		second.expectAfter(50*time.Second, "p", "Running ready restarts=2")
		if end := second.get("p").Status.ContainerStatuses[0].LastTerminationState.Terminated; end.ExitCode != 2 {
			t.Errorf("the adopted run ended with %d, want 2", end.ExitCode)
		}
	})
}

func TestANewKubeletKeepsItsPlaceInAScript(t *testing.T) {
	waitsForApp := kubeletfake.Run{WaitFor: &kubeletfake.WaitFor{Container: "app", Exit: new(int32(0)), Otherwise: &kubeletfake.Ending{}}}
	for want, runs := range map[string][]kubeletfake.Run{
		"Failed Error/2 Completed/0":  {{CreateError: "no room"}, {After: time.Minute, Exit: new(int32(2))}},
		"Running OOMKilled/137 ready": {{OOMKill: kubeletfake.OOMMain}},
	} {
		synctest.Test(t, func(t *testing.T) {
			client, o := fake.NewClientset(), kubeletfake.Options{Scripts: scriptOfApp(kubeletfake.ContainerScript{Runs: runs})}
			o.Scripts[0].Containers["next"] = kubeletfake.ContainerScript{Runs: []kubeletfake.Run{waitsForApp}}
			ctx, stop := context.WithCancel(t.Context())
			first := standAlone{t, client, kubeletfake.New(client, o)}
			first.must(first.kubelet.Start(ctx))
			pod := newPod("p", corev1.RestartPolicyNever)
			pod.Spec.Containers = append(pod.Spec.Containers, corev1.Container{Name: "next", Image: "next"})
			first.create(pod)
			time.Sleep(30 * time.Second)
			stop()
			start(t, client, o).expectAfter(time.Minute, "p", want)
		})
	}
}

func TestTellsAPodFromItsNamesake(t *testing.T) {
	o := kubeletfake.Options{Scripts: []kubeletfake.PodScript{{
		Match:      kubeletfake.Match{Nth: 1},
		Containers: map[string]kubeletfake.ContainerScript{"*": {OnTerm: &kubeletfake.OnTerm{Ignore: true}}},
	}}}
	inBubble(t, o, func(s standAlone) {
		old := s.create(newPod("p", corev1.RestartPolicyNever))
		s.expectAfter(2*time.Second, "p", "Running ready")
		s.must(s.client.CoreV1().Pods(ns).Delete(s.Context(), "p", metav1.DeleteOptions{}))
		namesake := newPod("p", corev1.RestartPolicyNever)
		namesake.UID = "another"
		s.create(namesake)
		s.expectAfter(2*time.Second, "p", "Running ready")
		if err := s.kubelet.Inject(s.Context(), old, "app", kubeletfake.Kill{}); !errors.Is(err, kubeletfake.ErrNotRunning) {
			t.Errorf("killing the old pod gave %v", err)
		}
		s.expectAfter(time.Minute, "p", "Running ready")
	})
}

func TestRestoresAStatusThatWasOverwritten(t *testing.T) {
	inBubble(t, kubeletfake.Options{}, func(s standAlone) {
		s.create(newPod("p", ""))
		time.Sleep(2 * time.Second)
		s.patch("p", `{"status":{"containerStatuses":null,"conditions":[{"type":"Mine","status":"True"}]}}`)
		s.expectAfter(11*time.Second, "p", "Running ready")
		if first := s.get("p").Status.Conditions[0]; first.Type != "Mine" {
			t.Errorf("the first condition is %s, want the other writer's", first.Type)
		}
	})
}

func TestAnIdlePodCostsNothing(t *testing.T) {
	inBubble(t, kubeletfake.Options{QuietLeases: true}, func(s standAlone) {
		pod, probe := newPod("p", ""), &corev1.Probe{ProbeHandler: corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{}}}
		c := &pod.Spec.Containers[0]
		c.StartupProbe, c.ReadinessProbe, c.LivenessProbe = probe, probe, probe
		s.create(pod)
		s.expectAfter(time.Minute, "p", "Running ready")
		if at, due := s.kubelet.Due(); due || s.kubelet.Busy() {
			t.Fatalf("work is due at %v", at)
		}
		time.Sleep(36 * time.Hour)
		s.must(s.kubelet.Inject(s.Context(), pod, "app", kubeletfake.Probe{Readiness: ptr.To(false)}))
		s.expectAfter(19*time.Second, "p", "Running ready")
		s.expectAfter(12*time.Second, "p", "Running unready")
	})
}

func TestLeases(t *testing.T) {
	for _, quiet := range []bool{false, true} {
		inBubble(t, kubeletfake.Options{QuietLeases: quiet}, func(s standAlone) {
			began := time.Now()
			expect := func(renewed time.Duration, short bool) {
				synctest.Wait()
				lease, err := s.client.CoordinationV1().Leases(corev1.NamespaceNodeLease).Get(s.Context(), "node-1", metav1.GetOptions{})
				s.must(err)
				if got := lease.Spec.RenewTime.Sub(began); got != renewed || (*lease.Spec.LeaseDurationSeconds == 40) != short {
					t.Errorf("quiet %v: renewed at %v for %d s, want at %v", quiet, got, *lease.Spec.LeaseDurationSeconds, renewed)
				}
			}
			time.Sleep(25 * time.Second)
			expect(map[bool]time.Duration{false: 20 * time.Second}[quiet], !quiet)
			s.must(s.kubelet.Node(s.Context(), "node-1", kubeletfake.Down))
			time.Sleep(time.Minute)
			expect(20*time.Second, true)
			s.must(s.client.CoreV1().Nodes().Delete(s.Context(), "node-1", metav1.DeleteOptions{}))
			s.must(s.kubelet.Node(s.Context(), "node-1", kubeletfake.Up))
			expect(85*time.Second, !quiet)
			s.expectNode("KubeletReady")
		})
	}
}

func (s standAlone) expectNode(reason string) {
	s.Helper()
	node, err := s.client.CoreV1().Nodes().Get(s.Context(), "node-1", metav1.GetOptions{})
	s.must(err)
	if ready := node.Status.Conditions[len(node.Status.Conditions)-1]; ready.Type != corev1.NodeReady || ready.Reason != reason {
		s.Errorf("the node's last condition is %s, %s; want Ready, %s", ready.Type, ready.Reason, reason)
	}
}

func TestANodeWithoutItsRuntimeIsNotReady(t *testing.T) {
	inBubble(t, kubeletfake.Options{}, func(s standAlone) {
		s.must(s.kubelet.Node(s.Context(), "node-1", kubeletfake.StopRuntime))
		s.create(newPod("p", ""))
		time.Sleep(30 * time.Second)
		s.expectNode("KubeletReady")
		s.expectAfter(5*time.Second, "p", "")
		s.expectNode("KubeletNotReady")
		s.must(s.kubelet.Node(s.Context(), "node-1", kubeletfake.StartRuntime))
		s.expectAfter(10*time.Second, "p", "Running ready")
		s.expectNode("KubeletReady")
	})
}

func TestAdmissionCountsThePodsThatHaveNotEnded(t *testing.T) {
	inBubble(t, kubeletfake.Options{Capacity: corev1.ResourceList{"memory": resource.MustParse("1Gi")}}, func(s standAlone) {
		create := func(name, memory string, hostPort int32) *corev1.Pod {
			pod := newPod(name, corev1.RestartPolicyNever)
			pod.Spec.Containers[0].Resources.Requests = corev1.ResourceList{"memory": resource.MustParse(memory)}
			pod.Spec.Containers[0].Ports = []corev1.ContainerPort{{HostPort: hostPort}}
			return s.create(pod)
		}
		first := create("first", "600Mi", 80)
		s.expectAfter(2*time.Second, "first", "Running ready")
		create("big", "600Mi", 0)
		s.expectAfter(time.Second, "big", "Failed OutOfmemory")
		create("same-port", "1Mi", 80)
		s.expectAfter(time.Second, "same-port", "Failed NodePorts")

		s.patch("first", `{"spec":{"containers":[{"name":"app","resources":{"requests":{"memory":"2Gi"}}}]}}`)
		time.Sleep(2 * time.Second)
		if c := s.get("first").Status.Conditions[0]; c.Type != corev1.PodResizePending || c.Reason != corev1.PodReasonInfeasible {
			t.Errorf("a resize past the node's size gave %+v", c)
		}
		s.must(s.kubelet.Inject(s.Context(), first, "", kubeletfake.Exit{}))
		s.expectAfter(3*time.Second, "first", "Succeeded Completed/0")
		create("later", "600Mi", 80)
		s.expectAfter(2*time.Second, "later", "Running ready")
	})
}

func TestWaitsForAnAnnotation(t *testing.T) {
	run := kubeletfake.Run{After: 3 * time.Second, WaitFor: &kubeletfake.WaitFor{Annotation: "go"}}
	scripts := scriptOfApp(kubeletfake.ContainerScript{Runs: []kubeletfake.Run{run}})
	inBubble(t, kubeletfake.Options{QuietLeases: true, Scripts: scripts}, func(s standAlone) {
		s.create(newPod("p", corev1.RestartPolicyNever))
		s.expectAfter(time.Hour, "p", "Running ready")
		s.patch("p", `{"metadata":{"annotations":{"go":""}}}`)
		s.expectAfter(2900*time.Millisecond, "p", "Running ready")
		s.expectAfter(3*time.Second, "p", "Succeeded Completed/0")
	})
}

func TestBackOffIsForgottenAfterALongRun(t *testing.T) {
	crash := func(after time.Duration) kubeletfake.Run {
		return kubeletfake.Run{After: after, Exit: ptr.To[int32](1)}
	}
	runs := []kubeletfake.Run{crash(2 * time.Second), crash(2 * time.Second), crash(2 * time.Second), crash(time.Hour), {}}
	inBubble(t, kubeletfake.Options{QuietLeases: true, Scripts: scriptOfApp(kubeletfake.ContainerScript{Runs: runs})}, func(s standAlone) {
		s.create(newPod("p", ""))
		s.expectAfter(2*time.Hour, "p", "Running ready restarts=4")
		c := s.get("p").Status.ContainerStatuses[0]
		if waited := c.State.Running.StartedAt.Sub(c.LastTerminationState.Terminated.FinishedAt.Time); waited > time.Second {
			t.Errorf("the restart after an hour's run waited %v", waited)
		}
	})
}

func TestRefusesBadCauses(t *testing.T) {
	inBubble(t, kubeletfake.Options{}, func(s standAlone) {
		pod := s.create(newPod("p", ""))
		if err := s.kubelet.Inject(s.Context(), pod, "app", kubeletfake.Kill{}); !errors.Is(err, kubeletfake.ErrNotRunning) {
			t.Errorf("a kill before the start gave %v", err)
		}
		time.Sleep(2 * time.Second)
		for word, err := range map[string]error{
			`"ap"`:      s.kubelet.Inject(s.Context(), pod, "ap", kubeletfake.Kill{}),
			`"gently"`:  s.kubelet.Inject(s.Context(), pod, "app", kubeletfake.Evict{Outcome: "gently"}),
			`"node-2"`:  s.kubelet.Node(s.Context(), "node-2", kubeletfake.Down),
			`"explode"`: s.kubelet.Node(s.Context(), "node-1", "explode"),
		} {
			if err == nil || errors.Is(err, kubeletfake.ErrNotRunning) || !strings.Contains(err.Error(), word) {
				t.Errorf("got %v, want an error that quotes %s", err, word)
			}
		}
		s.expectAfter(time.Minute, "p", "Running ready")
	})
}
