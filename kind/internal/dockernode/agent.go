package dockernode

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/podsim/podsim/internal/upstream"
	"github.com/podsim/podsim/kind/internal/stub/protocol"
	"github.com/podsim/podsim/kubeletfake"
)

const (
	kubeletConfigDir = "/etc/podsim/kubelet.conf.d"
	// stampFile identifies the agent and the files that were installed.
	stampFile = "/etc/podsim/stamp"
)

// agentFiles make the agent a service, a network plugin and a volume driver, and have the kubelet use it.
var agentFiles = map[string]string{
	"/etc/systemd/system/podsim-agent.service": `[Service]
Type=notify
ExecStart=` + protocol.Agent + ` serve
Restart=always
`,
	"/etc/systemd/system/kubelet.service.d/20-podsim.conf": `[Unit]
Wants=podsim-agent.service
After=podsim-agent.service

[Service]
Environment=DBUS_SYSTEM_BUS_ADDRESS=unix:path=` + protocol.BusSocket + `
# A kubelet takes its node's capacity from the gauges as it starts.
ExecStartPre=-` + protocol.Agent + ` uncover
ExecStart=
ExecStart=` + upstream.KindKubeletCommand + ` --config-dir=` + kubeletConfigDir +
		` --root-dir=` + upstream.KubeletRootMeasuredBeside(protocol.DiskLink) + "\n",
	kubeletConfigDir + "/podsim.conf": fmt.Sprintf(`apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
evictionHard: {memory.available: "%dMi", nodefs.available: "%dMi", pid.available: "%d"}
# Zero would mean the default, five minutes.
evictionPressureTransitionPeriod: 1s
# Short of disk, a kubelet removes unused images, and those that were loaded cannot be pulled again.
imageMinimumGCAge: 87600h
shutdownGracePeriod: %s
shutdownGracePeriodCriticalPods: %s
`, protocol.MemoryThreshold>>20, protocol.DiskThreshold>>20, protocol.PIDThreshold, protocol.ShutdownGrace, protocol.CriticalGrace),
	"/opt/cni/bin/" + protocol.NetworkPlugin: "#!/bin/sh\nexec " + protocol.Agent + " network\n",
	volumeDriverPath():                       "#!/bin/sh\nexec " + protocol.Agent + " volume \"$@\"\n",
}

func volumeDriverPath() string {
	return path.Join("/usr/libexec/kubernetes/kubelet-plugins/volume/exec",
		strings.ReplaceAll(protocol.VolumeDriver, "/", "~"), path.Base(protocol.VolumeDriver))
}

// HasAgent reports whether some podsim has installed its agent on the node.
func (n *Node) HasAgent(ctx context.Context) (bool, error) {
	return n.test(ctx, "[ -e "+protocol.Agent+" ]")
}

// InstallAgent restarts the kubelet to use the agent, unless the node has this very one.
func (n *Node) InstallAgent(ctx context.Context, agent []byte, version string) error {
	var write strings.Builder
	for _, name := range slices.Sorted(maps.Keys(agentFiles)) {
		fmt.Fprintf(&write, "mkdir -p '%s'; cat >'%s' <<'END'\n%sEND\n", path.Dir(name), name, agentFiles[name])
		if strings.HasPrefix(agentFiles[name], "#!") {
			fmt.Fprintf(&write, "chmod +x '%s'\n", name)
		}
	}
	stamp := fmt.Sprintf("%x", sha256.Sum256([]byte(version+write.String())))
	if current, err := n.test(ctx, "grep -qs "+stamp+" "+stampFile); current || err != nil {
		return err
	}
	if err := n.shell(ctx, agent, `cat >"$1.next"; chmod +x "$1.next"; mv "$1.next" "$1"`, protocol.Agent); err != nil {
		return err
	}
	return n.shell(ctx, []byte(write.String()), `sh -eu; systemctl daemon-reload; systemctl stop kubelet; rm -f "$1"
systemctl restart podsim-agent; systemctl start kubelet
`+awaitFile+` || { journalctl --no-pager --lines=20 --unit=kubelet --unit=podsim-agent >&2; exit 1; }
echo "$2" >"$3"`, protocol.ListeningFile, stamp, stampFile)
}

// awaitFile waits for the file that is the script's first argument.
const awaitFile = `timeout 120 sh -c 'until [ -e "$0" ]; do sleep 0.2; done' "$1"`

// Pressure has the kubelet find the node short of a resource, which takes it up to ten seconds.
func (n *Node) Pressure(ctx context.Context, r kubeletfake.Resource) error {
	return n.shell(ctx, nil, `mkdir -p "$1"; touch "$1/$2"`, protocol.ShortagesDir, string(r))
}

// Relieve ends the shortage of a resource, or with "" of all.
func (n *Node) Relieve(ctx context.Context, r kubeletfake.Resource) error {
	return n.shell(ctx, nil, `rm -rf "$1"`, path.Join(protocol.ShortagesDir, string(r)))
}

// shutDown begins a graceful shutdown, at the end of which the kubelet is stopped. The Docker container goes on
// until the next boot, and so keeps its address.
func (n *Node) shutDown(ctx context.Context) error {
	return n.shell(ctx, nil, `touch "$1"`, protocol.ShutdownFile)
}

// isShutDown reports whether a shutdown has begun since the node booted.
func (n *Node) isShutDown(ctx context.Context) (bool, error) {
	return n.test(ctx, "[ -e "+protocol.ShutdownFile+" ]")
}

// up starts the kubelet afresh. A node that is shutting down finishes that, and then boots.
func (n *Node) up(ctx context.Context) error {
	shutDown, err := n.isShutDown(ctx)
	if err != nil {
		return err
	}
	if !shutDown {
		return n.systemctl(ctx, "restart", "kubelet")
	}
	if err := n.shell(ctx, nil, awaitFile, protocol.OffFile); err != nil {
		return err
	}
	return n.reboot(ctx)
}
