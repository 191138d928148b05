package runtime

import (
	"internal/byteorder"
	"unsafe"
)

// These are podsimlink's, which the runtime cannot import.
const (
	podsimGreeting   = "podsim1\n"
	podsimOrdersFD   = 3
	podsimReportsFD  = 4
	podsimLifelineFD = 5
	podsimClockKind  = 'T'
)

// podsimStart reads the seed and the time. All of the runtime's randomness comes from that seed: map order, select, the
// scheduler's choices and the addresses of the heap.
func podsimStart(seed *[32]byte) {
	var hello [24]byte
	if read(podsimOrdersFD, noescape(unsafe.Pointer(&hello)), int32(len(hello))) != int32(len(hello)) ||
		unsafe.String(&hello[0], len(podsimGreeting)) != podsimGreeting {
		const refusal = "This build has a virtual clock and predictable random numbers. Only podsim may run it.\n"
		write1(2, unsafe.Pointer(unsafe.StringData(refusal)), int32(len(refusal)))
		exit(2)
	}
	*seed = [32]byte{}
	copy(seed[:], hello[8:16])
	faketime = int64(byteorder.LEUint64(hello[16:]))
	numCPUStartup = 1
}

// podsimHeapLimit bounds the heap and the stacks together.
const podsimHeapLimit = 1 << 30

func podsimCheckHeap(pages uintptr) {
	if gcController.mappedReady.Load()+uint64(pages*pageSize) > podsimHeapLimit {
		throw("podsim: out of memory")
	}
}

// PodsimRandom returns the next number that follows from the seed.
func PodsimRandom() uint64 { return rand() }
