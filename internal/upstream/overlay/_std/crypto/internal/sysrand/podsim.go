package sysrand

import "runtime"

func podsimRead(b []byte) {
	for i := range b {
		b[i] = byte(runtime.PodsimRandom())
	}
}
