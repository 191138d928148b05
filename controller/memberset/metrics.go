package memberset

import (
	"strconv"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/podsim/podsim/controller/internal/kube"
)

var (
	restartsTotal = kube.Metric(prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "memberset_container_restarts_total",
		Help: "Terminations of members' containers. The container is empty for the end of a whole pod.",
	}, []string{"container", "reason", "code"}))
	podsInspected = kube.Metric(prometheus.NewCounter(prometheus.CounterOpts{
		Name: "memberset_pods_inspected_total",
		Help: "Pods that passes have inspected.",
	}))
	passDuration = kube.Metric(prometheus.NewHistogram(prometheus.HistogramOpts{
		Name: "memberset_pass_duration_seconds",
		Help: "How long a pass over one set takes.",
	}))
)

func countRestart(t Termination) {
	restartsTotal.WithLabelValues(t.Container, t.Reason, strconv.Itoa(int(t.ExitCode))).Inc()
}
