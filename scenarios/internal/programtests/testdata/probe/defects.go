package main

import (
	"log"
	"net"
	"sync"
	"time"

	"sigs.k8s.io/controller-runtime/recoverer"
)

var (
	kept [][]byte
	lock sync.Mutex
)

func misbehave(word string) {
	map[string]func(){
		"panic": dereferenceNil, "recurse": func() { recurse(0) }, "spin": spin, "hoard": hoard, "lock-twice": lockTwice,
		"poll-for-ever": pollForEver, "hold-lock": holdLock, "wait-for-ever": waitForEver, "write-for-ever": writeForEver, "dial-for-ever": dialForEver,
		"panic-unlogged": func() { recoverer.Call(dereferenceNil) }, "recover": recoverItself, "spin-quietly": spinQuietly,
	}[word]()
}

func dereferenceNil() {
	var object *configMap
	log.Print(object.Data)
}

// recoverItself is no defect: parsers and encoders do this.
func recoverItself() {
	defer func() { _ = recover() }()
	dereferenceNil()
}

func recurse(depth int) int { return recurse(depth+1) + 1 }

func spin() {
	for i := 0; ; i++ {
		if i%1000 == 0 {
			println("still at it")
		}
	}
}

func spinQuietly() {
	for {
	}
}

func pollForEver() { pollUntil(nil) }

func pollUntil(done <-chan time.Time) {
	for {
		select {
		case <-done:
			return
		default:
		}
	}
}

func hoard() {
	for {
		kept = append(kept, make([]byte, 1<<20))
	}
}

func lockTwice() {
	lock.Lock()
	lock.Lock()
}

// holdLock is no defect: its second goroutine waits for long, but not for good.
func holdLock() {
	lock.Lock()
	time.AfterFunc(5*time.Minute, lock.Unlock)
	go lock.Lock()
}

func waitForEver() { <-make(chan struct{}) }

func writeForEver() {
	for {
		_ = write("PATCH", configMaps+"/subject", map[string]any{})
	}
}

func dialForEver() {
	for {
		_, _ = net.Dial("tcp", "127.0.0.1:1")
	}
}
