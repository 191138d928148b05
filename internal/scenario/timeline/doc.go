// Package timeline retells a trace for people: what each entry meant, and what each write changed.
package timeline
