package podsimlink

import (
	"internal/byteorder"
	"runtime"
)

const (
	second = 1_000_000_000
	// watchInterval is how often goroutines are looked over.
	watchInterval = 20 * second
	// longestStacks bounds a dump.
	longestStacks = 8 << 20
)

var watched struct {
	next int64
	// upTo is the last time at which a wait may have begun that has been looked at.
	upTo     int64
	deadlock bool
}

// watch reports goroutines that will not go on. It returns when the program must next run, which is at its timer or sooner.
func watch(now, timer int64) int64 {
	if now >= watched.next {
		sendStuck(watched.upTo, now-StuckSeconds*second)
		watched.next, watched.upTo = now+watchInterval, now-StuckSeconds*second
	}
	if timer != 0 {
		return min(timer, watched.next)
	}
	if Sockets == 0 && signals.handled == 0 && !watched.deadlock {
		watched.deadlock = true
		sendStacks()
		Send(Deadlock, 0, nil)
	}
	return watched.next
}

func sendStuck(from, to int64) {
	sent := false
	runtime.PodsimStuck(from, to, func(id uint64, since int64) {
		if !sent {
			sent = true
			sendStacks()
		}
		Send(Stuck, uint32(id), byteorder.LEAppendUint64(nil, uint64(since)))
	})
}

func sendStacks() {
	stacks := make([]byte, longestStacks)
	Send(Stacks, 0, stacks[:runtime.Stack(stacks, true)])
}
