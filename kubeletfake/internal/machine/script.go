package machine

import (
	"time"

	corev1 "k8s.io/api/core/v1"
)

// Script answers for everything outside the kubelet: images, registries and processes.
type Script interface {
	// Rejection is the reason for which the pod is refused, if it is.
	Rejection() string
	// Image describes the image that the container has now.
	Image(pod *corev1.Pod, container string) Image
	// Process describes a start of the container. Both counts leave this start out: starts is of
	// all earlier ones, startsOfImage of those with the present image.
	Process(pod *corev1.Pod, container string, starts, startsOfImage int) Process
}

// PullFailure is a way for a registry to fail a pull.
type PullFailure int

// The ways in which a pull goes.
const (
	PullWorks PullFailure = iota
	PullNotFound
	PullUnauthorized
	PullRefused
	PullUnavailable
)

// Image is an image, and how pulling it goes.
type Image struct {
	// Absent means that it is not on the node until it has been pulled.
	Absent  bool
	Failure PullFailure
	// Failures is how many pulls fail. Zero means all of them.
	Failures   int
	PullTakes  time.Duration
	RunsAsRoot bool
}

// Ending is how a process ends by itself, some time after a start or a signal.
type Ending struct {
	After   time.Duration
	Code    int32
	Message string
}

// Hook is how a lifecycle hook goes.
type Hook struct {
	Takes  time.Duration
	Code   int32
	Output string
}

// Process is what one start of a container does.
type Process struct {
	StartError string
	// End is nil if it keeps running, and OnTerm if it ignores SIGTERM.
	End, OnTerm *Ending
	// OOMAfter is when the kernel kills the process, or one of its children.
	OOMAfter *time.Duration
	// WaitForAnnotation and WaitForContainer hold End and OOMAfter back.
	WaitForAnnotation, WaitForContainer string
	Message, Logs                       string
	ReadyAfter, StartedAfter            time.Duration
	UnhealthyAfter                      *time.Duration
	// PreStop and PostStart are nil where the pod's spec alone decides.
	PreStop, PostStart *Hook
}
