// Package faults carries the controller's requests, and applies API and watch faults to them.
//
// An [Injector] holds what is armed in one run. Each start of the controller gets a [Transport] of its own from it.
package faults
