package rapidflags_test

import (
	"flag"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/podsim/podsim/internal/upstream/rapidflags"
)

func draws(t *testing.T, flags rapidflags.Flags) (drawn []int) {
	if err := rapidflags.Check(t, flags, func(t *rapid.T) { drawn = append(drawn, numbers.Draw(t, "n")) }); err != nil {
		t.Fatal(err)
	}
	return drawn
}

var numbers = rapid.Int()

// A finding is shrunk by a check that must begin with the very plan that Example gave for its seed.
func TestOneRunIsTheSeedsExample(t *testing.T) {
	short := flag.Lookup("test.short").Value
	defer short.Set(short.String()) //nolint:errcheck // It takes its own text.
	for _, value := range []string{"false", "true"} {
		if err := short.Set(value); err != nil {
			t.Fatal(err)
		}
		if got, want := draws(t, rapidflags.OneRun(42)), []int{numbers.Example(42)}; !slices.Equal(got, want) {
			t.Errorf("with -short=%s rapid drew %v, want %v", value, got, want)
		}
	}
}

func TestFlagsApplyAndAreRestored(t *testing.T) {
	before := flag.Lookup("rapid.checks").Value.String()
	flags := rapidflags.Flags{"checks": "35", "seed": "3"}
	first, second := draws(t, flags), draws(t, flags)
	if len(first) != 35 && !testing.Short() || !slices.Equal(first, second) {
		t.Errorf("two checks drew %v and %v", first, second)
	}
	if after := flag.Lookup("rapid.checks").Value.String(); after != before {
		t.Errorf("-rapid.checks was %s, and is left at %s", before, after)
	}
}

func TestOnlyWhatTheUserHasSetIsGiven(t *testing.T) {
	if given := rapidflags.Given(); given != (rapidflags.Settings{}) {
		t.Skipf("the test itself was given %+v", given)
	}
	for _, name := range []string{"CHECKS", "SHRINKTIME"} {
		t.Setenv("RAPID_"+name, "read when rapid was loaded")
	}
	if given := rapidflags.Given(); given != (rapidflags.Settings{Checks: 100, ShrinkTime: 30 * time.Second}) {
		t.Errorf("got %+v", given)
	}
}

func TestAFlagThatHasGoneIsAnError(t *testing.T) {
	err := rapidflags.Check(t, rapidflags.Flags{"gone": "1"}, func(*rapid.T) { t.Error("it checked all the same") })
	if err == nil || !strings.Contains(err.Error(), "no flag -rapid.gone") {
		t.Errorf("got %v", err)
	}
}
