// Podsim runs scripted and generated faults against Kubernetes controllers.
// See "podsim help".
package main
