package protocol

import "time"

// Where things are on a node that has the agent. What is under /run goes with a reboot.
const (
	Agent = "/usr/local/bin/podsim-agent"
	// ShortagesDir has a file named for each resource that the node is to be short of.
	ShortagesDir = "/var/lib/podsim/shortages"
	// ServersDir has a file named for the address of each podsim that uses the cluster.
	ServersDir = "/var/lib/podsim/servers"
	// DiskLink is a link to a folder. The kubelet measures the disk that holds a folder named kubelet beside that one.
	DiskLink = "/var/lib/podsim-disk"
	RunDir   = "/run/podsim"
	// BusSocket is the kubelet's system bus.
	BusSocket = RunDir + "/bus"
	// ListeningFile exists while a kubelet listens for a shutdown, which is about the last thing that it sets up.
	ListeningFile = RunDir + "/listening"
	// ShutdownFile asks for a shutdown, and OffFile says that it is over.
	ShutdownFile = RunDir + "/shutdown"
	OffFile      = RunDir + "/off"
)

// The kubelet's thresholds for evictions. The agent's gauges read less.
const (
	MemoryThreshold = 100 << 20
	DiskThreshold   = 10 << 20
	PIDThreshold    = 100
)

// ShutdownGrace is how long a node's shutdown may take. The last CriticalGrace of it are for critical pods.
const (
	ShutdownGrace = 30 * time.Second
	CriticalGrace = 10 * time.Second
)

// The names by which the runtime and the kubelet know the agent.
const (
	NetworkPlugin = "podsim"
	VolumeDriver  = "podsim/volume"
)

// SetupPath is where the agent asks podsim, with a POST to NAMESPACE/POD/sandbox or NAMESPACE/POD/volumes/NAME beneath it.
// The answer is the error with which this attempt fails, or nothing.
const SetupPath = "/setup"
