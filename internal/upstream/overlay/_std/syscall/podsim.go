package syscall

import (
	"internal/podsimlink"
	"internal/stringslite"
)

// podsimPID is the same in every run, and beyond what any kernel hands out.
const podsimPID = 4_200_000

func podsimKill(pid int, signal Signal) error {
	if pid != podsimPID {
		podsimlink.Refuse("signal another process")
		return EPERM
	}
	podsimlink.Raise(int(signal))
	return nil
}

func podsimRefuseProgram(path string) error {
	podsimlink.Refuse("run " + path)
	return EPERM
}

// podsimPath leads from a pod's service account files to podsim's. If podsim itself runs in a pod, that hides the real ones.
func podsimPath(path string) string {
	rest, inAccount := stringslite.CutPrefix(stringslite.TrimPrefix(path, "/var"), "/run/secrets/kubernetes.io/serviceaccount")
	if !inAccount {
		return path
	}
	return podsimAccount + rest
}

// podsimAccount is read at the start, since the program may clear its environment.
var podsimAccount, _ = Getenv(podsimlink.AccountVariable)
