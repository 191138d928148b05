package upstream

// KindClusterLabel is the Docker label in which kind gives each node its cluster's name. kind does not export it.
const KindClusterLabel = "io.x-k8s.kind.cluster"
