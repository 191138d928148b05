// Package errand is the smallest controller that reads a pod, for the harness's own
// tests. An Errand runs one pod, and is Pending, then Running, then Done.
package errand
