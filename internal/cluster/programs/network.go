package programs

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/podsim/podsim/internal/cluster/podnet"
)

// rootsFile holds the certificate that signs those of pods and outside hosts.
const rootsFile = "roots.crt"

func (r *Runner) writeRoots(network *podnet.Caller) error {
	return os.WriteFile(filepath.Join(r.dir, rootsFile), network.RootsPEM(), 0o600)
}

func (r *Runner) rootsVariable() string {
	return "SSL_CERT_FILE=" + filepath.Join(r.seenDir, rootsFile)
}

// networkVariables lead the HTTP of the process with an index to podsim, on the real clock. Each is given in both spellings,
// unless the process has its own in either.
func (r *Runner) networkVariables(index int, pods *podnet.Proxy) []string {
	variables, own := []string{r.rootsVariable()}, r.controller.Processes[index].Env
	for name, value := range map[string]string{"HTTP_PROXY": pods.URL, "HTTPS_PROXY": pods.URL, "NO_PROXY": "localhost,127.0.0.1,::1"} {
		lower := strings.ToLower(name)
		_, hasUpper := own[name]
		if _, hasLower := own[lower]; !hasUpper && !hasLower {
			variables = append(variables, name+"="+value, lower+"="+value)
		}
	}
	return variables
}
