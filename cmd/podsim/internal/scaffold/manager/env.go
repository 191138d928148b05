package manager

import (
	"encoding/base64"
	"maps"
	"math"
	"regexp"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"

	"github.com/podsim/podsim/internal/runspec"
)

// environment resolves the container's variables as a kubelet would.
func (l *lifting) environment() map[string]string {
	env := map[string]string{}
	for _, from := range l.container.EnvFrom {
		var kind, name string
		var optional *bool
		if ref := from.ConfigMapRef; ref != nil {
			kind, name, optional = "ConfigMap", ref.Name, ref.Optional
		} else if ref := from.SecretRef; ref != nil {
			kind, name, optional = "Secret", ref.Name, ref.Optional
		}
		data := l.data(kind, name)
		if data == nil && !ptr.Deref(optional, false) {
			l.notef("left out the variables of the %s %q, which is not among the manifests", kind, name)
		}
		for key, value := range data {
			env[from.Prefix+key] = l.asText(value)
		}
	}
	for _, variable := range l.container.Env {
		if variable.ValueFrom == nil {
			env[variable.Name] = expand(l.asText(variable.Value), env)
		} else if value, found, optional := l.valueFrom(variable.ValueFrom); found {
			env[variable.Name] = value
		} else if !optional {
			l.notef("left out the variable %q, whose value is not among the manifests; add it to \"env\" if it is needed", variable.Name)
		}
	}
	return env
}

func (l *lifting) valueFrom(from *corev1.EnvVarSource) (value string, found, optional bool) {
	switch {
	case from.ConfigMapKeyRef != nil:
		value, found = l.data("ConfigMap", from.ConfigMapKeyRef.Name)[from.ConfigMapKeyRef.Key]
		return l.asText(value), found, ptr.Deref(from.ConfigMapKeyRef.Optional, false)
	case from.SecretKeyRef != nil:
		value, found = l.data("Secret", from.SecretKeyRef.Name)[from.SecretKeyRef.Key]
		return l.asText(value), found, ptr.Deref(from.SecretKeyRef.Optional, false)
	case from.FieldRef != nil:
		value, found = l.container.field(from.FieldRef.FieldPath)
	case from.ResourceFieldRef != nil:
		value, found = l.container.resource(from.ResourceFieldRef)
	}
	return value, found, false
}

// data returns that of a ConfigMap or a Secret beside the container, or nil if there is none.
func (l *lifting) data(kind, name string) map[string]string {
	for _, o := range l.objects {
		if o.GetKind() != kind || o.GetName() != name || o.GetNamespace() != "" && o.GetNamespace() != l.container.Namespace() {
			continue
		}
		plainKey, encodedKey := "data", "binaryData"
		if kind == "Secret" {
			plainKey, encodedKey = "stringData", "data"
		}
		data := map[string]string{}
		encoded, _, _ := unstructured.NestedNullCoercingStringMap(o.Object, encodedKey) // the API server reports other types
		for key, text := range encoded {
			if value, err := base64.StdEncoding.DecodeString(text); err == nil {
				data[key] = string(value)
			}
		}
		plain, _, _ := unstructured.NestedNullCoercingStringMap(o.Object, plainKey)
		maps.Copy(data, plain)
		return data
	}
	return nil
}

var subscript = regexp.MustCompile(`^metadata\.(labels|annotations)\['(.*)'\]$`)

// field returns what the downward API would, had there been a pod.
func (c *Container) field(path string) (string, bool) {
	if parts := subscript.FindStringSubmatch(path); parts != nil && parts[1] == "labels" {
		return c.pod.Labels[parts[2]], true
	} else if parts != nil {
		return c.pod.Annotations[parts[2]], true
	}
	namespace := c.Namespace()
	if namespace == metav1.NamespaceDefault {
		namespace = runNamespace
	}
	value, found := map[string]string{
		"metadata.name": c.Workload.GetName() + "-0", "metadata.namespace": namespace,
		"metadata.uid":            "00000000-0000-4000-8000-000000000000",
		"spec.serviceAccountName": c.ServiceAccount(), "spec.nodeName": runspec.NodeName(1),
		"status.podIP": loopback, "status.podIPs": loopback, "status.hostIP": loopback, "status.hostIPs": loopback,
	}[path]
	return value, found
}

func (c *Container) resource(ref *corev1.ResourceFieldSelector) (string, bool) {
	sort, name, _ := strings.Cut(ref.Resource, ".")
	amounts := map[string]corev1.ResourceList{"limits": c.Resources.Limits, "requests": c.Resources.Requests}
	amount, found := amounts[sort][corev1.ResourceName(name)]
	divisor := 1.0
	if !ref.Divisor.IsZero() {
		divisor = float64(ref.Divisor.MilliValue()) / 1000
	}
	return strconv.FormatFloat(math.Ceil(float64(amount.MilliValue())/(divisor*1000)), 'f', 0, 64), found
}

var variableReference = regexp.MustCompile(`\$\$|\$\([^)]*\)`)

// expand fills in $(NAME) as Kubernetes does: $$ is a dollar, and an unknown name stays as it is.
func expand(text string, env map[string]string) string {
	return variableReference.ReplaceAllStringFunc(text, func(reference string) string {
		if reference == "$$" {
			return "$"
		}
		if value, known := env[reference[2:len(reference)-1]]; known {
			return value
		}
		return reference
	})
}
