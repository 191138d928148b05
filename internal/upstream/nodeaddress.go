package upstream

// NoNodeAddress begins kube-apiserver's error when it finds no address at which to call a pod's kubelet. That is its last
// step before the call: the request has been authorized and admitted, and its pod, container and node exist.
const NoNodeAddress = "no preferred addresses found"
