package kinds

import (
	"cmp"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	certificatesv1 "k8s.io/api/certificates/v1"
	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/utils/ptr"
)

// builtinField reads the fields that field selectors may name.
func builtinField(obj Object, name string) (value string, selectable bool) {
	switch o := obj.(type) {
	case *corev1.Pod:
		return podField(o, name)
	case *corev1.Event:
		return eventField(o, name)
	case *eventsv1.Event:
		return newEventField(o, name)
	case *corev1.Namespace:
		return string(o.Status.Phase), name == "status.phase"
	case *corev1.Node:
		return strconv.FormatBool(o.Spec.Unschedulable), name == "spec.unschedulable"
	case *corev1.Secret:
		return string(o.Type), name == "type"
	case *corev1.Service:
		if name == "spec.clusterIP" {
			return o.Spec.ClusterIP, true
		}
		return string(o.Spec.Type), name == "spec.type"
	case *corev1.ReplicationController:
		return strconv.Itoa(int(o.Status.Replicas)), name == "status.replicas"
	case *appsv1.ReplicaSet:
		return strconv.Itoa(int(o.Status.Replicas)), name == "status.replicas"
	case *batchv1.Job:
		return strconv.Itoa(int(o.Status.Succeeded)), name == "status.successful"
	case *certificatesv1.CertificateSigningRequest:
		return o.Spec.SignerName, name == "spec.signerName"
	case *resourcev1.ResourceSlice:
		if name == "spec.driver" {
			return o.Spec.Driver, true
		}
		return ptr.Deref(o.Spec.NodeName, ""), name == "spec.nodeName"
	}
	return "", false
}

func podField(pod *corev1.Pod, name string) (string, bool) {
	switch name {
	case "spec.nodeName", "spec.host":
		return pod.Spec.NodeName, true
	case "spec.restartPolicy":
		return string(pod.Spec.RestartPolicy), true
	case "spec.schedulerName":
		return pod.Spec.SchedulerName, true
	case "spec.serviceAccountName":
		return pod.Spec.ServiceAccountName, true
	case "spec.hostNetwork":
		return strconv.FormatBool(pod.Spec.HostNetwork), true
	case "status.phase":
		return string(pod.Status.Phase), true
	case "status.podIP":
		return pod.Status.PodIP, true
	case "status.nominatedNodeName":
		return pod.Status.NominatedNodeName, true
	}
	return "", name == "status.podIPs"
}

func eventField(e *corev1.Event, name string) (string, bool) {
	switch name {
	case "reason":
		return e.Reason, true
	case "type":
		return e.Type, true
	case "reportingComponent":
		return e.ReportingController, true
	case "source":
		return cmp.Or(e.Source.Component, e.ReportingController), true
	}
	return referenceField(&e.InvolvedObject, "involvedObject.", name)
}

func newEventField(e *eventsv1.Event, name string) (string, bool) {
	switch name {
	case "reason":
		return e.Reason, true
	case "type":
		return e.Type, true
	case "reportingController":
		return e.ReportingController, true
	}
	return referenceField(&e.Regarding, "regarding.", name)
}

func referenceField(ref *corev1.ObjectReference, prefix, name string) (string, bool) {
	name, inside := strings.CutPrefix(name, prefix)
	value, known := map[string]string{
		"kind": ref.Kind, "namespace": ref.Namespace, "name": ref.Name, "uid": string(ref.UID),
		"apiVersion": ref.APIVersion, "resourceVersion": ref.ResourceVersion, "fieldPath": ref.FieldPath,
	}[name]
	return value, inside && known
}
