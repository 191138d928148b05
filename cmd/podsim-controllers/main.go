package main

import (
	"os"

	"sigs.k8s.io/controller-runtime/pkg/manager/signals"

	"github.com/podsim/podsim/cmd/podsim-controllers/internal/app"
)

func main() {
	os.Exit(app.Run(signals.SetupSignalHandler(), os.Args[1:], os.Stdout, os.Stderr))
}
