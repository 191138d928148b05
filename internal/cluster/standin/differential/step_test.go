package differential

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"path"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"sigs.k8s.io/yaml"

	"github.com/podsim/podsim/kubeletfake"
)

type object = map[string]any

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func parse(format string, args ...any) (o object) {
	must(0, yaml.Unmarshal(fmt.Appendf(nil, format, args...), &o))
	return o
}

func encode(v any) string { return string(must(json.Marshal(v))) }

// placeholder is the namespace in steps and snapshots. Cluster-scoped objects have it in their names.
const placeholder = "the-namespace"

// compared holds the kinds whose objects are compared, and clusterScoped the others that steps write.
var (
	compared = map[string]schema.GroupVersionResource{
		"Pod":                   {Version: "v1", Resource: "pods"},
		"PersistentVolumeClaim": {Version: "v1", Resource: "persistentvolumeclaims"},
		"ReplicationController": {Version: "v1", Resource: "replicationcontrollers"},
		"ResourceQuota":         {Version: "v1", Resource: "resourcequotas"},
		"Service":               {Version: "v1", Resource: "services"},
		"Endpoints":             {Version: "v1", Resource: "endpoints"},
		"EndpointSlice":         {Group: "discovery.k8s.io", Version: "v1", Resource: "endpointslices"},
		"Deployment":            {Group: "apps", Version: "v1", Resource: "deployments"},
		"ReplicaSet":            {Group: "apps", Version: "v1", Resource: "replicasets"},
		"StatefulSet":           {Group: "apps", Version: "v1", Resource: "statefulsets"},
		"DaemonSet":             {Group: "apps", Version: "v1", Resource: "daemonsets"},
		"ControllerRevision":    {Group: "apps", Version: "v1", Resource: "controllerrevisions"},
		"Job":                   {Group: "batch", Version: "v1", Resource: "jobs"},
		"CronJob":               {Group: "batch", Version: "v1", Resource: "cronjobs"},
		"PodDisruptionBudget":   {Group: "policy", Version: "v1", Resource: "poddisruptionbudgets"},
	}
	clusterScoped = map[string]string{"Node": "nodes", "Namespace": "namespaces", "PersistentVolume": "persistentvolumes"}
)

// A step is one of a scenario's verbs with its arguments.
type step struct {
	verb string
	// kind and name say what it is about. With no name, pick chooses among the objects of the kind, as a snapshot orders them.
	kind, name string
	pick       int
	// running narrows that choice to pods whose container runs.
	running bool
	args    object
}

func apply(kind, name string, manifest object) step {
	manifest["apiVersion"], manifest["kind"] = "v1", kind
	if resource, ok := compared[kind]; ok {
		manifest["apiVersion"] = resource.GroupVersion().String()
	}
	return step{verb: "apply", kind: kind, name: name, args: merged(manifest, parse("metadata: {name: %s}", name))}
}

func patch(kind, name, format string, args ...any) step {
	return step{verb: "patch", kind: kind, name: name, args: object{"merge": parse(format, args...)}}
}

// merged changes a.
func merged(a, b object) object {
	for key, value := range b {
		from, isMap := value.(object)
		if into, ok := a[key].(object); ok && isMap {
			value = merged(into, from)
		}
		a[key] = value
	}
	return a
}

// A side is one namespace, on memory or on the real control plane.
type side struct {
	*state
	client  kubernetes.Interface
	kubelet *kubeletfake.Kubelet
}

// target returns nil if there is no such object.
func (s *side) target(st step) *entry {
	var candidates []*entry
	for _, e := range s.snapshot() {
		if e.kind == st.kind && (st.name == "" || st.name == e.stored.GetName()) && (!st.running || runs(e)) {
			candidates = append(candidates, e)
		}
	}
	if len(candidates) == 0 {
		return nil
	}
	return candidates[st.pick%len(candidates)]
}

func runs(e *entry) bool {
	pod, ok := e.stored.(*corev1.Pod)
	return ok && pod.DeletionTimestamp == nil && len(pod.Status.ContainerStatuses) > 0 &&
		pod.Status.ContainerStatuses[0].State.Running != nil
}

// play returns the API server's status code, or 404 if there is nothing to pick. landed says when the step has taken effect.
func (s *side) play(ctx context.Context, st step) (code int, landed func() bool, err error) {
	name, landed := st.name, func() bool { return true }
	var pod *corev1.Pod
	if name == "" {
		e := s.target(st)
		if e == nil {
			return http.StatusNotFound, landed, nil
		}
		name = e.stored.GetName()
		pod, _ = e.stored.(*corev1.Pod)
	}
	if cause := causeOf(st); cause != nil {
		if st.verb != "probe" { // After a restart, the pod rests as it did before.
			landed = func() bool { return s.hasLost(pod) }
		}
		return http.StatusOK, landed, s.kubelet.Inject(ctx, pod, "app", cause)
	}
	code, err = s.send(ctx, st, name)
	return code, landed, err
}

func causeOf(st step) kubeletfake.Cause {
	switch {
	case st.verb == "exit":
		return kubeletfake.Exit{Code: int32(st.args["code"].(float64))}
	case st.verb == "oomKill":
		return kubeletfake.OOMKill{}
	case st.verb == "probe":
		return kubeletfake.Probe{Readiness: new(st.args["readiness"].(bool))}
	case st.verb == "evict" && st.args["by"] == "kubelet":
		return kubeletfake.Evict{}
	}
	return nil
}

func (s *side) send(ctx context.Context, st step, name string) (code int, err error) {
	collection := path.Join("/api/v1", clusterScoped[st.kind])
	if resource, ok := compared[st.kind]; ok {
		collection = path.Join("/apis", resource.GroupVersion().String(), "namespaces", s.namespace, resource.Resource)
		collection = strings.Replace(collection, "/apis/v1", "/api/v1", 1)
	}
	client := s.client.CoreV1().RESTClient()
	request, body := client.Post().AbsPath(collection), any(st.args)
	switch subresource, _ := st.args["subresource"].(string); st.verb {
	case "patch":
		request, body = client.Patch(types.MergePatchType).AbsPath(collection, name, subresource), st.args["merge"]
	case "evict":
		request = client.Post().AbsPath(collection, name, "eviction")
		body = parse("{apiVersion: policy/v1, kind: Eviction, metadata: {name: %s}}", name)
	case "delete":
		options := parse("{apiVersion: v1, kind: DeleteOptions, propagationPolicy: Background}")
		if policy, ok := st.args["propagation"].(string); ok {
			options["propagationPolicy"] = strings.ToUpper(policy[:1]) + policy[1:]
		}
		if st.args["force"] == true {
			options["gracePeriodSeconds"] = 0
		}
		request, body = client.Delete().AbsPath(collection, name), options
	}
	if st.verb != "patch" {
		request.SetHeader("Content-Type", "application/json")
	}
	err = request.MaxRetries(0).Body([]byte(strings.ReplaceAll(encode(body), placeholder, s.namespace))).Do(ctx).StatusCode(&code).Error()
	if code == 0 {
		return 0, err
	}
	return code, nil
}

// prepare plays steps that must succeed.
func (s *side) prepare(ctx context.Context, steps ...step) error {
	for _, st := range steps {
		if code, _, err := s.play(ctx, st); err != nil || code >= http.StatusMultipleChoices {
			return errors.Join(err, fmt.Errorf("status %d for %v", code, st))
		}
	}
	return nil
}

var makeNamespace = apply("Namespace", placeholder, object{})
