package verbs

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/podsim/podsim/internal/podfacts"
	"github.com/podsim/podsim/internal/restart"
	"github.com/podsim/podsim/internal/scenario/selection"
	"github.com/podsim/podsim/internal/scenario/suggest"
	"github.com/podsim/podsim/kubeletfake"
	"github.com/podsim/podsim/sim/trace"
)

// A Container picks one container of one pod. Each defaults to the only candidate.
type Container struct {
	Pod  *Selector `json:"pod,omitempty"`
	Name string    `json:"container,omitempty"`
}

// A strike is a cause aimed at a container.
type strike struct {
	at    Container
	cause kubeletfake.Cause
	fault trace.Fault
	// wholePod says that any running container will do.
	wholePod bool
	// unfit, if set, says what a container lacks for the cause to have an effect, or returns "".
	unfit func(*corev1.Container) string
	// shows, if set, finds a first effect other than the container's end.
	shows func(before, now *corev1.Pod, container string) bool
}

// strike waits for the container, makes the cause happen, and waits for its first effect.
func (r *Run) strike(ctx context.Context, k strike) error {
	q, err := r.Scope.PodQuery(k.at.Pod)
	if err != nil {
		return err
	}
	var target *trace.Object
	struck, err := r.Reader.Await(ctx, r.Patience, func(entry *trace.Entry) (bool, error) {
		if entry != nil && (entry.Object == nil || entry.Object.Pod() == nil) {
			return false, nil
		}
		if target, err = r.Scope.Only(q); target == nil || target.Pod() == nil {
			return false, err
		}
		return r.tryStrike(ctx, target.Pod(), &k)
	})
	if err != nil {
		return err
	}
	if !struck {
		return r.noContainer(q, target)
	}
	pod := target.Pod()
	k.fault.Object, k.fault.UID = target.String(), pod.UID
	r.record(k.fault)
	if r.Outages.Has(pod.Spec.NodeName, Frozen) {
		return r.catchUp(ctx)
	}
	return r.awaitPods(ctx, []*corev1.Pod{pod}, k.hasShown)
}

func (r *Run) noContainer(q selection.Query, pod *trace.Object) error {
	if pod == nil {
		return r.failf("there was no %s within %s", q, r.Patience)
	}
	summary := fmt.Sprintf("%s had no running container to strike within %s; it is %s", pod, r.Patience, r.Reader.Phase(pod))
	return r.Reader.Fail(pod, summary)
}

func (r *Run) tryStrike(ctx context.Context, pod *corev1.Pod, k *strike) (bool, error) {
	name, err := k.container(pod)
	if status := statusOf(pod, name); err != nil || status == nil || status.State.Running == nil || podfacts.Ended(pod) {
		return false, err
	}
	if k.unfit != nil {
		if missing := k.unfit(specOf(pod, name)); missing != "" {
			return false, r.failf("the fault never fired: container %s of Pod/%s has no %s", name, pod.Name, missing)
		}
	}
	k.fault.Container = name
	if err := r.Cluster.Inject(ctx, pod, name, k.cause); !errors.Is(err, kubeletfake.ErrNotRunning) {
		return err == nil, err
	}
	return false, nil // its status is behind: wait for the next start
}

// container picks the container to strike: the one named, else the only one of
// the pod's own that has not ended. It returns "" if there is none for now.
func (k *strike) container(pod *corev1.Pod) (string, error) {
	var all, candidates []string
	for i, c := range podfacts.Specs(pod) {
		all = append(all, c.Name)
		status := statusOf(pod, c.Name)
		if k.wholePod && k.at.Name == "" && status != nil && status.State.Running != nil {
			return c.Name, nil
		}
		ended := status != nil && status.State.Terminated != nil && restart.Policy(&pod.Spec, &c) != corev1.RestartPolicyAlways &&
			restart.Action(&c, status.State.Terminated.ExitCode) == ""
		if i < len(pod.Spec.Containers) && !ended && !k.wholePod {
			candidates = append(candidates, c.Name)
		}
	}
	switch {
	case k.at.Name != "" && !slices.Contains(all, k.at.Name):
		return "", fmt.Errorf("in Pod/%s: %s", pod.Name, suggest.Unknown("container", k.at.Name, all))
	case k.at.Name != "" || len(candidates) == 0:
		return k.at.Name, nil
	case len(candidates) > 1:
		return "", fmt.Errorf("the container of Pod/%s could be any of %s: say which", pod.Name, strings.Join(candidates, ", "))
	}
	return candidates[0], nil
}

// hasShown reports whether the strike's first effect is in a pod's status.
func (k *strike) hasShown(before, now *corev1.Pod) bool {
	was, is := statusOf(before, k.fault.Container), statusOf(now, k.fault.Container)
	if is == nil || is.State.Running == nil || is.ContainerID != was.ContainerID {
		return true
	}
	return k.shows != nil && k.shows(before, now, k.fault.Container)
}

// awaitPods reads the trace until one of the pods shows an effect, ends or goes.
// Some effects never show, as when the pod's end hides them; the cause has fired all the same.
func (r *Run) awaitPods(ctx context.Context, pods []*corev1.Pod, shows func(before, now *corev1.Pod) bool) error {
	_, err := r.Reader.Await(ctx, r.EffectPatience, func(*trace.Entry) (bool, error) {
		return len(pods) == 0 || slices.ContainsFunc(pods, func(before *corev1.Pod) bool {
			now, exists := r.Scope.World.Last(before.UID)
			return !exists || podfacts.Ended(now.Pod()) || shows(before, now.Pod())
		}), nil
	})
	return err
}

func specOf(pod *corev1.Pod, name string) *corev1.Container {
	all := podfacts.Specs(pod)
	return &all[slices.IndexFunc(all, func(c corev1.Container) bool { return c.Name == name })]
}

func statusOf(pod *corev1.Pod, name string) *corev1.ContainerStatus {
	for _, status := range append(podfacts.Containers(pod), pod.Status.EphemeralContainerStatuses...) {
		if status.Name == name {
			return &status
		}
	}
	return nil
}
