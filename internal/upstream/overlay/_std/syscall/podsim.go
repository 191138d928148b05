package syscall

import "internal/podsimlink"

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
