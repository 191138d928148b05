package validate

import (
	"math"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

func (r *report) template(template *corev1.PodTemplateSpec, path *field.Path) {
	r.labels(path.Child("labels"), template.Labels)
	r.add(apivalidation.ValidateAnnotations(template.Annotations, path.Child("annotations"))...)
	r.podSpec(&template.Spec, path.Child("spec"))
	if len(template.Spec.EphemeralContainers) > 0 {
		r.forbidden(path.Child("spec", "ephemeralContainers"), "ephemeral containers not allowed in pod template")
	}
}

func (r *report) podSpec(spec *corev1.PodSpec, path *field.Path) {
	r.containers(spec, r.volumes(spec.Volumes, path.Child("volumes")), path)
	oneOf(r, path.Child("restartPolicy"), spec.RestartPolicy, corev1.RestartPolicyAlways, corev1.RestartPolicyOnFailure,
		corev1.RestartPolicyNever)
	oneOf(r, path.Child("dnsPolicy"), spec.DNSPolicy, corev1.DNSClusterFirstWithHostNet, corev1.DNSClusterFirst, corev1.DNSDefault,
		corev1.DNSNone)
	r.labels(path.Child("nodeSelector"), spec.NodeSelector)
	r.optionalName(path, "serviceAccountName", spec.ServiceAccountName, validation.IsDNS1123Subdomain)
	r.optionalName(path, "nodeName", spec.NodeName, validation.IsDNS1123Subdomain)
	r.optionalName(path, "priorityClassName", spec.PriorityClassName, validation.IsDNS1123Subdomain)
	r.optionalName(path, "hostname", spec.Hostname, validation.IsDNS1123Label)
	r.optionalName(path, "subdomain", spec.Subdomain, validation.IsDNS1123Label)
	if deadline := spec.ActiveDeadlineSeconds; deadline != nil && (*deadline < 1 || *deadline > math.MaxInt32) {
		r.invalid(path.Child("activeDeadlineSeconds"), *deadline, validation.InclusiveRangeError(1, math.MaxInt32))
	}
	for i := range spec.Tolerations {
		r.toleration(&spec.Tolerations[i], path.Child("tolerations").Index(i))
	}
	for i, gate := range spec.ReadinessGates {
		name := string(gate.ConditionType)
		r.invalid(path.Child("readinessGates").Index(i).Child("conditionType"), name, validation.IsQualifiedName(name)...)
	}
	var gates seen[string]
	for i, gate := range spec.SchedulingGates {
		r.invalid(path.Child("schedulingGates").Index(i), gate.Name, validation.IsQualifiedName(gate.Name)...)
		if gates.again(gate.Name) {
			r.add(field.Duplicate(path.Child("schedulingGates").Index(i), gate.Name))
		}
	}
	r.affinity(spec.Affinity, path.Child("affinity"))
}

func (r *report) optionalName(parent *field.Path, child, value string, rule func(string) []string) {
	if value != "" {
		r.invalid(parent.Child(child), value, rule(value)...)
	}
}

// volumes returns the names of the valid ones, which are all that may be mounted.
func (r *report) volumes(volumes []corev1.Volume, path *field.Path) (valid []string) {
	for i := range volumes {
		volume, at, known := &volumes[i], path.Index(i), len(r.errs)
		r.name(at.Child("name"), volume.Name, validation.IsDNS1123Label)
		if slices.Contains(valid, volume.Name) {
			r.add(field.Duplicate(at.Child("name"), volume.Name))
		}
		r.volumeSource(&volume.VolumeSource, at)
		if len(r.errs) == known {
			valid = append(valid, volume.Name)
		}
	}
	return valid
}

func (r *report) volumeSource(v *corev1.VolumeSource, path *field.Path) {
	sources, all := 0, reflect.ValueOf(v).Elem()
	for i := range all.NumField() {
		sources += countTrue(!all.Field(i).IsNil())
	}
	switch {
	case sources > 1:
		r.forbidden(path, "may not specify more than 1 volume type")
	case v.Secret != nil:
		r.require(path.Child("secret", "secretName"), v.Secret.SecretName != "")
		r.keyPaths(v.Secret.Items, path.Child("secret", "items"))
	case v.ConfigMap != nil:
		r.require(path.Child("configMap", "name"), v.ConfigMap.Name != "")
		r.keyPaths(v.ConfigMap.Items, path.Child("configMap", "items"))
	case v.PersistentVolumeClaim != nil:
		r.require(path.Child("persistentVolumeClaim", "claimName"), v.PersistentVolumeClaim.ClaimName != "")
	case v.HostPath != nil:
		r.require(path.Child("hostPath", "path"), v.HostPath.Path != "")
	}
}

func (r *report) keyPaths(items []corev1.KeyToPath, path *field.Path) {
	for i, item := range items {
		r.require(path.Index(i).Child("key"), item.Key != "")
		r.name(path.Index(i).Child("path"), item.Path, isLocalPath)
	}
}

func isLocalPath(path string) []string {
	switch {
	case strings.HasPrefix(path, "/"):
		return []string{"must be a relative path"}
	case slices.Contains(strings.Split(path, "/"), ".."):
		return []string{"must not contain '..'"}
	}
	return nil
}

func (r *report) toleration(t *corev1.Toleration, path *field.Path) {
	r.optionalName(path, "key", t.Key, validation.IsQualifiedName)
	if t.Key == "" && t.Operator != corev1.TolerationOpExists {
		r.invalid(path.Child("operator"), t.Operator,
			"operator must be Exists when `key` is empty, which means \"match all values and all keys\"")
	}
	if t.TolerationSeconds != nil && t.Effect != corev1.TaintEffectNoExecute {
		r.invalid(path.Child("effect"), t.Effect, "effect must be 'NoExecute' when `tolerationSeconds` is set")
	}
	if t.Operator == corev1.TolerationOpExists && t.Value != "" {
		r.invalid(path.Child("operator"), t.Value, "value must be empty when `operator` is 'Exists'")
	}
	if t.Operator != "" {
		oneOf(r, path.Child("operator"), t.Operator, corev1.TolerationOpEqual, corev1.TolerationOpExists)
	}
	if t.Effect != "" {
		r.taintEffect(path, t.Effect)
	}
}

func (r *report) taintEffect(path *field.Path, effect corev1.TaintEffect) {
	oneOf(r, path.Child("effect"), effect, corev1.TaintEffectNoSchedule, corev1.TaintEffectPreferNoSchedule, corev1.TaintEffectNoExecute)
}

func (r *report) affinity(affinity *corev1.Affinity, path *field.Path) {
	for _, term := range PodAffinityTerms(affinity, path) {
		r.selector(term.path.Child("labelSelector"), term.LabelSelector)
		r.name(term.path.Child("topologyKey"), term.TopologyKey, validation.IsQualifiedName)
	}
	required := requiredNodes(affinity)
	if required == nil {
		return
	}
	path = path.Child("nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution", "nodeSelectorTerms")
	r.require(path, len(required.NodeSelectorTerms) > 0)
	for i, term := range required.NodeSelectorTerms {
		for j, expression := range term.MatchExpressions {
			r.nodeRequirement(expression, path.Index(i).Child("matchExpressions").Index(j))
		}
	}
}

func requiredNodes(affinity *corev1.Affinity) *corev1.NodeSelector {
	if affinity == nil || affinity.NodeAffinity == nil {
		return nil
	}
	return affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution
}

func (r *report) nodeRequirement(e corev1.NodeSelectorRequirement, path *field.Path) {
	r.invalid(path.Child("key"), e.Key, validation.IsQualifiedName(e.Key)...)
	switch e.Operator {
	case corev1.NodeSelectorOpIn, corev1.NodeSelectorOpNotIn:
		r.require(path.Child("values"), len(e.Values) > 0)
	case corev1.NodeSelectorOpGt, corev1.NodeSelectorOpLt:
		r.require(path.Child("values"), len(e.Values) == 1)
	case corev1.NodeSelectorOpExists, corev1.NodeSelectorOpDoesNotExist:
		if len(e.Values) > 0 {
			r.forbidden(path.Child("values"), "may not be specified when `operator` is 'Exists' or 'DoesNotExist'")
		}
	default:
		r.invalid(path.Child("operator"), e.Operator, "not a valid selector operator")
	}
}
