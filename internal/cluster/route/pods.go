package route

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
)

// ToKubelet reports whether a pod's subresource is one that its kubelet serves.
func ToKubelet(subresource string) bool {
	return slices.Contains([]string{"attach", "exec", "log", "portforward"}, subresource)
}

// KubeletRequest returns the pod and the subresource of a request that a kubelet serves, and false for any other.
func KubeletRequest(req *http.Request) (pod types.NamespacedName, subresource string, ok bool) {
	if subresource = path.Base(req.URL.Path); !ToKubelet(subresource) { // which spares the others the parsing
		return pod, "", false
	}
	info, ok := Of(req)
	if !ok || info.APIGroup != "" || info.Resource != "pods" || info.Subresource != subresource {
		return pod, "", false
	}
	return types.NamespacedName{Namespace: info.Namespace, Name: info.Name}, subresource, true
}

// Flag reads a parameter that is true or false.
func Flag(query url.Values, name string) (set bool) {
	values := query[name]
	_ = runtime.Convert_Slice_string_To_bool(&values, &set, nil) // It takes any text.
	return set
}

// LogOptions reads the parameters of a request for logs.
func LogOptions(query url.Values) (corev1.PodLogOptions, error) {
	o := corev1.PodLogOptions{Follow: Flag(query, "follow"), Previous: Flag(query, "previous"), Timestamps: Flag(query, "timestamps")}
	number := func(name string, to **int64) error {
		values := query[name]
		return runtime.Convert_Slice_string_To_Pointer_int64(&values, to, nil)
	}
	err := errors.Join(number("tailLines", &o.TailLines), number("limitBytes", &o.LimitBytes), number("sinceSeconds", &o.SinceSeconds))
	if since := query["sinceTime"]; err == nil && since != nil {
		err = metav1.Convert_Slice_string_To_Pointer_v1_Time(&since, &o.SinceTime, nil)
	}
	if err != nil {
		return o, apierrors.NewBadRequest(err.Error())
	}
	return o, nil
}

// Container returns which of a pod's containers a request is for. It may leave the name out if there is only one.
func Container(query url.Values, pod *corev1.Pod) (string, error) {
	var names []string
	for _, c := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		names = append(names, c.Name)
	}
	for _, c := range pod.Spec.EphemeralContainers {
		names = append(names, c.Name)
	}
	switch name := query.Get("container"); {
	case name == "" && len(pod.Spec.Containers) == 1:
		return pod.Spec.Containers[0].Name, nil
	case name == "":
		return "", apierrors.NewBadRequest(fmt.Sprintf("a container name must be specified for pod %s, choose one of: %s", pod.Name, names))
	case !slices.Contains(names, name):
		return "", apierrors.NewBadRequest(fmt.Sprintf("container %s is not valid for pod %s", name, pod.Name))
	default:
		return name, nil
	}
}
