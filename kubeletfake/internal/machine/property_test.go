package machine

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"pgregory.net/rapid"

	"github.com/podsim/podsim/internal/release"
	"github.com/podsim/podsim/internal/restart"
	"github.com/podsim/podsim/internal/script"
)

// drawn is a Script of random pulls and processes, by container.
type drawn map[string]script.ContainerScript

func (d drawn) For(_ *corev1.Pod, container string) script.ContainerScript { return d[container] }

func (d drawn) NextRun(_ *corev1.Pod, container string, starts, _ int) script.Run {
	return script.NextRun(d[container], starts, false)
}

var (
	durations = rapid.SampledFrom([]time.Duration{0, 300 * ms, time.Second, 3 * time.Second, 14 * time.Second, 50 * time.Second})
	codes     = rapid.SampledFrom([]int32{0, 0, 1, 137})
)

func seldom(t *rapid.T, label string) bool { return rapid.IntRange(0, 5).Draw(t, label) == 5 }

func drawRun(t *rapid.T) script.Run {
	run := script.Run{ReadyAfter: durations.Draw(t, "ready"), StartedAfter: new(durations.Draw(t, "started"))}
	if run.Exit = rapid.Ptr(codes, true).Draw(t, "exit"); run.Exit != nil {
		run.After = durations.Draw(t, "after")
	}
	if seldom(t, "oom") {
		run.OOMKill = rapid.SampledFrom([]script.OOMVictim{script.OOMChild, script.OOMMain}).Draw(t, "victim")
	}
	if seldom(t, "start error") {
		run.StartError = "broken"
	}
	if seldom(t, "create error") {
		run = script.Run{CreateError: "no room"}
	}
	return run
}

func drawScript(t *rapid.T) script.ContainerScript {
	s := script.ContainerScript{
		Runs:      rapid.SliceOfN(rapid.Custom(drawRun), 1, 3).Draw(t, "runs"),
		OnTerm:    &script.OnTerm{After: durations.Draw(t, "onTerm"), Exit: codes.Draw(t, "code"), Ignore: rapid.Bool().Draw(t, "ignore")},
		PreStop:   &script.Hook{Takes: durations.Draw(t, "preStop")},
		PostStart: &script.Hook{Takes: durations.Draw(t, "postStart"), Exit: codes.Draw(t, "hook")},
	}
	if seldom(t, "pull") {
		s.Pull = &script.Pull{
			Error: script.PullNotFound, Times: rapid.IntRange(0, 2).Draw(t, "failures"), Takes: durations.Draw(t, "takes"),
		}
	}
	return s
}

func drawRules(t *rapid.T, c *corev1.Container, r release.Release) {
	if !r.Has(release.RestartRules) || rapid.Bool().Draw(t, "plain") {
		return
	}
	if c.RestartPolicy == nil {
		c.RestartPolicy = new(rapid.SampledFrom([]corev1.ContainerRestartPolicy{"Never", "OnFailure", "Always"}).Draw(t, "own policy"))
	}
	actions := []corev1.ContainerRestartRuleAction{"", corev1.ContainerRestartRuleActionRestart}
	if r.Has(release.RestartAllContainers) {
		actions = append(actions, corev1.ContainerRestartRuleActionRestartAllContainers)
	}
	if action := rapid.SampledFrom(actions).Draw(t, "action"); action != "" {
		c.RestartPolicyRules = []corev1.ContainerRestartRule{{Action: action, ExitCodes: &corev1.ContainerRestartRuleOnExitCodes{
			Operator: rapid.SampledFrom([]corev1.ContainerRestartRuleOnExitCodesOperator{"In", "NotIn"}).Draw(t, "operator"),
			Values:   []int32{codes.Draw(t, "rule's code")},
		}}}
	}
}

func drawPod(t *rapid.T, r release.Release) (*corev1.Pod, drawn) {
	scripts := drawn{}
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "p", Generation: 1}, Status: corev1.PodStatus{Phase: corev1.PodPending}}
	pod.Spec.RestartPolicy = rapid.SampledFrom([]corev1.RestartPolicy{"Never", "OnFailure", "Always"}).Draw(t, "policy")
	if seldom(t, "deadline") {
		pod.Spec.ActiveDeadlineSeconds = ptr.To[int64](20)
	}
	inits := rapid.IntRange(0, 3).Draw(t, "inits")
	for i := range inits + rapid.IntRange(1, 3).Draw(t, "mains") {
		c := corev1.Container{Name: fmt.Sprint("c", 9-i), Image: fmt.Sprint("image", i)}
		scripts[c.Name] = drawScript(t)
		if i < inits && rapid.Bool().Draw(t, "sidecar") {
			c.RestartPolicy = ptr.To(corev1.ContainerRestartPolicyAlways)
		}
		drawRules(t, &c, r)
		if i >= inits || IsSidecar(&c) {
			drawProbesAndHooks(t, &c)
		}
		if i < inits {
			pod.Spec.InitContainers = append(pod.Spec.InitContainers, c)
		} else {
			pod.Spec.Containers = append(pod.Spec.Containers, c)
		}
	}
	return pod, scripts
}

func drawProbesAndHooks(t *rapid.T, c *corev1.Container) {
	for _, probe := range []**corev1.Probe{&c.StartupProbe, &c.ReadinessProbe, &c.LivenessProbe} {
		if seldom(t, "probe") {
			*probe = &corev1.Probe{PeriodSeconds: 2}
		}
	}
	if seldom(t, "hooks") {
		c.Lifecycle = &corev1.Lifecycle{PostStart: &corev1.LifecycleHandler{}, PreStop: &corev1.LifecycleHandler{}}
	}
}

// world is a pod with the least of an API server round it, which judges every write.
type world struct {
	*rapid.T
	pod  *Pod
	now  time.Time
	down bool
}

func (w *world) change(edit func(*corev1.Pod)) {
	api := w.pod.API().DeepCopy()
	edit(api)
	w.pod.Update(w.now, api)
}

func (w *world) pass(d time.Duration) {
	until := w.now.Add(d)
	for steps := 0; ; steps++ {
		at, ok := w.pod.Due()
		if !ok || at.After(until) {
			w.now = until
			return
		}
		if steps > 100_000 {
			w.Fatal("the machine spins")
		}
		if at.After(w.now) {
			w.now = at
		}
		w.pod.Advance()
		if status := w.pod.Requests().Status; status != nil {
			w.Log(w.now.Format(time.TimeOnly), brief(status))
			w.judge(&w.pod.API().Status, status)
			w.pod.Stored(status)
			w.change(func(api *corev1.Pod) { api.Status = *status })
		}
		if w.pod.Requests().Delete {
			w.require(isTerminal(w.pod.API().Status.Phase), "deleted before its phase was terminal")
			w.pod.Deleted()
			w.pod.Remove(w.now)
		}
	}
}

func (w *world) require(ok bool, rule string) {
	if !ok {
		w.Fatal(rule)
	}
}

func brief(s *corev1.PodStatus) string {
	text := string(s.Phase)
	for _, c := range slices.Concat(s.InitContainerStatuses, s.ContainerStatuses) {
		state := "running"
		if end := c.State.Terminated; end != nil {
			state = fmt.Sprint(end.Reason, "/", end.ExitCode)
		} else if c.State.Waiting != nil {
			state = c.State.Waiting.Reason
		}
		text += fmt.Sprintf(", %s %s restarts=%d ready=%v", c.Name, state, c.RestartCount, c.Ready)
	}
	return text
}

// judge holds a write to the rules that every recording obeys.
func (w *world) judge(old, s *corev1.PodStatus) {
	pod := w.pod.API()
	w.require(!isTerminal(old.Phase) || s.Phase == old.Phase, "a terminal phase changed")
	w.require(s.StartTime != nil && (old.StartTime == nil || old.StartTime.Equal(s.StartTime)), "startTime changed")
	w.require(s.ObservedGeneration >= old.ObservedGeneration && s.ObservedGeneration <= pod.Generation, "observedGeneration is wrong")
	w.require(!isTerminal(s.Phase) || !slices.ContainsFunc(w.pod.runtime.processes, (*process).running),
		"the phase is terminal while something runs")
	byName := func(x, y corev1.ContainerStatus) int { return int(x.Name[1]) - int(y.Name[1]) }
	w.require(slices.IsSortedFunc(s.ContainerStatuses, byName), "statuses are not sorted")
	for _, c := range s.Conditions {
		was := conditionOf(old.Conditions, c.Type)
		w.require(was == nil || was.Status != c.Status || was.LastTransitionTime.Equal(&c.LastTransitionTime),
			"lastTransitionTime moved without the status")
	}
	ready := conditionOf(s.Conditions, corev1.PodReady).Status == corev1.ConditionTrue
	w.require(!ready || !isTerminal(s.Phase), "a terminal pod is ready")
	for spec, r := range containersOf(pod) {
		is, was := statusOf(s, spec.Name), statusOf(old, spec.Name)
		cameBack := was != nil && was.State.Terminated != nil && is.State.Terminated == nil
		w.require(!cameBack || restart.After(&pod.Spec, spec, was.State.Terminated.ExitCode) || restart.AllPossible(&pod.Spec) ||
			spec.RestartPolicy != nil && restart.After(&pod.Spec, noRules, was.State.Terminated.ExitCode),
			"a container that had ended for good came back")
		w.require(was == nil || is.RestartCount >= was.RestartCount, "restartCount fell")
		w.require(!*is.Started || is.State.Running != nil, "started without running")
		w.require(r == plainInitContainer || !is.Ready || is.State.Running != nil, "ready without running")
		w.require(r == plainInitContainer || !ready || is.Ready, "the pod is ready and a container is not")
		w.require(!isTerminal(s.Phase) || is.State.Running == nil, "a terminal pod shows a running container")
	}
}

func (w *world) strike(t *rapid.T, hit func(Target)) {
	var names []string
	for spec := range containersOf(w.pod.API()) {
		names = append(names, spec.Name)
	}
	if target, ok := w.pod.Running(w.now, rapid.SampledFrom(names).Draw(t, "container")); ok {
		hit(target)
	}
}

func (w *world) delete(grace int64) {
	if w.pod.API().DeletionTimestamp == nil {
		w.change(func(api *corev1.Pod) {
			api.DeletionTimestamp, api.DeletionGracePeriodSeconds = ptr.To(metav1.NewTime(w.now)), &grace
			api.Generation++
		})
	}
}

func (w *world) causes() map[string]func(*rapid.T) {
	return map[string]func(*rapid.T){
		"":        func(t *rapid.T) { w.pass(durations.Draw(t, "pause")) },
		"wait":    func(*rapid.T) { w.pass(20 * time.Second) },
		"exit":    func(t *rapid.T) { w.strike(t, func(c Target) { c.Exit(codes.Draw(t, "code"), "") }) },
		"oomKill": func(t *rapid.T) { w.strike(t, Target.OOMKill) },
		"sandbox": func(t *rapid.T) { w.strike(t, Target.KillSandbox) },
		"lose":    func(t *rapid.T) { w.strike(t, Target.Lose) },
		"probe": func(t *rapid.T) {
			kind := rapid.SampledFrom([]script.ProbeKind{script.Readiness, script.Liveness, script.Startup}).Draw(t, "kind")
			w.strike(t, func(c Target) { c.Answer(kind, rapid.Bool().Draw(t, "passes")) })
		},
		"end": func(t *rapid.T) {
			switch outcome := EvictionOutcome(rapid.IntRange(0, 9).Draw(t, "how")); {
			case outcome <= EvictedSucceeded:
				w.strike(t, func(c Target) { c.Evict(outcome) })
			case outcome < 5:
				w.delete(5)
			}
		},
		"image": func(*rapid.T) {
			w.change(func(api *corev1.Pod) { api.Spec.Containers[0].Image += "x"; api.Generation++ })
		},
		"kubelet": func(*rapid.T) {
			if w.down = !w.down; w.down {
				w.pod.StopKubelet(w.now)
			} else {
				w.pod.StartKubelet(w.now, time.Second)
			}
		},
		"runtime": func(t *rapid.T) { w.pod.SetRuntimeDown(w.now, seldom(t, "down")) },
		"reboot": func(*rapid.T) {
			w.pod.PowerOff(w.now)
			w.pod.StartKubelet(w.now, time.Second)
			w.down = false
		},
		"takeover": func(*rapid.T) {
			if old := w.pod; !old.removed {
				old.release()
				w.pod, w.down = NewPod(w.now, old.API(), old.Config), false
				w.pod.StartKubelet(w.now, 0)
			}
		},
	}
}

func TestEveryWriteObeysTheRulesAndEveryPodCanBeDeleted(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := release.Release(rapid.SampledFrom(release.Default.Values()).Draw(t, "release"))
		api, scripts := drawPod(t, r)
		node := &Node{HostIP: "10.0.0.1", IPs: &IPPool{}, Object: &corev1.Node{}}
		w := &world{T: t, now: time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)}
		w.pod = NewPod(w.now, api, Config{
			Release: r, Node: node, Script: scripts,
			Vary: rapid.Bool().Draw(t, "vary"), Rand: rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)),
		})
		w.pod.StartKubelet(w.now, 0)
		t.Repeat(w.causes())

		if w.pod.SetRuntimeDown(w.now, false); w.down {
			w.pod.StartKubelet(w.now, 0)
		}
		w.delete(30)
		w.pass(30 * time.Minute)
		w.require(w.pod.Over(), "the pod outlived its deletion")
		w.require(node.used[corev1.ResourcePods] == 0, "the pod still takes up its node")
	})
}

func (drawn) ForVolume(string) (script.Setup, bool) { return script.Setup{}, false }
