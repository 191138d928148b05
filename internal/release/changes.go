package release

// A Change is a way in which later releases behave differently. Its value is the first release that has it by default.
type Change Release

// Has reports whether the release has the change.
func (r Release) Has(c Change) bool { return r.AtLeast(Release(c)) }

// The changes, which docs/releases.md describes. Those that only add a field are listed in the API server's package fields.
const (
	// RestartRules lets any container have a restart policy of its own, and rules for its exit codes.
	RestartRules = Change(V135)
	// RestartAllContainers lets such a rule restart the whole pod in place, and a sidecar have rules.
	RestartAllContainers = Change(V136)
	// ReadinessSurvivesKubelet keeps a container started and ready while a restarted kubelet has yet to probe it.
	ReadinessSurvivesKubelet = Change(V135)
	// SyncAtBackOffEnd syncs a crashing pod when its back-off ends, and no longer every 10 to 15 s until then.
	SyncAtBackOffEnd = Change(V135)
	// Containerd2 is the runtime, which has other words, tells a container's user, and loses the exits that it was not up for.
	Containerd2 = Change(V135)
	// NewEventWords leaves the container's name out of Created and Started, lengthens Pulled, and adds ResizeStarted.
	NewEventWords = Change(V135)
	// HistoryCarriedForward takes lastState, restartCount and Initialized from the last status where the runtime has lost them.
	HistoryCarriedForward = Change(V136)
	// SandboxReportedAtOnce makes PodReadyToStartContainers true before any image is pulled.
	SandboxReportedAtOnce = Change(V136)
	// RelistOnDemand looks at the runtime right after a sync has changed something.
	RelistOnDemand = Change(V136)
	// PodResourcesInStatus reports the pod's total resources.
	PodResourcesInStatus = Change(V136)
	// WebSocketsToKubelet has the kubelet accept the WebSocket of an exec or an attach, so that its refusal fails the handshake.
	WebSocketsToKubelet = Change(V136)
	// SandboxReasons says why PodReadyToStartContainers is false.
	SandboxReasons = Change(V137)
	// PullSecretWarningOnFailure warns of a missing pull secret only when a pull has failed.
	PullSecretWarningOnFailure = Change(V137)
	// MoreSafeSysctls allows two more settings of TCP.
	MoreSafeSysctls = Change(V137)

	// ImageVolumes mount an image.
	ImageVolumes = Change(V135)
	// NominationEndsWithBinding clears a pod's nominatedNodeName when it is bound, and forbids a new one.
	NominationEndsWithBinding = Change(V135)
	// TopologyLabels copies a node's zone and region onto the pods that are bound to it.
	TopologyLabels = Change(V135)
	// InitContainersResize lets a plain init container be resized.
	InitContainersResize = Change(V136)
	// SuspendedJobsChange lets a Job's resources and placement change whenever it is suspended and has no active pod.
	SuspendedJobsChange = Change(V136)
	// StrictAddresses refuses an IP address with leading zeros, or one that maps IPv4 into IPv6.
	StrictAddresses = Change(V136)
	// ServiceNamesWithDigits lets a Service's name begin with a digit.
	ServiceNamesWithDigits = Change(V136)
	// ResizeAdmission refuses a resize that the pod's node could never grant.
	ResizeAdmission = Change(V136)
	// MutatingPolicies serves MutatingAdmissionPolicies.
	MutatingPolicies = Change(V136)
	// CertificateAndMigrationKinds serves ClusterTrustBundles, PodCertificateRequests, DeviceTaintRules and StorageVersionMigrations.
	CertificateAndMigrationKinds = Change(V137)
	// AutoscalerGenerations counts the changes to an autoscaler's spec.
	AutoscalerGenerations = Change(V137)
	// AutoscalerToZero allows a minimum of no replicas.
	AutoscalerToZero = Change(V137)
	// StatefulSetMaxUnavailable lets a rolling update take down several pods at once.
	StatefulSetMaxUnavailable = Change(V137)
	// OnDeleteCompletes makes the update revision of an OnDelete StatefulSet the current one, once all pods have it.
	OnDeleteCompletes = Change(V137)
	// TerminatingReplicas counts a Deployment's and a ReplicaSet's terminating pods in their statuses.
	TerminatingReplicas = Change(V135)
	// UnusedClaims gives a bound claim the condition Unused.
	UnusedClaims = Change(V137)
	// PodLevelLimits gives a pod with resources of its own the limits that all its containers have.
	PodLevelLimits = Change(V137)
	// ShortSchedulingMessages leave out what the scheduler has not done about ResourceClaims.
	ShortSchedulingMessages = Change(V137)
	// VolumeLimitScaling gives a CSIDriver a default for preventPodSchedulingIfMissing.
	VolumeLimitScaling = Change(V137)
)
