// Package supervisor starts and stops the controller under test, and reports one that exits by itself.
//
// An instance is the controller from one start to the next stop. Each has its own context, transport and log.
package supervisor
