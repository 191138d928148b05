package machine

import (
	"flag"
	"os"
	"testing"
)

// TestMain makes the properties the same on every run, unless -rapid.seed asks for others.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}
