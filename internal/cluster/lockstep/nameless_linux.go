package lockstep

import "golang.org/x/sys/unix"

func namelessFile(string) (int, error) { return unix.MemfdCreate("podsim", unix.MFD_CLOEXEC) }
