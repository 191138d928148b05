// Package bench holds the benchmarks behind docs/figures.md. Each reports a ratio
// of two things measured in the same run. make bench runs them.
package bench
