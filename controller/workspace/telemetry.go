package workspace

import (
	"context"

	"github.com/prometheus/client_golang/prometheus"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/podsim/podsim/controller/internal/kube"
)

var (
	startupSeconds = kube.Metric(prometheus.NewHistogramVec(prometheus.HistogramOpts{
		Name:    "workspace_startup_seconds",
		Help:    "Time from a workspace's creation until it is Running.",
		Buckets: prometheus.ExponentialBuckets(1, 2, 13),
	}, []string{"type"}))
	startFailures   = counter("workspace_start_failures_total", "Workspaces that failed before they were ever ready.")
	restores        = counter("workspace_restores_total", "Content initializations that gave a result.")
	restoreFailures = counter("workspace_restore_failures_total", "Content initializations that failed.")
	backups         = counter("workspace_backups_total", "Backups that gave a result.")
	backupFailures  = counter("workspace_backup_failures_total", "Backups that failed.")
	stops           = counter("workspace_stops_total", "Workspaces that stopped.", "reason")
)

func counter(name, help string, labels ...string) *prometheus.CounterVec {
	return kube.Metric(prometheus.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, append([]string{"type"}, labels...)))
}

// announce tells of a status that has been written. Only one write can make each change, so nothing
// is told twice.
func (r *Reconciler) announce(ctx context.Context, p *plan) {
	w := p.next
	if p.sets(Failed) {
		log.FromContext(ctx).Info("Workspace failed", "cause", w.Condition(Failed).Message)
		kube.Event(r.recorder, w, corev1.EventTypeWarning, Failed, w.Condition(Failed).Message)
		return
	}
	for _, condition := range []string{PodRejected, HeadlessTaskFailed, Timeout, NodeDisappeared} {
		if p.sets(condition) {
			kube.Event(r.recorder, w, corev1.EventTypeNormal, condition, w.Condition(condition).Message)
		}
	}
}

// count ties each metric to a change that the controller itself writes, once in a workspace's life.
func count(p *plan) {
	w := p.next
	kind := string(w.Spec.Type)
	if p.sets(EverReady) {
		startupSeconds.WithLabelValues(kind).Observe(w.Status.Since.Sub(w.CreationTimestamp.Time).Seconds())
	}
	if p.sets(Failed) && !w.Is(EverReady) {
		startFailures.WithLabelValues(kind).Inc()
	}
	if p.sets(EverReady) || p.enters(Stopping) && !w.Is(EverReady) {
		countResult(restores, restoreFailures, kind, w.Is(ContentReady), w.Condition(ContentReady).Reason == InitializationFailure)
	}
	if p.enters(Stopped) {
		countResult(backups, backupFailures, kind, w.Is(BackupComplete), w.Is(BackupFailure))
		stops.WithLabelValues(kind, stopReason(w)).Inc()
	}
}

func countResult(all, failures *prometheus.CounterVec, kind string, succeeded, failed bool) {
	if succeeded || failed {
		all.WithLabelValues(kind).Inc()
	}
	if failed {
		failures.WithLabelValues(kind).Inc()
	}
}

func stopReason(w *Workspace) string {
	for _, condition := range []string{Failed, Aborted, Timeout, StoppedByRequest, NodeDisappeared} {
		if w.Is(condition) {
			return condition
		}
	}
	return "Ended"
}
