package podsimtest_test

import (
	"context"
	"fmt"
	"maps"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/podsim/podsim/scenarios/podsimtest"
)

// This file has a controller that gives each ConfigMap a disk in a cloud, and a fake of that cloud.

type account struct {
	Created int               `json:"created"`
	Disks   map[string]string `json:"disks"` // the owner of each, by its id
}

var cloud = podsimtest.Outside[account]{Name: "cloud"}

type fakeCloud struct {
	env     podsimtest.Env
	latency time.Duration
}

func (f fakeCloud) CreateDisk(owner string) (id string, err error) {
	err = cloud.Update(f.env, func(a *account) error {
		if a.Disks == nil {
			a.Disks = map[string]string{}
		}
		a.Created++
		id = fmt.Sprint("disk-", a.Created)
		a.Disks[id] = owner
		return nil
	})
	time.Sleep(f.latency) // the disk exists, and the caller does not know yet
	return id, err
}

func (f fakeCloud) FindDisk(owner string) (string, error) {
	a, err := cloud.Get(f.env)
	for id := range a.Disks {
		if a.Disks[id] == owner {
			return id, nil
		}
	}
	return "", err
}

func (f fakeCloud) DeleteDisks(owner string) error {
	return cloud.Update(f.env, func(a *account) error {
		maps.DeleteFunc(a.Disks, func(_, diskOwner string) bool { return diskOwner == owner })
		return nil
	})
}

func oneDisk(s *podsimtest.State) error {
	disks := 0
	for _, owner := range cloud.At(s).Disks {
		if owner == string(s.Object.Meta().UID) {
			disks++
		}
	}
	if disks > 1 {
		return fmt.Errorf("it has %d disks", disks)
	}
	return nil
}

const diskFinalizer = "podsim.test/disk"

type diskReconciler struct {
	client.Client
	cloud fakeCloud
	// created remembers disks until they are on record, which is enough for anything but a crash.
	created map[string]string
	// fixed makes it ask the cloud instead.
	fixed bool
}

func (r *diskReconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	var claim corev1.ConfigMap
	err := r.Get(ctx, request.NamespacedName, &claim)
	if err == nil {
		err = r.reconcile(ctx, &claim)
	}
	return reconcile.Result{}, client.IgnoreNotFound(err)
}

func (r *diskReconciler) reconcile(ctx context.Context, claim *corev1.ConfigMap) (err error) {
	owner := string(claim.UID)
	if claim.DeletionTimestamp != nil {
		if err := r.cloud.DeleteDisks(owner); err != nil || !controllerutil.RemoveFinalizer(claim, diskFinalizer) {
			return err
		}
		return r.Update(ctx, claim)
	}
	if controllerutil.AddFinalizer(claim, diskFinalizer) {
		if err := r.Update(ctx, claim); err != nil {
			return err
		}
	}
	if claim.Data["disk"] != "" {
		return nil
	}
	id := r.created[owner]
	if r.fixed {
		id, err = r.cloud.FindDisk(owner)
	}
	if id == "" && err == nil {
		id, err = r.cloud.CreateDisk(owner)
	}
	if err != nil {
		return err
	}
	r.created[owner], claim.Data = id, map[string]string{"disk": id}
	return r.Update(ctx, claim)
}

var claimSample = podsimtest.Fields{"apiVersion": "v1", "kind": "ConfigMap", "metadata": map[string]any{"name": "claim"}}

func diskSuite(fixed bool, latency time.Duration) podsimtest.Suite {
	return podsimtest.Suite{Target: &podsimtest.Target{
		Sample: claimSample,
		Controller: podsimtest.Controller{Manager: func(mgr manager.Manager, env podsimtest.Env) error {
			r := &diskReconciler{Client: mgr.GetClient(), cloud: fakeCloud{env, latency}, created: map[string]string{}, fixed: fixed}
			return builder.ControllerManagedBy(mgr).For(&corev1.ConfigMap{}).Complete(r)
		}},
		Rules: podsimtest.Rules{Invariants: []podsimtest.Invariant{
			{Name: "one-disk", Always: oneDisk},
			{Name: "gets-a-disk", Eventually: podsimtest.MustCEL("has(object.data)"), Within: time.Minute},
			{Name: "finalizer-comes-first", Always: finalizerComesFirst},
		}},
	}}
}

// finalizerComesFirst holds only if the trace keeps the order between API writes and changes to the cloud.
func finalizerComesFirst(s *podsimtest.State) error {
	claim := podsimtest.As[corev1.ConfigMap](s.Object)
	for id, owner := range cloud.At(s).Disks {
		if owner == string(claim.UID) && !controllerutil.ContainsFinalizer(claim, diskFinalizer) {
			return fmt.Errorf("it has %s, and no finalizer", id)
		}
	}
	return nil
}
