package podsimlink

import (
	"internal/byteorder"
	"runtime"
)

// Nothing here needs a lock, since one goroutine runs at a time. Send pins itself against the collector.
var link struct {
	unsent  []byte
	order   []byte
	horizon int64
	wakeUps uint32
}

// OnFrame is given podsim's frames about connections. It must not block.
var OnFrame func(kind Kind, number uint32, data []byte)

// Sockets counts the open connections and listeners.
var Sockets int

// RawSockets counts the sockets that were asked of the kernel directly, from where nothing can be sent.
var RawSockets int

// mostWakeUps is how many timers fire between two reports at most, so that a busy program is not taken for a spinning one.
const mostWakeUps = 500

func init() {
	runtime.PodsimOnRecover = func(value string) {
		stack := make([]byte, 32<<10)
		Send(Recovered, 0, append([]byte(value+"\x00"), stack[:runtime.Stack(stack, false)]...))
	}
	runtime.PodsimOnExit = flush
	go pump()
}

// Send queues a frame, which goes when the program is next idle.
func Send(kind Kind, number uint32, data []byte) {
	runtime.PodsimPin()
	link.unsent = append(link.unsent, byte(kind))
	link.unsent = byteorder.LEAppendUint32(link.unsent, number)
	link.unsent = byteorder.LEAppendUint32(link.unsent, uint32(len(data)))
	link.unsent = append(link.unsent, data...)
	runtime.PodsimUnpin()
}

// Refuse tells podsim what the program was kept from doing.
func Refuse(what string) { Send(Refused, 0, []byte(what)) }

var alive = [FrameHeader]byte{byte(Alive)}

func pump() {
	for {
		timer, printed := runtime.PodsimAwaitIdle()
		now := runtime.PodsimAdvance(0)
		refuseRawSockets()
		if runtime.PodsimLate() {
			Send(Unordered, 0, []byte("a system call that blocks"))
		}
		next := watch(now, timer)
		if len(link.unsent) == 0 && !printed && next < link.horizon && link.wakeUps < mostWakeUps {
			link.wakeUps++
			if runtime.PodsimAdvance(next); runtime.PodsimTicked() {
				runtime.PodsimSend(alive[:])
			}
			continue
		}
		report(now, next)
		obey()
	}
}

func report(now, next int64) {
	var idle [8 + 8]byte
	byteorder.LEPutUint64(idle[:], uint64(now))
	byteorder.LEPutUint64(idle[8:], uint64(next))
	Send(Idle, link.wakeUps, idle[:])
	flush()
	link.wakeUps = 0
}

func refuseRawSockets() {
	if RawSockets > 0 {
		RawSockets = 0
		Refuse("open a socket with a system call of its own")
	}
}

func flush() {
	refuseRawSockets()
	runtime.PodsimPin()
	runtime.PodsimSend(link.unsent)
	link.unsent = link.unsent[:0]
	runtime.PodsimUnpin()
}

func obey() {
	var header [OrderHeader]byte
	runtime.PodsimReceive(header[:])
	length := int(byteorder.LEUint32(header[16:]))
	if cap(link.order) < length {
		link.order = make([]byte, length)
	}
	frames := link.order[:length]
	runtime.PodsimReceive(frames)
	now := runtime.PodsimAdvance(int64(byteorder.LEUint64(header[:])))
	link.horizon = int64(byteorder.LEUint64(header[8:]))
	if length == 0 {
		link.wakeUps++
	}
	for len(frames) > 0 {
		kind, number, end := Kind(frames[0]), byteorder.LEUint32(frames[1:]), FrameHeader+byteorder.LEUint32(frames[5:])
		switch {
		case kind == Signal:
			Raise(int(number))
		case kind == Inspect:
			sendStuck(0, now-int64(number)*second)
			runtime.PodsimPollers(func(id uint64) { Send(Polls, uint32(id), nil) })
		case OnFrame != nil:
			OnFrame(kind, number, frames[FrameHeader:end])
		}
		frames = frames[end:]
	}
}
