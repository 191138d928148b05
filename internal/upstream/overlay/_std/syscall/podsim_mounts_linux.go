package syscall

import "unsafe"

// podsimWatch is for fsnotify, whose paths do not pass through this package as strings.
func podsimWatch(fd uintptr, path *byte, mask uintptr) (r1, r2 uintptr, err Errno) {
	length := 0
	for *(*byte)(unsafe.Add(unsafe.Pointer(path), length)) != 0 {
		length++
	}
	mounted, _ := BytePtrFromString(string(unsafe.Slice(path, length))) // It has no zero byte.
	return Syscall6(SYS_INOTIFY_ADD_WATCH, fd, uintptr(unsafe.Pointer(mounted)), mask, 0, 0, 0)
}
