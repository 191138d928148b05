package upstream

import (
	"encoding/json"
	"fmt"
	"time"
)

// RuncRoot is where containerd has runc keep the state of Kubernetes' containers.
const RuncRoot = "/run/containerd/runc/k8s.io"

// What containerd's CRI plugin puts on a container. A sandbox has no container name.
const (
	criPodNamespace  = "io.kubernetes.cri.sandbox-namespace"
	criPodName       = "io.kubernetes.cri.sandbox-name"
	criContainerName = "io.kubernetes.cri.container-name"
)

// RunningContainer returns the ID of a pod's container in the output of "runc list --format=json", or "" if it is not running.
// A pod that was deleted by force may still run beside a new one of the same name, so the newest wins.
func RunningContainer(listing, namespace, pod, container string) (id string, err error) {
	var all []struct {
		ID, Status  string
		Created     time.Time
		Annotations map[string]string
	}
	if err := json.Unmarshal([]byte(listing), &all); err != nil {
		return "", fmt.Errorf("reading runc's list of containers: %w", err)
	}
	var newest time.Time
	annotated := false
	for _, c := range all {
		a := c.Annotations
		annotated = annotated || a[criPodName] != "" && a[criPodNamespace] != ""
		matches := a[criPodNamespace] == namespace && a[criPodName] == pod && a[criContainerName] == container
		if matches && c.Status == "running" && c.Created.After(newest) {
			id, newest = c.ID, c.Created
		}
	}
	if len(all) > 0 && !annotated {
		return "", fmt.Errorf("podsim does not know this containerd: no container has the annotation %s", criPodName)
	}
	return id, nil
}

// ContainerStatusFile is where containerd keeps what it will tell the kubelet of a container.
func ContainerStatusFile(id string) string {
	return "/var/lib/containerd/io.containerd.grpc.v1.cri/containers/" + id + "/status"
}

// AwaitOOMScript is a shell script that waits until the [ContainerStatusFile] in $1 tells of an OOM kill. A runtime
// that is stopped never writes that, so it gives up after 20 seconds. It fails if the file is not as expected.
const AwaitOOMScript = `grep -q '"Reason"' "$1" || { echo "podsim does not know this containerd: $1 has no Reason" >&2; exit 1; }
for _ in $(seq 100); do grep -qs OOMKilled "$1" && break; sleep 0.2; done`
