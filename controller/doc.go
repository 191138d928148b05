// Package controller holds the reference controllers, one in each subpackage. They are real,
// deployable controllers, and the harness's worked examples: beside each stands a package, named
// like workspacetest, with its target, invariants and stand-ins.
//
//   - [github.com/podsim/podsim/controller/workspace] runs one pod once, and has its files backed up.
//   - [github.com/podsim/podsim/controller/taskrun] runs steps in order in one pod.
//   - [github.com/podsim/podsim/controller/devworkspace] starts and stops a Deployment.
//   - [github.com/podsim/podsim/controller/memberset] keeps the members of a database, whose pods come and go.
//
// Each has the same entry points: AddToScheme, DefaultConfig, a Reconciler with SetupWithManager, and Manifests.
package controller
