package taskrun

import (
	"context"

	"github.com/prometheus/client_golang/prometheus"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/podsim/podsim/controller/internal/kube"
)

var (
	finished = kube.Metric(prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "taskrun_finished_total",
		Help: "Runs that got their verdict.",
	}, []string{"reason"}))
	durationSeconds = kube.Metric(prometheus.NewHistogramVec(prometheus.HistogramOpts{
		Name:    "taskrun_duration_seconds",
		Help:    "Time from a run's start to its verdict.",
		Buckets: prometheus.ExponentialBuckets(1, 2, 15),
	}, []string{"reason"}))
)

// announce tells of a status that has been written. Only one write can make each change, so nothing
// is told twice.
func (r *Reconciler) announce(ctx context.Context, was, next *TaskRun) {
	v := next.Verdict()
	if v.Reason == was.Verdict().Reason {
		return
	}
	log.FromContext(ctx).Info("Verdict changed", "succeeded", v.Status, "reason", v.Reason, "message", v.Message)
	if !next.Done() {
		return
	}
	eventType := corev1.EventTypeNormal
	if v.Status == metav1.ConditionFalse {
		eventType = corev1.EventTypeWarning
	}
	kube.Event(r.recorder, next, eventType, v.Reason, v.Message)
	finished.WithLabelValues(v.Reason).Inc()
	durationSeconds.WithLabelValues(v.Reason).Observe(next.Status.CompletionTime.Sub(next.Status.StartTime.Time).Seconds())
}
