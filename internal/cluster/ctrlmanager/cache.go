package ctrlmanager

import (
	"cmp"
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsim/podsim/internal/cluster/ordering"
)

// shuffledCache lists in an order that the seed decides. A real cache lists in
// map order, which would not replay; sorting would hide bugs that depend on it.
type shuffledCache struct {
	cache.Cache
	seed uint64
}

func (c shuffledCache) List(ctx context.Context, list client.ObjectList, opts ...client.ListOption) error {
	if err := c.Cache.List(ctx, list, opts...); err != nil || meta.LenList(list) < 2 {
		return err
	}
	items, err := meta.ExtractList(list)
	if err != nil {
		return err
	}
	rank := func(o runtime.Object) uint64 {
		return ordering.Hash(c.seed, client.ObjectKeyFromObject(o.(client.Object)).String())
	}
	slices.SortFunc(items, func(a, b runtime.Object) int { return cmp.Compare(rank(a), rank(b)) })
	return meta.SetList(list, items)
}

// stoppableCache stops waiting to sync when the manager is stopped. A manager that is told to stop
// while it waits spins until the cache says yes, and that would be blamed on the controller.
// No reconcile starts early for it: each source also waits for its own handler to sync.
type stoppableCache struct {
	cache.Cache
	alive context.Context
}

func (c stoppableCache) WaitForCacheSync(ctx context.Context) bool {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(c.alive, cancel)()
	return c.Cache.WaitForCacheSync(ctx) || c.alive.Err() != nil
}
