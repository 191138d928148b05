package apiserver

import (
	"errors"
	"net/http"
	"net/url"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/podsim/podsim/internal/cluster/route"
	"github.com/podsim/podsim/internal/upstream"
)

// connect does an API server's part of logs, exec, attach and port-forward. Like envtest's, it then has no way to the
// kubelet, and package podstreams takes over.
func (s *Server) connect(r *request) (reply, error) {
	if err := s.checkOptions(r); err != nil {
		return reply{}, err
	}
	stored, err := s.find(r)
	if err != nil {
		return reply{}, err
	}
	pod := stored.Object.(*corev1.Pod)
	if r.subresource != "portforward" {
		if _, err := route.Container(r.query, pod); err != nil {
			return reply{}, err
		}
	}
	nodes := s.catalog.Load().Find(corev1.SchemeGroupVersion.WithResource("nodes"))
	switch node := pod.Spec.NodeName; {
	case node == "" && r.subresource == "log":
		return reply{code: http.StatusNoContent}, nil
	case node == "":
		return reply{}, apierrors.NewBadRequest("pod " + pod.Name + " does not have a host assigned")
	case s.store.Get(nodes, "", node) == nil:
		return reply{}, apierrors.NewNotFound(r.kind.GroupResource(), node) // kube-apiserver too calls the node a pod
	}
	return reply{}, errors.New(upstream.NoNodeAddress)
}

func (s *Server) checkOptions(r *request) error {
	if r.subresource == "log" {
		return validateLogOptions(r.name, r.query)
	}
	options, err := connectOptions(r.subresource, r.query)
	if err != nil {
		return apierrors.NewBadRequest(err.Error())
	}
	admitted, err := s.admitConnection(r, options.DeepCopyObject())
	if err != nil {
		return err
	}
	if admitted.GetObjectKind().SetGroupVersionKind(schema.GroupVersionKind{}); !equality.Semantic.DeepEqual(admitted, options) {
		return refuseUntil("a webhook that changes the options of pods/"+r.subresource, "kind")
	}
	return nil
}

func connectOptions(subresource string, query url.Values) (runtime.Object, error) {
	flag := func(name string) bool { return route.Flag(query, name) }
	stdin, stdout, stderr, tty := flag("stdin"), flag("stdout"), flag("stderr"), flag("tty")
	switch container := query.Get("container"); subresource {
	case "exec":
		return &corev1.PodExecOptions{
			Stdin: stdin, Stdout: stdout, Stderr: stderr, TTY: tty, Container: container, Command: query["command"],
		}, nil
	case "attach":
		return &corev1.PodAttachOptions{Stdin: stdin, Stdout: stdout, Stderr: stderr, TTY: tty, Container: container}, nil
	}
	options, ports := &corev1.PodPortForwardOptions{}, query["ports"]
	return options, metav1.Convert_Slice_string_To_Slice_int32(&ports, &options.Ports, nil)
}

func validateLogOptions(pod string, query url.Values) error {
	o, err := route.LogOptions(query)
	if err != nil {
		return err
	}
	var errs field.ErrorList
	atLeast := func(name string, value *int64, least int64, text string) {
		if value != nil && *value < least {
			errs = append(errs, field.Invalid(field.NewPath(name), *value, text))
		}
	}
	atLeast("tailLines", o.TailLines, 0, "must be greater than or equal to 0")
	atLeast("limitBytes", o.LimitBytes, 1, "must be greater than 0")
	if o.SinceSeconds != nil && o.SinceTime != nil {
		errs = append(errs, field.Forbidden(field.NewPath(""), "at most one of `sinceTime` or `sinceSeconds` may be specified"))
	} else {
		atLeast("sinceSeconds", o.SinceSeconds, 1, "must be greater than 0")
	}
	return invalid(schema.GroupKind{Kind: "PodLogOptions"}, pod, errs)
}
