// Package workspace is a reference controller for workspaces that are one pod, once. The user's
// files live on the node, so a node daemon must back them up before the pod is let go.
//
// A pass observes the cluster, derives the status and the next actions from what it saw with pure
// functions, writes the status, and only then acts.
//
// # Running it
//
// Call [AddToScheme] on the manager's scheme, and add a [Reconciler] to the manager:
//
//	reconciler := &workspace.Reconciler{Config: workspace.DefaultConfig()}
//	err := reconciler.SetupWithManager(mgr)
//
// [Config] holds its settings, and [Manifests] the CRD and the role that it needs.
// Package workspacetest has its target and invariants for podsim.
//
// # The API
//
// A user creates a [Workspace] with a [Spec], and stops it by deleting it or by setting the condition
// [StoppedByRequest]. Its [Status] has a [Phase] and conditions, which [Workspace.Is] and
// [Workspace.Condition] read. The node daemon sets [ContentReady] and [BackupComplete].
//
// +groupName=podsim.test
// +versionName=v1
package workspace

import "embed"

// Manifests holds the generated CRD under config/crd and the controller's role under config/rbac.
//
//go:embed config
var Manifests embed.FS
