package apiserver

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	security "k8s.io/pod-security-admission/api"
	securitypolicy "k8s.io/pod-security-admission/policy"
	"k8s.io/utils/ptr"

	"github.com/podsim/podsim/internal/cluster/apiserver/kinds"
	"github.com/podsim/podsim/internal/cluster/apiserver/validate"
)

const (
	defaultAccount    = "default"
	tokenVolumePrefix = "kube-api-access-"
	tokenMountPath    = "/var/run/secrets/kubernetes.io/serviceaccount" //nolint:gosec // A path.
	// These are kube-apiserver's defaults.
	nodeTroubleSeconds = 300
	tokenSeconds       = 3607
)

// admitPod's errors are all reasons to forbid the pod. On creation, old is nil.
func (s *Server) admitPod(pod, old *corev1.Pod) error {
	tolerateNodeTrouble(&pod.Spec)
	if old != nil {
		pod.Spec.Priority = cmp.Or(pod.Spec.Priority, old.Spec.Priority)
		pod.Spec.PreemptionPolicy = cmp.Or(pod.Spec.PreemptionPolicy, old.Spec.PreemptionPolicy)
		return nil
	}
	if err := s.admitServiceAccount(pod); err != nil {
		return err
	}
	if err := s.admitPriority(&pod.Spec); err != nil {
		return err
	}
	return s.admitRuntimeClass(&pod.Spec)
}

var podSecurityChecks = sync.OnceValues(func() (securitypolicy.Evaluator, error) {
	return securitypolicy.NewEvaluator(securitypolicy.DefaultChecks(), nil)
})

// admitPodSecurity holds a pod to the Pod Security Standard that its namespace enforces.
func (s *Server) admitPodSecurity(pod *corev1.Pod) error {
	privileged := security.LevelVersion{Level: security.LevelPrivileged, Version: security.LatestVersion()}
	// A label that can't be read gives the strictest level.
	policy, _ := security.PolicyToEvaluate(s.namespaceLabels(pod.Namespace), security.Policy{Enforce: privileged})
	if policy.Enforce.Level == security.LevelPrivileged {
		return nil
	}
	checks, err := podSecurityChecks()
	if err != nil {
		return err
	}
	if result := securitypolicy.AggregateCheckResults(checks.EvaluatePod(policy.Enforce, &pod.ObjectMeta, &pod.Spec)); !result.Allowed {
		return fmt.Errorf("violates PodSecurity %q: %s", policy.Enforce.String(), result.ForbiddenDetail())
	}
	return nil
}

func (s *Server) namespaceLabels(name string) map[string]string {
	if namespace := s.store.Get(kinds.Namespace, "", name); namespace != nil {
		return namespace.Object.GetLabels()
	}
	return nil
}

// tolerateNodeTrouble gives a pod five minutes on a node that isn't ready, unless it says otherwise.
func tolerateNodeTrouble(spec *corev1.PodSpec) {
	for _, key := range []string{corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable} {
		if !slices.ContainsFunc(spec.Tolerations, func(t corev1.Toleration) bool {
			return (t.Key == key || t.Key == "") && (t.Effect == corev1.TaintEffectNoExecute || t.Effect == "")
		}) {
			spec.Tolerations = append(spec.Tolerations, corev1.Toleration{
				Key: key, Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoExecute,
				TolerationSeconds: new(int64(nodeTroubleSeconds)),
			})
		}
	}
}

func (s *Server) admitServiceAccount(pod *corev1.Pod) error {
	if _, mirror := pod.Annotations[corev1.MirrorPodAnnotationKey]; mirror {
		return nil
	}
	spec := &pod.Spec
	spec.ServiceAccountName = cmp.Or(spec.ServiceAccountName, defaultAccount)
	spec.DeprecatedServiceAccount = spec.ServiceAccountName
	// The default account is taken to exist: on a real cluster it does, moments after its namespace.
	account := &corev1.ServiceAccount{}
	if v := s.store.Get(kinds.ServiceAccount, pod.Namespace, spec.ServiceAccountName); v != nil {
		account = v.Object.(*corev1.ServiceAccount)
	} else if spec.ServiceAccountName != defaultAccount {
		return fmt.Errorf("error looking up service account %s/%s: serviceaccount %[2]q not found", pod.Namespace, spec.ServiceAccountName)
	}
	if len(spec.ImagePullSecrets) == 0 {
		spec.ImagePullSecrets = slices.Clone(account.ImagePullSecrets)
	}
	if ptr.Deref(cmp.Or(spec.AutomountServiceAccountToken, account.AutomountServiceAccountToken), true) {
		s.mountToken(spec)
	}
	return nil
}

func (s *Server) mountToken(spec *corev1.PodSpec) {
	existing := slices.IndexFunc(spec.Volumes, func(v corev1.Volume) bool { return strings.HasPrefix(v.Name, tokenVolumePrefix) })
	name, mounted := tokenVolumePrefix+s.suffix(), false
	if existing >= 0 {
		name = spec.Volumes[existing].Name
	}
	for _, containers := range [][]corev1.Container{spec.InitContainers, spec.Containers} {
		for i := range containers {
			c := &containers[i]
			if !slices.ContainsFunc(c.VolumeMounts, func(m corev1.VolumeMount) bool { return m.MountPath == tokenMountPath }) {
				c.VolumeMounts, mounted = append(c.VolumeMounts,
					corev1.VolumeMount{Name: name, ReadOnly: true, MountPath: tokenMountPath}), true
			}
		}
	}
	if mounted && existing < 0 {
		spec.Volumes = append(spec.Volumes, corev1.Volume{Name: name, VolumeSource: corev1.VolumeSource{Projected: tokenSource()}})
	}
}

func tokenSource() *corev1.ProjectedVolumeSource {
	return &corev1.ProjectedVolumeSource{
		DefaultMode: new(corev1.ProjectedVolumeSourceDefaultMode),
		Sources: []corev1.VolumeProjection{
			{ServiceAccountToken: &corev1.ServiceAccountTokenProjection{Path: "token", ExpirationSeconds: new(int64(tokenSeconds))}},
			{ConfigMap: &corev1.ConfigMapProjection{
				LocalObjectReference: corev1.LocalObjectReference{Name: "kube-root-ca.crt"},
				Items:                []corev1.KeyToPath{{Key: "ca.crt", Path: "ca.crt"}},
			}},
			{DownwardAPI: &corev1.DownwardAPIProjection{Items: []corev1.DownwardAPIVolumeFile{{
				Path: "namespace", FieldRef: &corev1.ObjectFieldSelector{APIVersion: "v1", FieldPath: "metadata.namespace"},
			}}}},
		},
	}
}

func (s *Server) admitPriority(spec *corev1.PodSpec) error {
	class := s.defaultPriority()
	if spec.PriorityClassName != "" {
		v := s.store.Get(kinds.PriorityClass, "", spec.PriorityClassName)
		if v == nil {
			return fmt.Errorf("no PriorityClass with name %v was found", spec.PriorityClassName)
		}
		class = v.Object.(*schedulingv1.PriorityClass)
	}
	policy := ptr.Deref(class.PreemptionPolicy, corev1.PreemptLowerPriority)
	if spec.Priority != nil && *spec.Priority != class.Value {
		return fmt.Errorf("the integer value of priority (%d) must not be provided in pod spec; "+
			"priority admission controller computed %d from the given PriorityClass name", *spec.Priority, class.Value)
	}
	if spec.PreemptionPolicy != nil && *spec.PreemptionPolicy != policy {
		return fmt.Errorf("the string value of PreemptionPolicy (%s) must not be provided in pod spec; "+
			"priority admission controller computed %s from the given PriorityClass name", *spec.PreemptionPolicy, policy)
	}
	spec.PriorityClassName, spec.Priority, spec.PreemptionPolicy = class.Name, new(class.Value), &policy
	return nil
}

func (s *Server) defaultPriority() *schedulingv1.PriorityClass {
	for _, v := range s.store.List(kinds.PriorityClass, "") {
		if class := v.Object.(*schedulingv1.PriorityClass); class.GlobalDefault {
			return class
		}
	}
	return &schedulingv1.PriorityClass{}
}

func (s *Server) admitRuntimeClass(spec *corev1.PodSpec) error {
	class := &nodev1.RuntimeClass{}
	if spec.RuntimeClassName != nil {
		v := s.store.Get(kinds.RuntimeClass, "", *spec.RuntimeClassName)
		if v == nil {
			return fmt.Errorf("pod rejected: RuntimeClass %q not found", *spec.RuntimeClassName)
		}
		class = kinds.Copy(v.Object.(*nodev1.RuntimeClass))
	}
	overhead := ptr.Deref(class.Overhead, nodev1.Overhead{}).PodFixed
	if spec.Overhead != nil && !validate.Equal(spec.Overhead, overhead) {
		return errors.New("pod rejected: Pod's Overhead doesn't match RuntimeClass's defined Overhead")
	}
	spec.Overhead = overhead
	if class.Scheduling == nil {
		return nil
	}
	for _, key := range slices.Sorted(maps.Keys(class.Scheduling.NodeSelector)) {
		wanted := class.Scheduling.NodeSelector[key]
		if own, set := spec.NodeSelector[key]; set && own != wanted {
			return fmt.Errorf("conflict: runtimeClass.scheduling.nodeSelector[%s] = %s; pod.spec.nodeSelector[%[1]s] = %[3]s", key,
				wanted, own)
		}
		if spec.NodeSelector == nil {
			spec.NodeSelector = map[string]string{}
		}
		spec.NodeSelector[key] = wanted
	}
	for _, toleration := range class.Scheduling.Tolerations {
		if !slices.ContainsFunc(spec.Tolerations, func(t corev1.Toleration) bool { return validate.Equal(t, toleration) }) {
			spec.Tolerations = append(spec.Tolerations, toleration)
		}
	}
	return nil
}
