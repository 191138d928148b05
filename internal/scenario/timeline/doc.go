// Package timeline puts a trace into words: what each entry meant, and what each write changed.
package timeline
