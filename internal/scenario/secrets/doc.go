// Package secrets keeps the values of Secrets out of steps' text, comparisons, errors and logs.
package secrets
