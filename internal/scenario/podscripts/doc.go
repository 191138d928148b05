// Package podscripts defines, once each, the faults that a scenario's "pods" entries can script.
//
// It is to those entries what package verbs is to steps: validation, exploration and soak all read its table.
package podscripts
