package bubble

import (
	cryptorand "crypto/rand"
	"encoding/binary"
	mathrand "math/rand"
	"math/rand/v2"
	"sync"

	"github.com/google/uuid"
	utilrand "k8s.io/apimachinery/pkg/util/rand"
)

// seedSources seeds the process's random sources, and entropy with them.
func seedSources(entropy *lockedReader, seed, epoch uint64) {
	var key [32]byte
	copy(key[:], binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, seed), epoch))
	source := rand.NewChaCha8(key)
	mathrand.Seed(int64(source.Uint64() >> 1)) //nolint:staticcheck // Libraries draw from the global source.
	utilrand.Seed(int64(source.Uint64() >> 1))
	entropy.set(source)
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
