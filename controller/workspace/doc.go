// Package workspace is a reference controller for workspaces that are one pod, once. The user's
// files live on the node, so a node daemon must back them up before the pod is let go.
//
// A pass observes the cluster, derives the status and the next actions from what it saw with pure
// functions, writes the status, and only then acts.
//
// +groupName=podsim.test
// +versionName=v1
package workspace

import "embed"

// Manifests holds the generated CRD under config/crd and the controller's role under config/rbac.
//
//go:embed config
var Manifests embed.FS
