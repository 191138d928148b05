package upstream

import "path/filepath"

// The files in which controller-runtime's webhook server looks for its certificate and key by default.
const (
	ServingCertFile = "tls.crt"
	ServingKeyFile  = "tls.key"
)

// ServingCertDir returns the folder of those files, for a process with the given $TMPDIR.
// That process is another program, whose libraries cannot be checked from here.
func ServingCertDir(tempDir string) string {
	return filepath.Join(tempDir, "k8s-webhook-server", "serving-certs")
}
