// Package duequeue keeps the times at which keys are due for work, in an order
// that depends only on the order of calls.
package duequeue
