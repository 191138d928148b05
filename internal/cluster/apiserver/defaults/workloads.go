package defaults

import (
	"maps"
	"math"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

const revisionHistory = 10

func replicationController(rc *corev1.ReplicationController) {
	pointer(&rc.Spec.Replicas, 1)
	template := rc.Spec.Template
	if template == nil {
		return
	}
	podSpec(&template.Spec)
	if len(rc.Spec.Selector) == 0 {
		rc.Spec.Selector = maps.Clone(template.Labels)
	}
	if len(rc.Labels) == 0 {
		rc.Labels = maps.Clone(template.Labels)
	}
}

func deployment(spec *appsv1.DeploymentSpec) {
	pointer(&spec.Replicas, 1)
	pointer(&spec.RevisionHistoryLimit, revisionHistory)
	pointer(&spec.ProgressDeadlineSeconds, 600)
	strategy := &spec.Strategy
	value(&strategy.Type, appsv1.RollingUpdateDeploymentStrategyType)
	if strategy.Type == appsv1.RollingUpdateDeploymentStrategyType {
		pointer(&strategy.RollingUpdate, appsv1.RollingUpdateDeployment{})
		pointer(&strategy.RollingUpdate.MaxUnavailable, intstr.FromString("25%"))
		pointer(&strategy.RollingUpdate.MaxSurge, intstr.FromString("25%"))
	}
	podSpec(&spec.Template.Spec)
}

func statefulSet(spec *appsv1.StatefulSetSpec) {
	pointer(&spec.Replicas, 1)
	pointer(&spec.RevisionHistoryLimit, revisionHistory)
	value(&spec.PodManagementPolicy, appsv1.OrderedReadyPodManagement)
	strategy := &spec.UpdateStrategy
	if strategy.Type == "" {
		strategy.Type = appsv1.RollingUpdateStatefulSetStrategyType
		pointer(&strategy.RollingUpdate, appsv1.RollingUpdateStatefulSetStrategy{})
	}
	if strategy.Type == appsv1.RollingUpdateStatefulSetStrategyType && strategy.RollingUpdate != nil {
		pointer(&strategy.RollingUpdate.Partition, 0)
	}
	pointer(&spec.PersistentVolumeClaimRetentionPolicy, appsv1.StatefulSetPersistentVolumeClaimRetentionPolicy{})
	value(&spec.PersistentVolumeClaimRetentionPolicy.WhenDeleted, appsv1.RetainPersistentVolumeClaimRetentionPolicyType)
	value(&spec.PersistentVolumeClaimRetentionPolicy.WhenScaled, appsv1.RetainPersistentVolumeClaimRetentionPolicyType)
	for i := range spec.VolumeClaimTemplates {
		template := &spec.VolumeClaimTemplates[i]
		value(&template.APIVersion, "v1")
		value(&template.Kind, "PersistentVolumeClaim")
		claim(template)
	}
	podSpec(&spec.Template.Spec)
}

func daemonSet(set *appsv1.DaemonSet) {
	if !metav1.HasAnnotation(set.ObjectMeta, appsv1.DeprecatedTemplateGeneration) {
		metav1.SetMetaDataAnnotation(&set.ObjectMeta, appsv1.DeprecatedTemplateGeneration, "0")
	}
	spec := &set.Spec
	pointer(&spec.RevisionHistoryLimit, revisionHistory)
	strategy := &spec.UpdateStrategy
	value(&strategy.Type, appsv1.RollingUpdateDaemonSetStrategyType)
	if strategy.Type == appsv1.RollingUpdateDaemonSetStrategyType {
		pointer(&strategy.RollingUpdate, appsv1.RollingUpdateDaemonSet{})
		pointer(&strategy.RollingUpdate.MaxUnavailable, intstr.FromInt32(1))
		pointer(&strategy.RollingUpdate.MaxSurge, intstr.FromInt32(0))
	}
	podSpec(&spec.Template.Spec)
}

func job(j *batchv1.Job) {
	spec := &j.Spec
	if spec.Parallelism == nil {
		pointer(&spec.Completions, 1)
	}
	pointer(&spec.Parallelism, 1)
	if spec.BackoffLimitPerIndex != nil {
		pointer(&spec.BackoffLimit, math.MaxInt32)
	}
	pointer(&spec.BackoffLimit, 6)
	pointer(&spec.CompletionMode, batchv1.NonIndexedCompletion)
	pointer(&spec.Suspend, false)
	pointer(&spec.ManualSelector, false)
	if spec.PodFailurePolicy != nil {
		pointer(&spec.PodReplacementPolicy, batchv1.Failed)
	}
	pointer(&spec.PodReplacementPolicy, batchv1.TerminatingOrFailed)
	if len(j.Labels) == 0 {
		j.Labels = spec.Template.Labels // One map, as in kube-apiserver, so a new Job also gets the labels that its template is given.
	}
	jobTemplate(spec)
}

// jobTemplate is the part of a Job's defaults that a CronJob's template gets too.
func jobTemplate(spec *batchv1.JobSpec) {
	podSpec(&spec.Template.Spec)
	if spec.PodFailurePolicy == nil {
		return
	}
	for _, rule := range spec.PodFailurePolicy.Rules {
		for i := range rule.OnPodConditions {
			value(&rule.OnPodConditions[i].Status, corev1.ConditionTrue)
		}
	}
}

func cronJob(spec *batchv1.CronJobSpec) {
	value(&spec.ConcurrencyPolicy, batchv1.AllowConcurrent)
	pointer(&spec.Suspend, false)
	pointer(&spec.SuccessfulJobsHistoryLimit, 3)
	pointer(&spec.FailedJobsHistoryLimit, 1)
	jobTemplate(&spec.JobTemplate.Spec)
}

func autoscaler(spec *autoscalingv2.HorizontalPodAutoscalerSpec) {
	pointer(&spec.MinReplicas, 1)
	if len(spec.Metrics) == 0 {
		spec.Metrics = []autoscalingv2.MetricSpec{{Type: autoscalingv2.ResourceMetricSourceType,
			Resource: &autoscalingv2.ResourceMetricSource{
				Name:   corev1.ResourceCPU,
				Target: autoscalingv2.MetricTarget{Type: autoscalingv2.UtilizationMetricType, AverageUtilization: new(int32(80))},
			}}}
	}
	if spec.Behavior == nil {
		return
	}
	double := autoscalingv2.HPAScalingPolicy{Type: autoscalingv2.PercentScalingPolicy, Value: 100, PeriodSeconds: 15}
	scalingRules(&spec.Behavior.ScaleUp,
		autoscalingv2.HPAScalingPolicy{Type: autoscalingv2.PodsScalingPolicy, Value: 4, PeriodSeconds: 15}, double)
	scalingRules(&spec.Behavior.ScaleDown, double)
	pointer(&spec.Behavior.ScaleUp.StabilizationWindowSeconds, 0)
}

func scalingRules(rules **autoscalingv2.HPAScalingRules, policies ...autoscalingv2.HPAScalingPolicy) {
	pointer(rules, autoscalingv2.HPAScalingRules{})
	pointer(&(*rules).SelectPolicy, autoscalingv2.MaxChangePolicySelect)
	if (*rules).Policies == nil {
		(*rules).Policies = policies
	}
}
