package cfile

import (
	"internal/byteorder"
	"internal/coverage/rtcov"
	"runtime"
	"syscall"
	"unsafe"
)

// podsimCountersFD is overlay.CountersFD.
const podsimCountersFD = 7

// The linker orders the variables that hold no pointers by size, and ends the program's data with the counters. This one
// keeps the runtime's small ones, which the monitor's thread writes at any time, off the pages that are being replaced.
var podsimPadding [64 << 10]byte

//go:linkname podsimMap syscall.mmap
func podsimMap(address, length uintptr, protection, flags, fd int, offset int64) (uintptr, error)

// podsimShare moves the counters into podsim's file, where they outlast the program however it ends. overlay.Reached
// says what the file holds.
func podsimShare() {
	runtime.KeepAlive(&podsimPadding)
	defer syscall.Close(podsimCountersFD)
	sections := getCovCounterList()
	if len(sections) == 0 {
		return
	}
	counters, pageSize := unsafe.Pointer(sections[0].Counters), uintptr(syscall.Getpagesize())
	counters = unsafe.Add(counters, -uintptr(counters)%4) // Go 1.26 marks their start before it aligns the first.
	start := uintptr(counters) % pageSize
	end := start + 4*uintptr(sections[0].Len)
	pages := unsafe.Slice((*byte)(unsafe.Add(counters, -int(start))), (end+pageSize-1)/pageSize*pageSize)
	err := podsimAppend(nil, pages)
	if err == nil {
		_, err = podsimMap(uintptr(counters)-start, uintptr(len(pages)), syscall.PROT_READ|syscall.PROT_WRITE,
			syscall.MAP_SHARED|syscall.MAP_FIXED, podsimCountersFD, 0)
	}
	for _, meta := range rtcov.Meta.List {
		err = podsimAppend(err, unsafe.Slice(meta.P, meta.Len))
	}
	var trailer [3 * 4]byte
	for i, offset := range [...]uintptr{start, end, uintptr(len(pages))} {
		byteorder.LEPutUint32(trailer[4*i:], uint32(offset))
	}
	if err = podsimAppend(err, trailer[:]); err != nil {
		syscall.Write(syscall.Stderr, []byte("podsim: the program cannot share its coverage: "+err.Error()+"\n"))
	}
}

// podsimAppend does nothing after an earlier error.
func podsimAppend(err error, data []byte) error {
	for err == nil && len(data) > 0 {
		var n int
		if n, err = syscall.Write(podsimCountersFD, data); err == nil {
			data = data[n:]
		}
	}
	return err
}
