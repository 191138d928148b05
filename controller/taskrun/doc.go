// Package taskrun is a reference controller that runs steps in order, once, in one pod.
//
// All of the pod's containers start together. Each step waits for the one before it, and the first
// for an annotation that the controller sets after it has recorded the pod's UID, so that no crash
// can make steps run twice.
//
// +groupName=podsim.test
// +versionName=v1
package taskrun

import "embed"

// Manifests holds the generated CRD under config/crd and the controller's role under config/rbac.
//
//go:embed config
var Manifests embed.FS
