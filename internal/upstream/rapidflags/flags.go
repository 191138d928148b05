package rapidflags

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"
)

// Flags are values for rapid's flags, by their names after "rapid.".
type Flags map[string]string

const prefix = "rapid."

// The flags belong to the process, so checks take turns.
var oneAtATime sync.Mutex

// Check is [rapid.Check] with some flags set for its duration. If rapid lacks one, it checks nothing and returns an error.
func Check(t rapid.TB, flags Flags, property func(*rapid.T)) error {
	oneAtATime.Lock()
	defer oneAtATime.Unlock()
	for name, value := range flags {
		setting := flag.Lookup(prefix + name)
		if setting == nil {
			return fmt.Errorf("this version of pgregory.net/rapid has no flag -%s%s, which podsim needs", prefix, name)
		}
		defer setting.Value.Set(setting.Value.String()) //nolint:errcheck // It takes its own text.
		if err := setting.Value.Set(value); err != nil {
			return fmt.Errorf("this version of pgregory.net/rapid refuses -%s%s=%s: %w", prefix, name, value, err)
		}
	}
	rapid.Check(t, property)
	return nil
}

// Settings are those of rapid's that mean something to an exploration. One that the user has not set is zero.
type Settings struct {
	Checks     int
	Seed       uint64
	ShrinkTime time.Duration
}

// Given returns what the user has set, by a flag or in the environment.
func Given() Settings {
	oneAtATime.Lock()
	defer oneAtATime.Unlock()
	return Settings{given[int]("checks"), given[uint64]("seed"), given[time.Duration]("shrinktime")}
}

// given relies on rapid's making a variable the default of its flag.
func given[T any](name string) (value T) {
	_, set := os.LookupEnv("RAPID_" + strings.ToUpper(name))
	flag.Visit(func(f *flag.Flag) { set = set || f.Name == prefix+name })
	if f := flag.Lookup(prefix + name); set && f != nil {
		value, _ = f.Value.(flag.Getter).Get().(T)
	}
	return value
}

// shortDivisor is what rapid divides the number of checks by under -short.
const shortDivisor = 5

// OneRun returns the flags that make exactly the run of one seed, whatever the user has set.
func OneRun(seed uint64) Flags {
	// rapid asks testing for -short, which a command has not set up.
	testing.Init()
	if !flag.Parsed() {
		_ = flag.CommandLine.Parse(nil) // no arguments, no error
	}
	checks := 1
	if testing.Short() {
		checks = shortDivisor
	}
	return Flags{"seed": fmt.Sprint(seed), "checks": fmt.Sprint(checks), "nofailfile": "true", "failfile": ""}
}
