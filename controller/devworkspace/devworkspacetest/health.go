package devworkspacetest

import (
	"cmp"
	"context"
	"net/http"
	"strconv"
	"strings"
	"syscall"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/podsim/podsim/controller/devworkspace"
	"github.com/podsim/podsim/controller/internal/kube"
	"github.com/podsim/podsim/sim"
	"github.com/podsim/podsim/sim/trace"
)

const (
	// healthMap is the ConfigMap that holds each workspace's answer, by the name of its Service.
	// The controller does not watch it, so it learns of a change only by asking again.
	healthMap = "health-answers"
	// anyWorkspace is the key of the answer that was set before there was a workspace.
	anyWorkspace = "default"
	// refused, in place of a status, refuses the connection.
	refused = 0
)

// healthEndpoint stands in for the server in every workspace. It opens no socket.
type healthEndpoint struct{ env sim.Env }

func (h healthEndpoint) RoundTrip(request *http.Request) (*http.Response, error) {
	service, rest, _ := strings.Cut(request.URL.Hostname(), ".")
	key := client.ObjectKey{Namespace: strings.TrimSuffix(rest, ".svc"), Name: healthMap}
	answers, err := kube.Find[corev1.ConfigMap](request.Context(), h.env.Client, key)
	if err != nil {
		return nil, err
	}
	status := healthAnswer(answers, service)
	switch {
	case status == refused:
		return nil, syscall.ECONNREFUSED
	case !strings.HasSuffix(request.URL.Path, "/healthz"):
		status = http.StatusNotImplemented
	}
	return &http.Response{StatusCode: status, Body: http.NoBody, Request: request}, nil
}

func healthAnswer(answers *corev1.ConfigMap, service string) int {
	if answers == nil {
		return http.StatusOK
	}
	status, err := strconv.Atoi(cmp.Or(answers.Data[service], answers.Data[anyWorkspace]))
	if err != nil {
		return http.StatusOK
	}
	return status
}

func setHealth(ctx context.Context, env sim.Env, subject *trace.Object, args map[string]string) error {
	namespace, key := env.Namespace, anyWorkspace
	if subject != nil {
		namespace, key = subject.Meta().Namespace, devworkspace.ChildName(subject.Meta().Name)
	}
	answers := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: healthMap}}
	_, err := controllerutil.CreateOrUpdate(ctx, env.Client, answers, func() error {
		if answers.Data == nil {
			answers.Data = map[string]string{}
		}
		answers.Data[key] = args["status"]
		return nil
	})
	return err
}
