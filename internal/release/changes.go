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
	// PodLevelLimits gives a pod with resources of its own the limits that all its containers have.
	PodLevelLimits = Change(V137)
	// ShortSchedulingMessages leave out what the scheduler has not done about ResourceClaims.
	ShortSchedulingMessages = Change(V137)
	// VolumeLimitScaling gives a CSIDriver a default for preventPodSchedulingIfMissing.
	VolumeLimitScaling = Change(V137)
)
