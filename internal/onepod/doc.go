// Package onepod is the smallest controller that reads a pod, for the harness's own
// tests. A Task runs one pod, and is Pending, then Running, then Done.
package onepod
