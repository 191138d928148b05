package devworkspace

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// pass is one look at one workspace.
type pass struct {
	cfg    Config
	client client.Client
	live   client.Reader
	http   *http.Client
	// workloads reads the Deployment and its pods: from the cache, or live to confirm a change of phase.
	workloads client.Reader

	ws    *DevWorkspace
	now   time.Time
	found report
}

// carryOut does the task, and derives the status that follows.
func (p *pass) carryOut(ctx context.Context, todo task) Status {
	p.found = report{}
	switch todo {
	case taskRun:
		p.found.err = p.provision(ctx)
	case taskBegin:
		p.found.done(Started, "The workspace is started")
	case taskHold:
		p.found.done(Started, "The workspace is started")
		p.found.alarm.Set(debugUntil(p.ws, p.cfg))
	case taskDrain:
		p.found.err = p.drain(ctx)
		fallthrough
	case taskStop, taskTerminate:
		p.found.waiting(Started, "NotStarted", "The workspace is not started")
	}
	if p.found.err != nil {
		p.found.observe(Error, corev1.ConditionTrue, "RequestFailed", "Error "+p.found.err.Error())
	}
	return nextStatus(p.ws, todo, p.found, p.cfg, p.now)
}

// get reads the workspace's child of the given kind, and reports whether there is one.
func (p *pass) get(ctx context.Context, from client.Reader, child client.Object) (bool, error) {
	err := from.Get(ctx, client.ObjectKey{Namespace: p.ws.Namespace, Name: ChildName(p.ws.Name)}, child)
	if err != nil && !apierrors.IsNotFound(err) {
		return false, inconclusive{err}
	}
	return err == nil, nil
}

// owns also accepts an orphan with the workspace's label, such as storage that was kept on purpose.
func (p *pass) owns(child client.Object) bool {
	if owner := metav1.GetControllerOfNoCopy(child); owner != nil {
		return owner.UID == p.ws.UID
	}
	return child.GetLabels()[Label] == ChildName(p.ws.Name)
}

// ensure returns the child that want describes, and creates it if a live read confirms that it is missing.
func ensure[T any, P interface {
	*T
	client.Object
}](ctx context.Context, p *pass, from client.Reader, want P) (P, error) {
	usable := func(child P) bool { return p.owns(child) && child.GetDeletionTimestamp() == nil }
	child := P(new(T))
	found, err := p.get(ctx, from, child)
	if err == nil && from != p.live && (!found || !usable(child)) {
		child = new(T)
		found, err = p.get(ctx, p.live, child)
	}
	switch {
	case err != nil:
		return nil, err
	case !found:
		return want, p.client.Create(ctx, want)
	case !usable(child):
		return nil, fmt.Errorf("%s is being deleted, or belongs to something else", child.GetName())
	}
	return child, nil
}

func (p *pass) pods(ctx context.Context) ([]corev1.Pod, error) {
	var list corev1.PodList
	if err := p.workloads.List(ctx, &list, client.InNamespace(p.ws.Namespace), client.MatchingLabels(childLabels(p.ws))); err != nil {
		return nil, inconclusive{err}
	}
	slices.SortFunc(list.Items, func(a, b corev1.Pod) int { return cmp.Compare(a.Name, b.Name) })
	return list.Items, nil
}

// events come from the cache even on a confirming pass: what one of them says has happened for good.
func (p *pass) events(ctx context.Context, pod *corev1.Pod) ([]corev1.Event, error) {
	var list corev1.EventList
	if err := p.client.List(ctx, &list, client.InNamespace(pod.Namespace), client.MatchingFields{eventsByPod: pod.Name}); err != nil {
		return nil, inconclusive{err}
	}
	slices.SortFunc(list.Items, func(a, b corev1.Event) int { return cmp.Compare(a.Name, b.Name) })
	return list.Items, nil
}
