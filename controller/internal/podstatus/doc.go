// Package podstatus answers the questions that every reference controller asks of a pod.
// All of its functions are pure.
package podstatus
