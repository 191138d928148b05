package programs

import (
	"path/filepath"

	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/internal/upstream"
)

// mounts returns, in turn, each folder that a program has under virtual time, and the run's folder that stands in for it.
func (r *Runner) mounts(process runspec.Process) []string {
	const podAccount = "/run/secrets/kubernetes.io/serviceaccount"
	account, certs := filepath.Join(r.seenDir, accountFolder), upstream.ServingCertDir(r.seenDir)
	mounts := []string{podAccount, account, "/var" + podAccount, account, upstream.ServingCertDir("/tmp"), certs}
	for _, dir := range process.CertDirs {
		mounts = append(mounts, filepath.Clean(dir), certs)
	}
	return mounts
}
