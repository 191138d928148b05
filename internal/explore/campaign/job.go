package campaign

import (
	"fmt"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	triesPerShard = 4
	scratch       = "/tmp"
	// foundSomething is the exit status of a shard that finished with findings.
	foundSomething = 1
)

// JobOptions describe an exploration as a Kubernetes Job.
type JobOptions struct {
	Scope
	Name, Namespace string
	// Image has podsim on its PATH.
	Image               string
	Shards, Parallelism int32
	CPU, Memory         resource.Quantity
	// Flags are further flags of podsim explore.
	Flags []string
}

// Job returns an Indexed Job with one index for each shard. A shard prints its summary, so it needs no volume.
func Job(o JobOptions) *batchv1.Job {
	return &batchv1.Job{
		TypeMeta:   metav1.TypeMeta{APIVersion: "batch/v1", Kind: "Job"},
		ObjectMeta: metav1.ObjectMeta{Name: o.Name, Namespace: o.Namespace},
		Spec: batchv1.JobSpec{
			CompletionMode: new(batchv1.IndexedCompletion), Completions: &o.Shards, Parallelism: &o.Parallelism,
			BackoffLimitPerIndex: new(int32(triesPerShard - 1)),
			PodFailurePolicy: &batchv1.PodFailurePolicy{Rules: []batchv1.PodFailurePolicyRule{
				{
					Action: batchv1.PodFailurePolicyActionIgnore,
					OnPodConditions: []batchv1.PodFailurePolicyOnPodConditionsPattern{
						{Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue},
					},
				},
				{
					Action: batchv1.PodFailurePolicyActionFailIndex, // it would only find the same again
					OnExitCodes: &batchv1.PodFailurePolicyOnExitCodesRequirement{
						Operator: batchv1.PodFailurePolicyOnExitCodesOpIn, Values: []int32{foundSomething},
					},
				},
			}},
			Template: corev1.PodTemplateSpec{Spec: o.pod()},
		},
	}
}

func (o JobOptions) pod() corev1.PodSpec {
	const nobody = int64(65532)
	return corev1.PodSpec{
		RestartPolicy: corev1.RestartPolicyNever, AutomountServiceAccountToken: new(false),
		SecurityContext: &corev1.PodSecurityContext{
			RunAsNonRoot: new(true), RunAsUser: new(nobody),
			SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
		},
		Volumes: []corev1.Volume{{Name: "scratch", VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}}},
		Containers: []corev1.Container{{
			Name: "podsim", Image: o.Image, Command: []string{"podsim"}, Args: o.args(),
			VolumeMounts: []corev1.VolumeMount{{Name: "scratch", MountPath: scratch}},
			// Go reads the limit, so podsim starts about one process for each core of it.
			Resources: corev1.ResourceRequirements{Limits: corev1.ResourceList{corev1.ResourceCPU: o.CPU, corev1.ResourceMemory: o.Memory}},
			SecurityContext: &corev1.SecurityContext{
				AllowPrivilegeEscalation: new(false), Capabilities: &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
			},
		}},
	}
}

func (o JobOptions) args() []string {
	args := []string{"explore", "--target=" + o.Target, fmt.Sprint("--seed=", o.FirstSeed)}
	if o.Runs > 0 {
		args = append(args, fmt.Sprint("--runs=", o.Runs))
	}
	if o.Duration > 0 {
		args = append(args, fmt.Sprint("--duration=", o.Duration))
	}
	args = slices.Concat(args, o.Flags)
	for i := range args {
		args[i] = strings.ReplaceAll(args[i], "$", "$$") // the kubelet expands $(NAME)
	}
	return append(args, fmt.Sprint("--shard=$(JOB_COMPLETION_INDEX)/", o.Shards), "--out="+scratch+"/findings", "--print-summary")
}
