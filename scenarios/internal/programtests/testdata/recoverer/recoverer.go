// Package recoverer stands for controller-runtime in a program with no logger.
package recoverer

// Call hides a panic of f.
func Call(f func()) {
	defer func() { _ = recover() }()
	f()
}
