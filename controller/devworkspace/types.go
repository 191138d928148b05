package devworkspace

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/podsim/podsim/controller/internal/kube"
)

// AddToScheme registers DevWorkspace and its list.
func AddToScheme(s *runtime.Scheme) error {
	s.AddKnownTypes(kube.GroupVersion, &DevWorkspace{}, &DevWorkspaceList{})
	metav1.AddToGroupVersion(s, kube.GroupVersion)
	return nil
}

// DevWorkspace is a development environment that can be stopped and started again.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=Phase,type=string,JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name=Message,type=string,JSONPath=`.status.message`
type DevWorkspace struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   Spec   `json:"spec,omitempty"`
	Status Status `json:"status,omitzero"`
}

// DevWorkspaceList is a list of DevWorkspaces.
//
// +kubebuilder:object:root=true
type DevWorkspaceList struct { //nolint:revive // Kubernetes derives this name from the kind.
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []DevWorkspace `json:"items"`
}

// Spec says what a workspace runs, and whether it should be running.
//
// +kubebuilder:object:generate=true
type Spec struct {
	// Started asks for the workspace to run. The controller turns it off after a failure.
	// +optional
	Started bool `json:"started"`
	// InitContainers run to their end, in order, before Containers start.
	InitContainers []Container `json:"initContainers,omitempty"`
	// Containers make up the workspace. It needs at least one.
	Containers []Container `json:"containers,omitempty"`
	// Endpoints are the ports that the workspace's Service exposes.
	Endpoints []Endpoint `json:"endpoints,omitempty"`
	// ConfigMaps are mounted in every container, each under /etc/workspace/NAME.
	ConfigMaps []string `json:"configMaps,omitempty"`
}

// Container is one process of a workspace.
//
// +kubebuilder:object:generate=true
type Container struct {
	Name string `json:"name"`
	// Image defaults to the controller's default image.
	Image   string   `json:"image,omitempty"`
	Command []string `json:"command,omitempty"`
	Args    []string `json:"args,omitempty"`
	// PostStart is a command to run once the container has started. Init containers have none.
	PostStart []string `json:"postStart,omitempty"`
	// Readiness is a command that succeeds while the container is ready. Init containers have none.
	Readiness   []string           `json:"readiness,omitempty"`
	CPURequest  *resource.Quantity `json:"cpuRequest,omitempty"`
	MemoryLimit *resource.Quantity `json:"memoryLimit,omitempty"`
}

// Endpoint is an HTTP port of a workspace.
type Endpoint struct {
	Name string `json:"name"`
	// Port defaults to 8080.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=65535
	Port int32 `json:"port,omitempty"`
	// Path, with or without a query, ends the endpoint's URL.
	Path string `json:"path,omitempty"`
	// Main marks the endpoint that people open, and whose health is checked.
	Main bool `json:"main,omitempty"`
}

// Status is what the controller saw on its latest pass.
//
// +kubebuilder:object:generate=true
type Status struct {
	Phase Phase `json:"phase,omitempty"`
	// Message is the one line that a person most needs to read.
	Message    string      `json:"message,omitempty"`
	MainURL    string      `json:"mainUrl,omitempty"`
	Conditions []Condition `json:"conditions,omitempty"`
	// LastProgressTime is when Starting was entered or Reached last grew. The progress time-out counts from it.
	LastProgressTime metav1.Time `json:"lastProgressTime,omitzero"`
	// Reached lists the conditions that have been True since Starting was last entered.
	Reached []ConditionType `json:"reached,omitempty"`
}

// Condition differs from metav1.Condition in that an Unknown one has no reason.
//
// +kubebuilder:object:generate=true
type Condition struct {
	Type    ConditionType          `json:"type"`
	Status  corev1.ConditionStatus `json:"status"`
	Reason  string                 `json:"reason,omitempty"`
	Message string                 `json:"message,omitempty"`
	// LastTransitionTime is when the status, the reason or the message last changed.
	LastTransitionTime metav1.Time `json:"lastTransitionTime,omitzero"`
}

// Phase is where a workspace is in its life.
type Phase string

// The phases of a workspace.
const (
	Starting    Phase = "Starting"
	Running     Phase = "Running"
	Stopping    Phase = "Stopping"
	Stopped     Phase = "Stopped"
	Failing     Phase = "Failing"
	Failed      Phase = "Failed"
	Terminating Phase = "Terminating"
)

// ConditionType names a condition.
type ConditionType string

// The conditions of a workspace, in the order in which status lists them.
const (
	Started             ConditionType = "Started"
	Resolved            ConditionType = "Resolved"
	StorageReady        ConditionType = "StorageReady"
	RoutingReady        ConditionType = "RoutingReady"
	ServiceAccountReady ConditionType = "ServiceAccountReady"
	DeploymentReady     ConditionType = "DeploymentReady"
	Ready               ConditionType = "Ready"
	Error               ConditionType = "Error"
	FailedStart         ConditionType = "FailedStart"
	Warning             ConditionType = "Warning"
)

// Reasons for FailedStart, besides those of the container or Event that caused it.
const (
	ReasonTimeout     = "Timeout"
	ReasonInvalidSpec = "InvalidSpec"
)

const (
	// DebugAnnotation keeps a failing workspace's pod for one progress time-out, if it is "true".
	DebugAnnotation = "podsim.test/debug"
	// Finalizer holds a deleted workspace until its pod has stopped and its storage is deleted.
	Finalizer = "podsim.test/devworkspace"
	// Label is on everything that belongs to a workspace. Its value is the name of the workspace's Deployment.
	Label = "podsim.test/devworkspace"
)
