// Package story retells a trace for people: what each entry meant, and what each write changed.
package story
