package rapidflags

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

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

// Defaults returns flags for a number of runs from a seed, except where either is zero or the user has set the flag.
// They also turn rapid's fail file off: a finding's file does its job, and outlives changes to the generators.
func Defaults(runs int, seed uint64) Flags {
	flags := Flags{"nofailfile": "true"}
	if runs > 0 {
		flags["checks"] = fmt.Sprint(runs)
	}
	if seed > 0 {
		flags["seed"] = fmt.Sprint(seed)
	}
	flag.Visit(func(given *flag.Flag) {
		if name, isRapids := strings.CutPrefix(given.Name, prefix); isRapids {
			delete(flags, name)
		}
	})
	for name := range flags {
		if _, given := os.LookupEnv("RAPID_" + strings.ToUpper(name)); given {
			delete(flags, name)
		}
	}
	return flags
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

// HowToReproduce returns the line of a failure of rapid's that names the flags to repeat it, or else all of it.
func HowToReproduce(failure string) string {
	for line := range strings.Lines(failure) {
		if strings.HasPrefix(line, "To ") {
			return line
		}
	}
	return failure
}
