package differential

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
)

// This file is all that the comparison forgives. docs/stand-ins.md lists the same rules.

var (
	timestamp = regexp.MustCompile(`^\d{4}-\d\d-\d\dT\d\d:`)
	address   = regexp.MustCompile(`^\d+\.\d+\.\d+\.\d+$`)
	nodeName  = regexp.MustCompile(`node-\d`)
	// refusedPod is the generated name of a pod that was never stored.
	refusedPod     = regexp.MustCompile(`(pods "[^"]*-)[a-z0-9]{5}"`)
	refusedReplica = regexp.MustCompile(`pods "[^"]*"`)
	// refusedSet is likewise a ReplicaSet's, and usage what a quota had counted at the moment of a first refusal.
	refusedSet = regexp.MustCompile(`((?:new replica set|replicasets.apps) "[a-z]+-)[a-z0-9]+"`)
	usage      = regexp.MustCompile(`(used: [^=]+=)\w+`)
	// unscalable is whichever such owner of a budget's pods comes first out of a map.
	unscalable = regexp.MustCompile(`^\S+ (does not implement)`)
	// exactTimes follow from a schedule, and not from when something happened.
	exactTimes = []string{"lastScheduleTime", "batch.kubernetes.io/cronjob-scheduled-timestamp"}
	// unordered are the lists whose order depends on addresses or on what happened first.
	unordered = []string{"endpoints", "addresses", "notReadyAddresses", "subsets"}
)

func normalise(o metav1.Object, all map[types.UID]metav1.Object, alias func(string) string) object {
	fields := must(runtime.DefaultUnstructuredConverter.ToUnstructured(o))
	drop := func(path ...string) { unstructured.RemoveNestedField(fields, path...) }
	drop("apiVersion")
	drop("kind")
	drop("metadata", "managedFields")
	drop("metadata", "labels", nudgeLabel)
	drop("metadata", "annotations", corev1.EndpointsLastChangeTriggerTime)
	switch o := o.(type) {
	case *corev1.Pod:
		normalisePod(o, fields)
	case *appsv1.Deployment:
		sortList(fields["status"].(object)["conditions"], func(c any) string { return c.(object)["type"].(string) })
		conditions, _ := fields["status"].(object)["conditions"].([]any)
		for _, c := range conditions { // It tells of whichever ReplicaSet has failed first since none had.
			if c := c.(object); c["type"] == string(appsv1.DeploymentReplicaFailure) {
				c["message"] = refusedReplica.ReplaceAllString(c["message"].(string), `pods "*"`)
			}
			// From the refusal on it writes no counts, so they are those of some moment while the old pods were going.
			if c.(object)["reason"] == "ReplicaSetCreateError" && o.Spec.Strategy.Type == appsv1.RecreateDeploymentStrategyType {
				drop("status", "replicas")
				drop("status", "readyReplicas")
				drop("status", "availableReplicas")
			}
		}
	case *policyv1.PodDisruptionBudget:
		conditions, _ := fields["status"].(object)["conditions"].([]any)
		for _, c := range conditions {
			c.(object)["message"] = unscalable.ReplaceAllString(c.(object)["message"].(string), "* $1")
			// This is left from the last count that worked, which may have come in a moment with no pods.
			if c.(object)["reason"] == policyv1.SyncFailedReason {
				delete(c.(object), "observedGeneration")
				drop("status", "observedGeneration")
			}
		}
	case *appsv1.ReplicaSet:
		// In how many steps a Deployment resizes it depends on when pods become ready.
		if o.Labels[appsv1.DefaultDeploymentUniqueLabelKey] != "" && o.Status.ObservedGeneration == o.Generation {
			drop("metadata", "generation")
			drop("status", "observedGeneration")
		}
	case *appsv1.StatefulSet:
		for i := range o.Spec.VolumeClaimTemplates { // Protobuf, in which the real side is watched, does not carry these.
			template := fields["spec"].(object)["volumeClaimTemplates"].([]any)[i].(object)
			delete(template, "apiVersion")
			delete(template, "kind")
		}
	case *appsv1.DaemonSet:
		fields["nodesWithPods"] = nodesOf(o, all)
	case *corev1.PersistentVolumeClaim:
		if o.Spec.VolumeName != "" {
			fields["spec"].(object)["volumeName"] = "*"
		}
	}
	if kindOf(o) == "EndpointSlice" {
		drop("metadata", "generation")
	}
	return mask("", fields, alias).(object)
}

// normalisePod keeps of the status what the control plane writes, and what it goes by.
func normalisePod(pod *corev1.Pod, fields object) {
	var conditions []any
	for _, c := range pod.Status.Conditions {
		switch c.Type { //nolint:exhaustive // The rest are the kubelet's.
		case corev1.PodReady:
			if c.Status == corev1.ConditionTrue {
				conditions = append(conditions, object{"type": string(c.Type), "status": string(c.Status)})
			}
		case corev1.PodScheduled, corev1.DisruptionTarget:
			conditions = append(conditions,
				object{"type": string(c.Type), "status": string(c.Status), "reason": c.Reason, "message": c.Message})
		}
	}
	sortList(conditions, encode)
	fields["status"] = object{"phase": string(pod.Status.Phase), "reason": pod.Status.Reason, "conditions": conditions}
}

// nodesOf makes up for the masking of nodes, where the choice is not free.
func nodesOf(set *appsv1.DaemonSet, all map[types.UID]metav1.Object) (nodes []any) {
	for _, o := range all {
		if pod, ok := o.(*corev1.Pod); ok && metav1.IsControlledBy(pod, set) {
			if node := any("for " + pinnedTo(pod)); !slices.Contains(nodes, node) {
				nodes = append(nodes, node)
			}
		}
	}
	sortList(nodes, encode)
	return nodes
}

// pinnedTo returns the node that a pod is on, or else any that its affinity names.
func pinnedTo(pod *corev1.Pod) string {
	return cmp.Or(pod.Spec.NodeName, nodeName.FindString(encode(pod.Spec.Affinity)))
}

func sortList(list any, by func(any) string) {
	items, _ := list.([]any)
	slices.SortFunc(items, func(a, b any) int { return cmp.Compare(by(a), by(b)) })
}

// mask puts a star for each opaque value, and returns nil for an empty one.
func mask(key string, v any, alias func(string) string) any {
	switch v := v.(type) {
	case object:
		for key, part := range v {
			if v[key] = mask(key, part, alias); v[key] == nil {
				delete(v, key)
			}
		}
		if len(v) == 0 {
			return nil
		}
	case []any:
		for i, item := range v {
			v[i] = mask(key, item, alias)
		}
		if slices.Contains(unordered, key) {
			sortList(v, encode)
		}
		if len(v) == 0 {
			return nil
		}
	case string:
		if key == "resourceVersion" || strings.HasPrefix(v, "node-") || address.MatchString(v) ||
			timestamp.MatchString(v) && !slices.Contains(exactTimes, key) {
			return "*"
		}
		if v = alias(v); key == "message" {
			return usage.ReplaceAllString(refusedSet.ReplaceAllString(refusedPod.ReplaceAllString(v, `$1*"`), `$1*"`), "$1*")
		}
		return v
	}
	return v
}
