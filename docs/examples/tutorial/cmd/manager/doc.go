// Manager runs the operator against the cluster that KUBECONFIG names.
package main
