// Package memberset is a reference controller for the members of a clustered
// database. Each member keeps its identity while its pods come and go.
//
// One pass inspects all of a set's pods. A pure function derives every member's
// status from what was seen, the status is written, and only then is anything
// done to a pod. So no pod is let go before its termination is on record.
//
// +groupName=podsim.test
// +versionName=v1
package memberset

import "embed"

// Manifests holds the generated CRD under config/crd and the controller's role under config/rbac.
//
//go:embed config
var Manifests embed.FS
