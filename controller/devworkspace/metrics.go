package devworkspace

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/podsim/podsim/controller/internal/kube"
)

var (
	startedTotal = kube.Metric(prometheus.NewCounter(prometheus.CounterOpts{
		Name: "devworkspace_started_total",
		Help: "Starts of a workspace that was new, stopped or failed.",
	}))
	runningTotal = kube.Metric(prometheus.NewCounter(prometheus.CounterOpts{
		Name: "devworkspace_running_total",
		Help: "Times that a workspace entered Running.",
	}))
	failedTotal = kube.Metric(prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "devworkspace_failed_total",
		Help: "Times that a workspace entered Failing, by reason.",
	}, []string{"reason"}))
)

func countPhaseChange(was Phase, next *Status) {
	switch {
	case next.Phase == Starting && was != Running:
		startedTotal.Inc()
	case next.Phase == Running:
		runningTotal.Inc()
	case next.Phase == Failing:
		failedTotal.WithLabelValues(next.Condition(FailedStart).Reason).Inc()
	}
}
