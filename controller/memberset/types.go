package memberset

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podsim/podsim/controller/internal/kube"
)

// AddToScheme registers MemberSet and its list.
func AddToScheme(s *runtime.Scheme) error {
	s.AddKnownTypes(kube.GroupVersion, &MemberSet{}, &MemberSetList{})
	metav1.AddToGroupVersion(s, kube.GroupVersion)
	return nil
}

// MemberSet is the members of a clustered database, in groups.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Message,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
type MemberSet struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   Spec   `json:"spec,omitempty"`
	Status Status `json:"status,omitzero"`
}

// MemberSetList is a list of MemberSets.
//
// +kubebuilder:object:root=true
type MemberSetList struct { //nolint:revive // Kubernetes derives this name from the kind.
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []MemberSet `json:"items"`
}

// Spec says which members a set should have.
//
// +kubebuilder:object:generate=true
type Spec struct {
	// Image is the database's. Changing it upgrades one member at a time. It defaults to the controller's default image.
	Image string `json:"image,omitempty"`
	// +listType=map
	// +listMapKey=name
	Groups []Group `json:"groups,omitempty"`
	// Architectures are those that members may run on. Without any, all are allowed.
	Architectures []string `json:"architectures,omitempty"`
	// TopologyLabel is the node label that names a member's zone. Without it, topology is off.
	TopologyLabel string `json:"topologyLabel,omitempty"`
}

// Group is a number of like members.
//
// +kubebuilder:object:generate=true
type Group struct {
	// +kubebuilder:validation:MaxLength=40
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	Name string `json:"name"`
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=100
	Count int `json:"count"`
	// Stateful members that fail stay, for a person to decide on. Others are replaced.
	Stateful bool `json:"stateful,omitempty"`
	// RestartPolicy is that of the members' pods. It defaults to Never.
	// +kubebuilder:validation:Enum=Never;OnFailure;Always
	RestartPolicy corev1.RestartPolicy `json:"restartPolicy,omitempty"`
	// CoreContainers are those that a member cannot serve without, which always include server.
	// One that is not among Sidecars runs the database's image.
	CoreContainers []string `json:"coreContainers,omitempty"`
	// Sidecars run beside the server. A changed image is patched into the running pod.
	Sidecars []Sidecar `json:"sidecars,omitempty"`
}

// Sidecar is a container beside the server.
type Sidecar struct {
	Name string `json:"name"`
	// Image defaults to the controller's default image.
	Image string `json:"image,omitempty"`
	// Port, if set, must accept connections for the sidecar to be ready.
	Port int32 `json:"port,omitempty"`
}

// Status is the state of a set and of each of its members.
//
// +kubebuilder:object:generate=true
type Status struct {
	Conditions Conditions `json:"conditions,omitempty"`
	Members    []Member   `json:"members,omitempty"`
	// MembersAdded numbers the members, so that no id is used twice.
	MembersAdded int `json:"membersAdded,omitempty"`
}

// Member is one member of the database.
//
// +kubebuilder:object:generate=true
type Member struct {
	// ID is the group's name and a number.
	ID    string `json:"id"`
	Group string `json:"group"`
	Phase Phase  `json:"phase"`
	// PodName is the name of each of the member's pods in turn.
	PodName string `json:"podName"`
	// PodUID is that of the member's pod, while it has one.
	PodUID types.UID `json:"podUID,omitempty"`
	// +optional
	Conditions Conditions `json:"conditions"`
	// RecentTerminations are those of the last 30 minutes, oldest first.
	// +optional
	RecentTerminations []Termination `json:"recentTerminations"`
	// Zone is the topology label's value on the node where the member was last ready.
	Zone string `json:"zone,omitempty"`
	// Architecture is that of the node where the member last ran.
	Architecture string `json:"architecture,omitempty"`
	// Initialized says that the member has been ready.
	// +optional
	Initialized bool `json:"initialized"`
	// Upgrade says that the member's data is too old for its image, so its next pod upgrades it.
	// +optional
	Upgrade bool `json:"upgrade"`
	// Image is what the member's pods run. It follows the spec when the member's turn comes.
	Image string `json:"image,omitempty"`
	// ReadyImage is the image with which the member was last ready.
	ReadyImage string `json:"readyImage,omitempty"`
	// Rotation is the request to rotate that was last carried out.
	Rotation string `json:"rotation,omitempty"`
	// AddedAt is when the member joined the set.
	AddedAt metav1.Time `json:"addedAt,omitzero"`
	// Replaces is the id of the failed member whose place this one took.
	Replaces string `json:"replaces,omitempty"`
}

// Termination is one end of a member's container or, where no container tells of it, of its pod.
//
// +kubebuilder:object:generate=true
type Termination struct {
	Time   metav1.Time `json:"time"`
	PodUID types.UID   `json:"podUID"`
	// Container is empty for the end of a whole pod.
	Container string `json:"container,omitempty"`
	// Run tells the container's runs apart: its container id, where the kubelet knows that.
	Run      string `json:"run,omitempty"`
	Reason   string `json:"reason"`
	ExitCode int32  `json:"exitCode"`
}

// Phase is where a member is in its life.
type Phase string

// The phases of a member.
const (
	None         Phase = "None"
	Pending      Phase = "Pending"
	Created      Phase = "Created"
	Rotating     Phase = "Rotating"
	ShuttingDown Phase = "ShuttingDown"
	Upgrading    Phase = "Upgrading"
	Failed       Phase = "Failed"
)

// The containers of a member's pod.
const (
	ServerContainer       = "server"
	VersionCheckContainer = "version-check"
	UpgradeContainer      = "upgrade"
	// UpgradeRequiredCode is the exit code with which the version check asks for an upgrade.
	UpgradeRequiredCode = 11
)

// What the controller puts on a member's pod.
const (
	Finalizer      = "podsim.test/member"
	SetLabel       = "podsim.test/memberset"
	GroupLabel     = "podsim.test/group"
	MemberLabel    = "podsim.test/member"
	ScheduledLabel = "podsim.test/scheduled"
	ActiveLabel    = "podsim.test/active"
	TopologyLabel  = "podsim.test/topology"
	ZoneLabel      = "podsim.test/zone"
)

// Annotations with which a user asks for something.
const (
	// RotateAnnotationPrefix, with a member's id, is an annotation of the set. Each new value rotates
	// that member once, or tries a Failed one again.
	RotateAnnotationPrefix = "rotate.podsim.test/"
	// ArchitectureAnnotation, on a pod or on the set, asks for an architecture.
	ArchitectureAnnotation = "podsim.test/architecture"
)
