package scenarios

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/podsim/podsim/internal/podfacts"
	"github.com/podsim/podsim/kubeletfake"
	"github.com/podsim/podsim/scenarios/internal/spell"
	"github.com/podsim/podsim/sim/trace"
)

// effectPatience outlasts the slowest first effect: a liveness probe's default three failures, then the default grace.
const effectPatience = 2 * time.Minute

// A strike is a cause aimed at a container.
type strike struct {
	at    Container
	cause kubeletfake.Cause
	fault trace.Fault
	// wholePod says that any running container will do.
	wholePod bool
}

func (s *Session) containerStep(ctx context.Context, step Step) error {
	var k strike
	switch {
	case step.Exit != nil:
		k = strike{at: step.Exit.Container, cause: kubeletfake.Exit{Code: step.Exit.Code, Message: step.Exit.Message}}
		k.fault.Detail = fmt.Sprint(step.Exit.Code)
	case step.Kill != nil:
		k = strike{at: step.Kill.Container, cause: kubeletfake.Kill{Sandbox: step.Kill.Sandbox}, wholePod: step.Kill.Sandbox}
	case step.OOMKill != nil:
		k = strike{at: *step.OOMKill, cause: kubeletfake.OOMKill{}}
	case step.LoseContainer != nil:
		k = strike{at: *step.LoseContainer, cause: kubeletfake.LoseContainer{}}
	case step.Probe != nil:
		probe := kubeletfake.Probe{Readiness: step.Probe.Readiness, Liveness: step.Probe.Liveness, Startup: step.Probe.Startup}
		k = strike{at: step.Probe.Container, cause: probe}
		k.fault.Detail = asJSON(probe)
	default:
		return errors.New("the step has no verb")
	}
	if k.fault.Kind = step.Verb(); k.wholePod {
		k.fault.Kind += "/sandbox"
	}
	return s.strike(ctx, k)
}

// strike waits for the container, makes the cause happen, and waits for its first effect.
func (s *Session) strike(ctx context.Context, k strike) error {
	q, err := s.podQuery(k.at.Pod)
	if err != nil {
		return err
	}
	var target *trace.Object
	struck, err := s.await(ctx, s.patience, func(entry *trace.Entry) (bool, error) {
		if entry != nil && (entry.Object == nil || entry.Object.Pod() == nil) {
			return false, nil
		}
		if target, err = s.only(q); target == nil || target.Pod() == nil {
			return false, err
		}
		return s.tryStrike(ctx, target.Pod(), &k)
	})
	if err != nil {
		return err
	}
	if !struck {
		return s.noContainer(q, target)
	}
	pod := target.Pod()
	k.fault.Object, k.fault.UID = target.String(), pod.UID
	s.noteFault(k.fault)
	if s.nodeIsDown(pod.Spec.NodeName) {
		return s.CatchUp(ctx)
	}
	return s.awaitPods(ctx, []*corev1.Pod{pod}, k.shows)
}

func (s *Session) noContainer(q query, pod *trace.Object) error {
	if pod == nil {
		return s.failf("there was no %s within %s", q, s.patience)
	}
	failure := s.failf("%s had no running container to strike within %s; it is %s", pod, s.patience, s.Phase(pod))
	failure.Object = pod
	return failure
}

func (s *Session) tryStrike(ctx context.Context, pod *corev1.Pod, k *strike) (bool, error) {
	name, err := k.container(pod)
	if status := statusOf(pod, name); err != nil || status == nil || status.State.Running == nil || podfacts.Ended(pod) {
		return false, err
	}
	if probe, ok := k.cause.(kubeletfake.Probe); ok {
		if missing := missingProbe(specOf(pod, name), probe); missing != "" {
			return false, s.failf("the fault never fired: container %s of Pod/%s has no %s probe", name, pod.Name, missing)
		}
	}
	k.fault.Container = name
	if err := s.cluster.Inject(ctx, pod, name, k.cause); !errors.Is(err, kubeletfake.ErrNotRunning) {
		return err == nil, err
	}
	return false, nil // its status is behind: wait for the next start
}

// container picks the container to strike: the one named, else the only one of
// the pod's own that has not ended. It returns "" if there is none for now.
func (k *strike) container(pod *corev1.Pod) (string, error) {
	var all, candidates []string
	for i, c := range slices.Concat(pod.Spec.Containers, pod.Spec.InitContainers) {
		all = append(all, c.Name)
		status := statusOf(pod, c.Name)
		if k.wholePod && k.at.Name == "" && status != nil && status.State.Running != nil {
			return c.Name, nil
		}
		ended := status != nil && status.State.Terminated != nil && pod.Spec.RestartPolicy != corev1.RestartPolicyAlways
		if i < len(pod.Spec.Containers) && !ended && !k.wholePod {
			candidates = append(candidates, c.Name)
		}
	}
	switch {
	case k.at.Name != "" && !slices.Contains(all, k.at.Name):
		return "", fmt.Errorf("in Pod/%s: %s", pod.Name, spell.Unknown("container", k.at.Name, all))
	case k.at.Name != "" || len(candidates) == 0:
		return k.at.Name, nil
	case len(candidates) > 1:
		return "", fmt.Errorf("the container of Pod/%s could be any of %s: say which", pod.Name, strings.Join(candidates, ", "))
	}
	return candidates[0], nil
}

// shows reports whether the strike's first effect is in a pod's status.
func (k *strike) shows(before, now *corev1.Pod) bool {
	was, is := statusOf(before, k.fault.Container), statusOf(now, k.fault.Container)
	if is == nil || is.State.Running == nil || is.ContainerID != was.ContainerID {
		return true
	}
	switch cause := k.cause.(type) {
	case kubeletfake.Probe:
		return (cause.Readiness == nil || is.Ready == *cause.Readiness) &&
			(cause.Liveness == nil || *cause.Liveness) &&
			(cause.Startup == nil || !*cause.Startup || is.Started != nil && *is.Started)
	case kubeletfake.Kill:
		return cause.Sandbox && podfacts.Condition(now, corev1.PodReadyToStartContainers).Status != podfacts.Condition(before, corev1.PodReadyToStartContainers).Status
	}
	return false
}

// awaitPods reads the trace until one of the pods shows an effect, ends or goes.
// Some effects never show, as when the pod's end hides them; the cause has fired all the same.
func (s *Session) awaitPods(ctx context.Context, pods []*corev1.Pod, shows func(before, now *corev1.Pod) bool) error {
	_, err := s.await(ctx, s.effectPatience, func(*trace.Entry) (bool, error) {
		return len(pods) == 0 || slices.ContainsFunc(pods, func(before *corev1.Pod) bool {
			now, exists := s.view.world.Last(before.UID)
			return !exists || podfacts.Ended(now.Pod()) || shows(before, now.Pod())
		}), nil
	})
	return err
}

func missingProbe(c *corev1.Container, probe kubeletfake.Probe) string {
	switch {
	case probe.Readiness != nil && c.ReadinessProbe == nil:
		return "readiness"
	case probe.Liveness != nil && c.LivenessProbe == nil:
		return "liveness"
	case probe.Startup != nil && c.StartupProbe == nil:
		return "startup"
	}
	return ""
}

func specOf(pod *corev1.Pod, name string) *corev1.Container {
	all := slices.Concat(pod.Spec.Containers, pod.Spec.InitContainers)
	return &all[slices.IndexFunc(all, func(c corev1.Container) bool { return c.Name == name })]
}

func statusOf(pod *corev1.Pod, name string) *corev1.ContainerStatus {
	for _, status := range podfacts.Containers(pod) {
		if status.Name == name {
			return &status
		}
	}
	return nil
}

func runningContainers(pod *corev1.Pod) (ids []string) {
	for _, status := range podfacts.Containers(pod) {
		if status.State.Running != nil {
			ids = append(ids, status.ContainerID)
		}
	}
	return ids
}
