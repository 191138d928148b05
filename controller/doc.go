// Package controller holds the reference controllers, one in each subpackage. They are real,
// deployable controllers, and the harness's worked examples: beside each stands a package, named
// like workspacetest, with its target, invariants and stand-ins.
package controller
