// Package release names the releases of Kubernetes that podsim's fakes can follow, and says how they differ.
package release
