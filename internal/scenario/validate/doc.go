// Package validate finds the mistakes in the parts of a scenario or a target, before anything runs.
package validate
