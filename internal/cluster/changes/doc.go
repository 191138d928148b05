// Package changes turns a live API server into one sequence of changes: every kind, in the order in which they were
// stored, each with its author.
//
// A server offers one watch for each kind, and the watches race. But all kinds share etcd's counter, so a change
// whose resourceVersion follows the last one is next, and any other waits a moment for those before it.
package changes
