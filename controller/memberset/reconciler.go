package memberset

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/podsim/podsim/controller/internal/kube"
)

// followUp is how soon a pass recurs after it changed something, or failed to.
const followUp = time.Second

// Reconciler runs MemberSets. Set Config, then call SetupWithManager.
type Reconciler struct {
	Config Config
	// Database gives the database's own view of its members. Default: HTTPDatabase.
	Database Database

	client   client.Client
	live     client.Reader
	recorder events.EventRecorder
}

// Reconcile makes one pass over all of a set's pods.
func (r *Reconciler) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	now := time.Now()
	defer func() { passDuration.Observe(time.Since(now).Seconds()) }()
	set, err := kube.Find[MemberSet](ctx, r.client, req.NamespacedName)
	if err != nil {
		return reconcile.Result{}, err
	}
	pods, err := r.cachedPods(ctx, req.NamespacedName)
	if err != nil {
		return reconcile.Result{}, err
	}
	if set == nil || set.DeletionTimestamp != nil {
		return r.releaseAll(ctx, req.NamespacedName, pods)
	}

	seen, unseen := r.observe(ctx, set, pods, now)
	d := derive(set, seen, r.Config, now)
	strays := slices.DeleteFunc(pods, func(pod *corev1.Pod) bool {
		return slices.ContainsFunc(set.Status.Members, func(m Member) bool { return m.owns(set, pod) })
	})
	podWrites := append(d.podWrites(), strayWrites(set, strays)...)
	changed := !set.Status.equal(&d.status)
	if changed {
		err = r.save(ctx, set, d)
	} else if len(podWrites) > 0 {
		err = r.confirm(ctx, set)
	}
	if err == nil {
		err = r.do(ctx, podWrites)
	}
	if err := errors.Join(unseen, err); err != nil && !errors.Is(err, errBehind) {
		return reconcile.Result{}, err
	}
	if changed || len(podWrites) > 0 {
		d.alarm.Set(now.Add(followUp))
	}
	d.alarm.Set(now.Add(r.Config.Interval.Duration))
	return d.alarm.Result(time.Now()), nil
}

// errBehind is no fault: the next pass will find the cache further on.
var errBehind = errors.New("the cached set is out of date")

// save writes the status, and only then counts and announces what is new in it.
func (r *Reconciler) save(ctx context.Context, set *MemberSet, d *derivation) error {
	set.Status = d.status
	if err := r.client.Status().Update(ctx, set); apierrors.IsConflict(err) || apierrors.IsNotFound(err) {
		return errBehind
	} else if err != nil {
		return fmt.Errorf("writing the status: %w", err)
	}
	for _, t := range d.restarts {
		countRestart(t)
	}
	for _, n := range d.notices {
		kube.Event(r.recorder, set, n.kind, n.reason, n.message)
	}
	return nil
}

// confirm stands in for the status write, which would have been refused if the set were out of date.
func (r *Reconciler) confirm(ctx context.Context, set *MemberSet) error {
	current, err := kube.Find[MemberSet](ctx, r.live, client.ObjectKeyFromObject(set))
	if err == nil && (current == nil || current.ResourceVersion != set.ResourceVersion) {
		return errBehind
	}
	return err
}

// releaseAll lets the garbage collector have the pods of a set that is gone or going.
func (r *Reconciler) releaseAll(ctx context.Context, key client.ObjectKey, pods []*corev1.Pod) (reconcile.Result, error) {
	podWrites := strayWrites(nil, pods)
	if len(podWrites) == 0 {
		return reconcile.Result{}, nil
	}
	set, err := kube.Find[MemberSet](ctx, r.live, key)
	if err == nil && (set == nil || set.DeletionTimestamp != nil) {
		err = r.do(ctx, podWrites)
	}
	if err != nil {
		return reconcile.Result{}, err
	}
	return reconcile.Result{RequeueAfter: r.Config.Interval.Duration}, nil
}

// do tries every write, whatever became of those before it.
func (r *Reconciler) do(ctx context.Context, podWrites []podWrite) error {
	var errs []error
	for _, c := range podWrites {
		var err error
		switch {
		case c.create:
			err = r.client.Create(ctx, c.pod)
		case c.remove:
			err = kube.Delete(ctx, r.client, c.pod, &client.DeleteOptions{GracePeriodSeconds: c.grace})
		default:
			patch := client.MergeFromWithOptions(c.pod, client.MergeFromWithOptimisticLock{})
			err = client.IgnoreNotFound(r.client.Patch(ctx, c.become, patch))
		}
		if apierrors.IsConflict(err) {
			log.FromContext(ctx).V(1).Info("The pod changed since it was read", "pod", c.pod.Name)
		} else if err != nil {
			errs = append(errs, fmt.Errorf("pod %s: %w", c.pod.Name, err))
		}
	}
	return errors.Join(errs...)
}
