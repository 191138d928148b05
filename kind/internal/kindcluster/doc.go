// Package kindcluster creates or adopts a kind cluster, and brings scripts and causes about on its nodes.
package kindcluster
