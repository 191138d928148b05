package upstream

// KindKubeletCommand is how the systemd unit in kind's node image starts the kubelet. A unit can add a flag only by saying it again.
const KindKubeletCommand = "/usr/bin/kubelet $KUBELET_KUBECONFIG_ARGS $KUBELET_CONFIG_ARGS $KUBELET_KUBEADM_ARGS $KUBELET_EXTRA_ARGS"

// KubeletRootMeasuredBeside returns a --root-dir that keeps a kubelet's files in /var/lib/kubelet, and has it measure the disk
// of the folder named kubelet beside the target of link, which must be in /var/lib.
//
// A kubelet cleans the path for its files, and hands it to cAdvisor as it is, for the kernel to resolve. Only a real
// kubelet can show that, so the test is the end-to-end spec disk-pressure.
func KubeletRootMeasuredBeside(link string) string { return link + "/../kubelet" }
