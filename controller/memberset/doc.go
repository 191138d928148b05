// Package memberset is a reference controller for the members of a clustered
// database. Each member keeps its identity while its pods come and go.
//
// One pass inspects all of a set's pods. A pure function derives every member's
// status from what was seen, the status is written, and only then is anything
// done to a pod. So no pod is let go before its termination is on record.
//
// # Running it
//
// Call [AddToScheme] on the manager's scheme, and add a [Reconciler] to the manager:
//
//	reconciler := &memberset.Reconciler{Config: memberset.DefaultConfig()}
//	err := reconciler.SetupWithManager(mgr)
//
// [Config] holds its settings, and [Manifests] the CRD and the role that it needs.
// It asks a [Database] how the members are, by default [HTTPDatabase].
// Package membersettest has its target and invariants for podsim.
//
// # The API
//
// A user creates a [MemberSet], whose [Spec] has a [Group] for each sort of member. Its [Status] lists
// each [Member] with its [Phase], its [Conditions] and each recent [Termination]. [PodName] names a
// member's pod. An annotation that begins with [RotateAnnotationPrefix] gives a member a new pod.
//
// +groupName=podsim.test
// +versionName=v1
package memberset

import "embed"

// Manifests holds the generated CRD under config/crd and the controller's role under config/rbac.
//
//go:embed config
var Manifests embed.FS
