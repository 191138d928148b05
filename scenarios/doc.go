// Package scenarios runs scripted faults against a controller.
//
// A [Target] is what is under test and what must hold of it. A [Scenario] is a
// list of causes and expectations, written in YAML or in Go. [Run] plays one on a
// backend and returns a [Result].
package scenarios
