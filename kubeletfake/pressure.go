package kubeletfake

import (
	"context"
	"errors"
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

// Pressure makes a node short of something. It evicts its pods one by one, and refuses new ones, until Relieve.
func (k *Kubelet) Pressure(context.Context, string, Pressure) error { return errors.ErrUnsupported }

// Relieve ends a node's shortage of a resource, or with "" of all.
func (k *Kubelet) Relieve(context.Context, string, Resource) error { return errors.ErrUnsupported }
