// The manager runs the Backup controller.
package main

import (
	"errors"
	"flag"
	"os"

	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/log/zap"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	storagev1 "example.com/backup-operator/api/v1"
	"example.com/backup-operator/internal/controller"
)

func main() {
	options := ctrl.Options{Scheme: runtime.NewScheme(), LeaderElectionID: "backups.example.com", Metrics: metricsserver.Options{}}
	flag.StringVar(&options.Metrics.BindAddress, "metrics-bind-address", "0", "Where to serve metrics; 0 is nowhere.")
	flag.BoolVar(&options.Metrics.SecureServing, "metrics-secure", true, "Serve metrics over HTTPS.")
	flag.StringVar(&options.HealthProbeBindAddress, "health-probe-bind-address", ":8081", "Where to answer probes.")
	flag.BoolVar(&options.LeaderElection, "leader-elect", false, "Work only while holding the Lease.")
	logging := zap.Options{Development: true}
	logging.BindFlags(flag.CommandLine)
	flag.Parse()
	ctrl.SetLogger(zap.New(zap.UseFlagOptions(&logging)))
	if err := run(options); err != nil {
		ctrl.Log.Error(err, "the manager failed")
		os.Exit(1)
	}
}

func run(options ctrl.Options) error {
	image := os.Getenv("BACKUP_IMAGE")
	if image == "" {
		return errors.New("BACKUP_IMAGE is not set")
	}
	if err := errors.Join(clientgoscheme.AddToScheme(options.Scheme), storagev1.AddToScheme(options.Scheme)); err != nil {
		return err
	}
	mgr, err := ctrl.NewManager(ctrl.GetConfigOrDie(), options)
	if err != nil {
		return err
	}
	reconciler := &controller.BackupReconciler{Client: mgr.GetClient(), Image: image}
	if err := errors.Join(
		reconciler.SetupWithManager(mgr), mgr.AddHealthzCheck("healthz", healthz.Ping), mgr.AddReadyzCheck("readyz", healthz.Ping),
	); err != nil {
		return err
	}
	return mgr.Start(ctrl.SetupSignalHandler())
}
