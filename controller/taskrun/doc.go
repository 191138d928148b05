// Package taskrun is a reference controller that runs steps in order, once, in one pod.
//
// All of the pod's containers start together. Each step waits for the one before it, and the first
// for an annotation that the controller sets after it has recorded the pod's UID, so that no crash
// can make steps run twice.
//
// # Running it
//
// Call [AddToScheme] on the manager's scheme, and add a [Reconciler] to the manager:
//
//	reconciler := &taskrun.Reconciler{Config: taskrun.DefaultConfig()}
//	err := reconciler.SetupWithManager(mgr)
//
// [Config] holds its settings, and [Manifests] the CRD and the role that it needs.
// Package taskruntest has its target and invariants for podsim.
//
// # The API
//
// A user creates a [TaskRun], whose [Spec] lists each [Step] and [Sidecar]. Its [Status] has a
// [StepState] for each step, and the one condition [Succeeded]. [TaskRun.Verdict] returns that, with a
// reason such as [ReasonFailed], and [TaskRun.Done] reports whether it is final.
//
// +groupName=podsim.test
// +versionName=v1
package taskrun

import "embed"

// Manifests holds the generated CRD under config/crd and the controller's role under config/rbac.
//
//go:embed config
var Manifests embed.FS
