package taskrun

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podsim/podsim/controller/internal/kube"
)

// Kind is the API kind of a TaskRun.
const Kind = "TaskRun"

// AddToScheme registers TaskRun and TaskRunList.
func AddToScheme(s *runtime.Scheme) error {
	s.AddKnownTypes(kube.GroupVersion, &TaskRun{}, &TaskRunList{})
	metav1.AddToGroupVersion(s, kube.GroupVersion)
	return nil
}

// Succeeded is the type of a run's only condition, and its reason when that is True.
const Succeeded = "Succeeded"

// Reasons while the condition is Unknown.
const (
	ReasonPending               = "Pending"
	ReasonExceededNodeResources = "ExceededNodeResources"
	ReasonRunning               = "Running"
)

// Reasons when the condition is False.
const (
	ReasonFailed            = "Failed"
	ReasonImagePullFailed   = "TaskRunImagePullFailed"
	ReasonConfigError       = "CreateContainerConfigError"
	ReasonPodCreationFailed = "PodCreationFailed"
	ReasonTimeout           = "TaskRunTimeout"
	ReasonCancelled         = "TaskRunCancelled"
)

// Container is what steps and sidecars have in common.
// +kubebuilder:object:generate=true
type Container struct {
	// +kubebuilder:validation:MaxLength=58
	Name string `json:"name"`
	// Image defaults to the controller's ToolsImage.
	Image     string                      `json:"image,omitempty"`
	Command   []string                    `json:"command,omitempty"`
	Args      []string                    `json:"args,omitempty"`
	Env       []corev1.EnvVar             `json:"env,omitempty"`
	EnvFrom   []corev1.EnvFromSource      `json:"envFrom,omitempty"`
	Resources corev1.ResourceRequirements `json:"resources,omitempty,omitzero"`
}

// Step is one command. It runs Script if it has one, else Command; the image's entry point is not used.
// +kubebuilder:object:generate=true
type Step struct {
	Container `json:",inline"`
	// Script is a POSIX shell script, which gets Args.
	Script string `json:"script,omitempty"`
}

// Sidecar runs beside the steps, which wait until it is ready or has ended.
// +kubebuilder:object:generate=true
type Sidecar struct {
	Container      `json:",inline"`
	ReadinessProbe *corev1.Probe `json:"readinessProbe,omitempty"`
}

// Spec is what to run.
// +kubebuilder:object:generate=true
type Spec struct {
	// +kubebuilder:validation:MinItems=1
	Steps    []Step    `json:"steps"`
	Sidecars []Sidecar `json:"sidecars,omitempty"`
	// Timeout defaults to the controller's. Zero means none.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:Pattern=`^(0|([0-9]{1,6}(\.[0-9]+)?(ms|s|m|h)){1,2}([0-9]{1,6}(\.[0-9]+)?(ms|s))?)$`
	Timeout *metav1.Duration `json:"timeout,omitempty"`
	// ImagePullGrace is how long pulls may go on failing. It defaults to the controller's.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:Pattern=`^(0|([0-9]{1,6}(\.[0-9]+)?(ms|s|m|h)){1,2}([0-9]{1,6}(\.[0-9]+)?(ms|s))?)$`
	ImagePullGrace *metav1.Duration `json:"imagePullGrace,omitempty"`
	Cancelled      bool             `json:"cancelled,omitempty"`
}

// StepState is the state of a step's container, under the step's own name.
// +kubebuilder:object:generate=true
type StepState struct {
	Name                  string `json:"name"`
	Container             string `json:"container,omitempty"`
	corev1.ContainerState `json:",inline"`
}

// Status is what has become of a run.
// +kubebuilder:object:generate=true
type Status struct {
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	PodName    string             `json:"podName,omitempty"`
	// PodUID names the one pod whose steps may run.
	PodUID         types.UID    `json:"podUID,omitempty"`
	StartTime      *metav1.Time `json:"startTime,omitempty"`
	CompletionTime *metav1.Time `json:"completionTime,omitempty"`
	// Steps are in the order of the spec.
	Steps []StepState `json:"steps,omitempty"`
}

// TaskRun is one execution of a list of steps.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=Succeeded,type=string,JSONPath=`.status.conditions[?(@.type=="Succeeded")].status`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.status.conditions[?(@.type=="Succeeded")].reason`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type TaskRun struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   Spec   `json:"spec"`
	Status Status `json:"status,omitempty,omitzero"`
}

// TaskRunList is a list of runs.
// +kubebuilder:object:root=true
type TaskRunList struct { //nolint:revive // Kubernetes derives the name from the kind.
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []TaskRun `json:"items"`
}

// Verdict returns the Succeeded condition, with an empty status if there is none yet.
func (t *TaskRun) Verdict() metav1.Condition {
	if c := meta.FindStatusCondition(t.Status.Conditions, Succeeded); c != nil {
		return *c
	}
	return metav1.Condition{Type: Succeeded}
}

// Done reports whether the run has its final verdict.
func (t *TaskRun) Done() bool {
	status := t.Verdict().Status
	return status == metav1.ConditionTrue || status == metav1.ConditionFalse
}
