package kubeletfake

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/podsim/podsim/kubeletfake/internal/machine"
)

// Resource is something that a node can run short of.
type Resource string

// What a node can run short of.
const (
	Memory Resource = "memory"
	Disk   Resource = "disk"
	PID    Resource = "pid"
)

// Values lists the valid values.
func (Resource) Values() []string { return []string{string(Memory), string(Disk), string(PID)} }

// Pressure is a shortage on a node, past the kubelet's hard threshold for evictions.
type Pressure struct {
	// Resource defaults to Memory.
	Resource Resource `json:"resource,omitempty"`
	// Outcome settles the race in each eviction. By default a pod ends as its processes take SIGTERM.
	Outcome EvictOutcome `json:"outcome,omitempty"`
	// Threshold and Available are the quantities that an evicted pod's message gives.
	Threshold string `json:"threshold,omitempty"`
	Available string `json:"available,omitempty"`
}

// usualShortages have the default thresholds of a node of the default size. That of processes has no default.
var usualShortages = map[Resource]machine.Shortage{
	Memory: {Condition: corev1.NodeMemoryPressure, Resource: corev1.ResourceMemory, Threshold: "100Mi", Available: "95300Ki"},
	Disk:   {Condition: corev1.NodeDiskPressure, Resource: corev1.ResourceEphemeralStorage, Threshold: "10Gi", Available: "10301236Ki"},
	PID:    {Condition: corev1.NodePIDPressure, Resource: "pids", Threshold: "1k", Available: "950"},
}

const (
	// evictionPeriod is how often a kubelet looks at its node's resources. After an eviction it looks
	// again as soon as it finds the pod stopped, which it asks every pollPeriod.
	evictionPeriod = 10 * time.Second
	pollPeriod     = time.Second
)

// evictions is a node's eviction manager.
type evictions struct {
	task
	// shortages are what the node is short of, which a kubelet that is down has not noticed yet.
	shortages map[Resource]machine.Shortage
	// victim is the pod that is being evicted.
	victim *machine.Pod
}

// Pressure makes a node short of something. Its kubelet says so, evicts its pods one by one, and refuses new ones, until Relieve.
func (k *Kubelet) Pressure(_ context.Context, name string, p Pressure) error {
	resource := cmp.Or(p.Resource, Memory)
	s, known := usualShortages[resource]
	if !known {
		return unknownResource(resource)
	}
	var err error
	if s.Outcome, err = p.Outcome.forMachine(); err != nil {
		return err
	}
	s.Threshold, s.Available = cmp.Or(p.Threshold, s.Threshold), cmp.Or(p.Available, s.Available)
	return k.changeNode(name, func(n *node) error {
		n.evictions.shortages[resource] = s
		return nil
	})
}

// Relieve ends a node's shortage of a resource, or with "" of all.
func (k *Kubelet) Relieve(_ context.Context, name string, resource Resource) error {
	if _, known := usualShortages[resource]; !known && resource != "" {
		return unknownResource(resource)
	}
	return k.changeNode(name, func(n *node) error {
		if delete(n.evictions.shortages, resource); resource == "" {
			clear(n.evictions.shortages)
		}
		return nil
	})
}

func unknownResource(r Resource) error {
	return fmt.Errorf("unknown resource %q: want one of %v", r, r.Values())
}

// inOrder puts memory first, as a kubelet does.
func (e *evictions) inOrder() (all []machine.Shortage) {
	for _, resource := range []Resource{Memory, Disk, PID} {
		if s, short := e.shortages[resource]; short {
			all = append(all, s)
		}
	}
	return all
}

// scheduleEvictions leaves out the looks that would find nothing to do.
func (k *Kubelet) scheduleEvictions(n *node) {
	e, now := &n.evictions, time.Now()
	var at time.Time
	switch short := e.inOrder(); {
	case n.down || n.runtimeDown:
		e.victim = nil
	case !slices.Equal(short, n.shared.Shortages):
		at = now
	case e.queued:
		return
	case e.victim != nil:
		at = now.Add(k.scaled(pollPeriod))
	case len(short) > 0 && slices.ContainsFunc(n.machines(), (*machine.Pod).Evictable):
		period := k.scaled(evictionPeriod)
		at = now.Add(period - now.Sub(n.startedAt)%period)
	}
	k.schedule(&k.work, &e.task, at)
}

func (k *Kubelet) evict(n *node) {
	e := &n.evictions
	defer k.scheduleEvictions(n)
	if short := e.inOrder(); !slices.Equal(short, n.shared.Shortages) {
		n.shared.Shortages, n.pending.status = short, true
		k.scheduleReport(n)
	}
	if e.victim != nil && e.victim.Active() {
		return
	}
	if e.victim = nil; len(n.shared.Shortages) > 0 {
		e.victim = machine.EvictOne(time.Now(), n.machines(), n.shared.Shortages[0])
		for p := range n.pods {
			if p.machine == e.victim {
				k.schedulePod(p)
			}
		}
	}
}
