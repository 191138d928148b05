package workspace

import (
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podsim/podsim/controller/internal/kube"
)

// Kind is the API kind of a Workspace.
const Kind = "Workspace"

// AddToScheme registers Workspace and WorkspaceList.
func AddToScheme(s *runtime.Scheme) error {
	s.AddKnownTypes(kube.GroupVersion, &Workspace{}, &WorkspaceList{})
	metav1.AddToGroupVersion(s, kube.GroupVersion)
	return nil
}

// Type says what a workspace is for.
// +kubebuilder:validation:Enum=Regular;Prebuild;ImageBuild
type Type string

// The types of workspace. Prebuild and ImageBuild are headless: they are meant to finish.
const (
	Regular    Type = "Regular"
	Prebuild   Type = "Prebuild"
	ImageBuild Type = "ImageBuild"
)

// Phase is where a workspace is in its life.
// +kubebuilder:validation:Enum=Pending;Creating;Initializing;Running;Stopping;Stopped;Unknown
type Phase string

// The phases, in the only order in which they occur. Unknown interrupts one of the first four.
const (
	Pending      Phase = "Pending"
	Creating     Phase = "Creating"
	Initializing Phase = "Initializing"
	Running      Phase = "Running"
	Stopping     Phase = "Stopping"
	Stopped      Phase = "Stopped"
	Unknown      Phase = "Unknown"
)

// Conditions that the controller sets.
const (
	Deployed           = "Deployed"
	EverReady          = "EverReady"
	PodRejected        = "PodRejected"
	Failed             = "Failed"
	HeadlessTaskFailed = "HeadlessTaskFailed"
	Timeout            = "Timeout"
	NodeDisappeared    = "NodeDisappeared"
)

// Conditions that the node daemon sets. The controller sets BackupFailure when the daemon cannot.
const (
	ContentReady   = "ContentReady"
	BackupComplete = "BackupComplete"
	BackupFailure  = "BackupFailure"
)

// Conditions that a user sets.
const (
	// StoppedByRequest may carry the pod's grace period, such as "30s", as its message.
	StoppedByRequest = "StoppedByRequest"
	// Aborted gives up the backup.
	Aborted = "Aborted"
)

// InitializationFailure is the reason of a False ContentReady that will not turn True.
const InitializationFailure = "InitializationFailure"

// Spec is what the user asks for.
// +kubebuilder:object:generate=true
type Spec struct {
	// +kubebuilder:default=Regular
	Type Type `json:"type,omitempty"`
	// Image defaults to the controller's DefaultImage.
	Image       string `json:"image,omitempty"`
	Owner       string `json:"owner,omitempty"`
	WorkspaceID string `json:"workspaceID,omitempty"`
}

// Runtime says where the workspace runs.
// +kubebuilder:object:generate=true
type Runtime struct {
	NodeName string `json:"nodeName,omitempty"`
	HostIP   string `json:"hostIP,omitempty"`
	PodIP    string `json:"podIP,omitempty"`
	PodName  string `json:"podName,omitempty"`
	// PodUID names the one pod that may run. It is recorded before that pod is released.
	PodUID types.UID `json:"podUID,omitempty"`
	// PodEnded is set once the pod was seen in a terminal phase.
	PodEnded bool `json:"podEnded,omitempty"`
}

// Status is what has become of a workspace.
// +kubebuilder:object:generate=true
type Status struct {
	Phase Phase `json:"phase,omitempty"`
	// ResumePhase is the phase that Unknown interrupted.
	ResumePhase Phase `json:"resumePhase,omitempty"`
	// Since is when the current time-out began to run. Creating and Initializing share one.
	Since *metav1.MicroTime `json:"since,omitempty"`
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// PodStarts counts the pods, rejected ones included.
	// +optional
	PodStarts int32 `json:"podStarts"`
	// NextPodAt is when the successor of a rejected pod is due.
	NextPodAt  *metav1.MicroTime `json:"nextPodAt,omitempty"`
	Runtime    Runtime           `json:"runtime,omitempty,omitzero"`
	URL        string            `json:"url,omitempty"`
	OwnerToken string            `json:"ownerToken,omitempty"`
}

// Workspace is one pod, once.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:shortName=ws
// +kubebuilder:printcolumn:name=Type,type=string,JSONPath=`.spec.type`
// +kubebuilder:printcolumn:name=Phase,type=string,JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name=Failed,type=string,JSONPath=`.status.conditions[?(@.type=="Failed")].reason`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type Workspace struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   Spec   `json:"spec,omitempty"`
	Status Status `json:"status,omitempty,omitzero"`
}

// WorkspaceList is a list of workspaces.
// +kubebuilder:object:root=true
type WorkspaceList struct { //nolint:revive // Kubernetes derives the name from the kind.
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Workspace `json:"items"`
}

// Headless reports whether the workspace is meant to finish.
func (w *Workspace) Headless() bool {
	return w.Spec.Type == Prebuild || w.Spec.Type == ImageBuild
}

// Is reports whether the condition is True.
func (w *Workspace) Is(condition string) bool {
	return meta.IsStatusConditionTrue(w.Status.Conditions, condition)
}

// Condition returns the condition of that type, with an empty status if there is none.
func (w *Workspace) Condition(condition string) metav1.Condition {
	if c := meta.FindStatusCondition(w.Status.Conditions, condition); c != nil {
		return *c
	}
	return metav1.Condition{Type: condition}
}

// BackupOwed reports whether the user's files are on the node, wanted, and without a backup result.
func (w *Workspace) BackupOwed() bool {
	return w.Is(ContentReady) && w.Spec.Type != ImageBuild &&
		!w.Is(Aborted) && !w.Is(BackupComplete) && !w.Is(BackupFailure)
}

// toEnd reports whether something other than its pod has decided that the workspace must stop.
func (w *Workspace) toEnd() bool {
	return w.DeletionTimestamp != nil || w.Is(StoppedByRequest) || w.Is(Aborted) ||
		w.Is(Failed) || w.Is(Timeout) || w.Is(NodeDisappeared)
}

// stopping reports whether the workspace has reached Stopping.
func (w *Workspace) stopping() bool {
	return w.Status.Phase == Stopping || w.Status.Phase == Stopped
}

// knownPhase is the phase, or the one that Unknown interrupted.
func (w *Workspace) knownPhase() Phase {
	if w.Status.Phase == Unknown {
		return w.Status.ResumePhase
	}
	return w.Status.Phase
}
