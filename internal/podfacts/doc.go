// Package podfacts reads a pod's status for scenarios, kind and the command.
//
// The reference controllers do not use it, so that a misreading cannot be shared by a
// controller and the harness that tests it.
package podfacts
