// Package cause tells findings apart. Two have one cause if they show the same symptom, and the faults that one needs
// are among those of the other.
package cause
