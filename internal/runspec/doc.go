// Package runspec holds what a run is given: the cluster's shape, the controller, and the faults that can be set
// against it. It has no behaviour, so that scenarios and backends can both import it.
package runspec
