// Package devworkspace is a reference controller for a restartable workspace.
// It owns a Deployment rather than a pod, and rebuilds its status on every pass.
//
// A pass has three parts: it works towards the spec and reports what it found,
// a pure function turns that report into the next status, and the status is
// written. What a phase implies, such as scaling down a failing workspace, is
// only done by a pass that finds the phase already stored.
//
// +groupName=podsim.test
// +versionName=v1
package devworkspace

import "embed"

// Manifests holds the generated CRD under config/crd and the controller's role under config/rbac.
//
//go:embed config
var Manifests embed.FS
