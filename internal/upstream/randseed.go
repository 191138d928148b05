package upstream

import (
	"math/rand"
	"os"
	"strings"
)

const (
	// seedSetting is the GODEBUG setting without which math/rand.Seed does nothing.
	seedSetting = "randseednop=0"
	// seedTries allows for other goroutines that draw a number in the middle of a try.
	seedTries = 100
)

// enableRandSeed makes math/rand.Seed take effect. The Kubernetes libraries draw their jitter from the global source.
func enableRandSeed() error {
	if err := os.Setenv("GODEBUG", strings.TrimPrefix(os.Getenv("GODEBUG")+","+seedSetting, ",")); err != nil {
		return err
	}
	return checkRandSeed()
}

func checkRandSeed() error {
	for range seedTries {
		seed := rand.Int63()
		rand.Seed(seed) //nolint:staticcheck // This is the call under test.
		if rand.Int63() == rand.New(rand.NewSource(seed)).Int63() {
			return nil
		}
	}
	return goRuntime.Mismatch("math/rand.Seed to take effect under GODEBUG=%s", seedSetting)
}
