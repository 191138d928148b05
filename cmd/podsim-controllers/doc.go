// Command podsim-controllers runs podsim's reference controllers in a cluster,
// and prints the manifests that deploy it there.
package main
