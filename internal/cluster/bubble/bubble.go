package bubble

import (
	cryptorand "crypto/rand"
	"encoding/binary"
	"fmt"
	mathrand "math/rand"
	"math/rand/v2"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/uuid"
	utilrand "k8s.io/apimachinery/pkg/util/rand"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"github.com/podsim/podsim/sim/trace"
)

// The random sources that a run seeds are the process's, so runs take turns.
var oneAtATime sync.Mutex

var prepareProcess = sync.OnceValue(func() error {
	// The second handler rate-limits by the real time of its last call, which a bubble takes for decades ahead.
	utilruntime.ErrorHandlers = utilruntime.ErrorHandlers[:min(1, len(utilruntime.ErrorHandlers))]
	// Without this, math/rand.Seed does nothing.
	return os.Setenv("GODEBUG", strings.TrimPrefix(os.Getenv("GODEBUG")+",randseednop=0", ","))
})

// A Bubble is the inside of one run.
type Bubble struct {
	seed      uint64
	entropy   *lockedReader
	id        atomic.Pointer[string]
	progress  atomic.Uint64
	abandoned atomic.Bool
}

// Run calls f in a new bubble. If f hangs, Run returns without it, and f never
// gets past its next call of [Bubble.Settle]. A panic in f itself is passed on.
func Run(seed uint64, f func(*Bubble)) (*trace.Defect, error) {
	oneAtATime.Lock()
	defer oneAtATime.Unlock()
	if err := prepareProcess(); err != nil {
		return nil, err
	}
	b := &Bubble{seed: seed, entropy: &lockedReader{}}
	b.Reseed(0)
	defer useEntropy(b.entropy)()

	ended := make(chan ending, 1)
	go b.run(f, ended)
	ticker := time.NewTicker(watchInterval)
	defer ticker.Stop()
	for dog := (watchdog{bubble: b}); ; {
		select {
		case e := <-ended:
			return b.conclude(e)
		case <-ticker.C:
			if defect := dog.check(); defect != nil {
				b.abandoned.Store(true)
				return defect, nil
			}
		}
	}
}

type ending struct {
	returned bool
	panicked string // f's own panic, with its stack
	stranded bool   // synctest found goroutines blocked for good
}

func (b *Bubble) run(f func(*Bubble), ended chan<- ending) {
	var e ending
	defer func() {
		e.stranded = recover() != nil
		ended <- e
	}()
	// synctest wants a T only as a parent to report to, and nothing here reports.
	// A blank one spares commands, benchmarks and Ginkgo specs from finding one.
	synctest.Test(new(testing.T), func(*testing.T) {
		defer func() {
			if r := recover(); r != nil {
				e.panicked = fmt.Sprintf("%v\n\n%s", r, ownStack())
			}
		}()
		b.id.Store(new(ownBubble()))
		f(b)
		e.returned = true
	})
}

func (b *Bubble) conclude(e ending) (*trace.Defect, error) {
	switch {
	case e.panicked != "":
		panic(e.panicked)
	case !e.returned:
		return nil, fmt.Errorf("the run ended in the middle:\n%s", describe(b.goroutines()))
	case !e.stranded:
		return nil, nil
	}
	left := b.goroutines()
	return &trace.Defect{
		Kind:     trace.Leak,
		Summary:  "a goroutine outlived the controller, in " + culprit(left).place(),
		Evidence: describe(left),
	}, nil
}

// Settle returns once every other goroutine of the bubble is blocked.
func (b *Bubble) Settle() {
	synctest.Wait()
	b.progress.Add(1)
	if b.abandoned.Load() {
		select {} // Run has returned, and what this goroutine would touch is no longer its own
	}
}

// Reseed starts the process's random sources afresh, from the run's seed and an
// epoch. Goroutines that start or stop side by side draw from them in no fixed
// order, so the driver reseeds once they have.
func (b *Bubble) Reseed(epoch uint64) {
	var key [32]byte
	binary.LittleEndian.PutUint64(key[:], b.seed)
	binary.LittleEndian.PutUint64(key[8:], epoch)
	source := rand.NewChaCha8(key)
	mathrand.Seed(int64(source.Uint64() >> 1)) //nolint:staticcheck // Libraries draw from the global source.
	utilrand.Seed(int64(source.Uint64() >> 1))
	b.entropy.set(source)
}

// useEntropy replaces the process's source of secure random bytes until undo is called.
func useEntropy(r *lockedReader) (undo func()) {
	system := cryptorand.Reader
	cryptorand.Reader = r
	uuid.SetRand(r)
	return func() {
		cryptorand.Reader = system
		uuid.SetRand(nil)
	}
}

type lockedReader struct {
	mu     sync.Mutex
	source *rand.ChaCha8
}

func (r *lockedReader) set(source *rand.ChaCha8) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.source = source
}

func (r *lockedReader) Read(p []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.source.Read(p)
}
