// Package devworkspace is a reference controller for a restartable workspace.
// It owns a Deployment rather than a pod, and rebuilds its status on every pass.
//
// A pass has three parts: it works towards the spec and reports what it found,
// a pure function turns that report into the next status, and the status is
// written. What a phase implies, such as scaling down a failing workspace, is
// only done by a pass that finds the phase already stored.
//
// # Running it
//
// Call [AddToScheme] on the manager's scheme, and add a [Reconciler] to the manager:
//
//	reconciler := &devworkspace.Reconciler{Config: devworkspace.DefaultConfig()}
//	err := reconciler.SetupWithManager(mgr)
//
// [Config] holds its settings, and [Manifests] the CRD and the role that it needs.
// Package devworkspacetest has its target and invariants for podsim.
//
// # The API
//
// A user creates a [DevWorkspace], whose [Spec] lists each [Container] and [Endpoint], and starts and
// stops it with Spec.Started. Its [Status] has a [Phase], and a [Condition] for each part of a start.
// [ChildName] names the objects that it owns. [DebugAnnotation] keeps a failing pod for a while.
//
// +groupName=podsim.test
// +versionName=v1
package devworkspace

import "embed"

// Manifests holds the generated CRD under config/crd and the controller's role under config/rbac.
//
//go:embed config
var Manifests embed.FS
