package upstream

import (
	"context"
	"errors"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"sigs.k8s.io/controller-runtime/pkg/webhook"
)

// expectMismatch wants an error that names the library, its linked version and what is missing.
func expectMismatch(t *testing.T, err error, library Library, missing string) {
	t.Helper()
	var mismatch *MismatchError
	says := regexp.MustCompile(regexp.QuoteMeta(library.Module) + ` (v|go)\d+\.\d+.*` + regexp.QuoteMeta(missing))
	if !errors.As(err, &mismatch) || !says.MatchString(err.Error()) {
		t.Errorf("got %v, want a mismatch that matches %s", err, says)
	}
}

// replace sets a variable for the length of a test.
func replace[T any](t *testing.T, variable *T, value T) {
	before := *variable
	t.Cleanup(func() { *variable = before })
	*variable = value
}

func TestTheLinkedLibrariesPassEveryCheck(t *testing.T) {
	replace(t, &utilruntime.ErrorHandlers, utilruntime.ErrorHandlers)
	if err := errors.Join(CheckControllerRuntime(), PrepareVirtualClock()); err != nil {
		t.Error(err)
	}
}

func TestABubbleHasAVirtualClockAndReportsADeadlock(t *testing.T) {
	if deadlocked, err := RunInBubble(func() { time.Sleep(24 * time.Hour) }); deadlocked || err != nil {
		t.Errorf("a sleep gave %t, %v", deadlocked, err)
	}
	if deadlocked, err := RunInBubble(func() { go func() { select {} }() }); !deadlocked || err != nil {
		t.Errorf("a leak gave %t, %v", deadlocked, err)
	}
}

func receive(from chan struct{}) { <-from }

func TestADumpGivesStatesAndFrames(t *testing.T) {
	if id := CurrentBubble(); id != "" {
		t.Errorf("outside a bubble, got %q", id)
	}
	expectMismatch(t, awaitBlocked(""), goRuntime, "synctest bubble")
	synctest.Test(t, func(t *testing.T) {
		release := make(chan struct{})
		defer close(release)
		go receive(release)
		synctest.Wait()
		all := CurrentBubble().Goroutines()
		if !slices.ContainsFunc(all, func(g Goroutine) bool {
			top := g.Frames()[0]
			return g.DurablyBlocked() && g.Waiting() && !g.OnMutex() &&
				strings.HasSuffix(top.Function, "/upstream.receive") && regexp.MustCompile(`upstream_test\.go:\d+$`).MatchString(top.Location)
		}) {
			t.Errorf("no goroutine is blocked in receive: %v", all)
		}
		if !slices.ContainsFunc(all, func(g Goroutine) bool { return !g.DurablyBlocked() && !g.Waiting() }) {
			t.Errorf("no goroutine runs: %v", all)
		}
	})
}

func TestARenamedBroadcasterMethodIsAMismatch(t *testing.T) {
	if UnderBroadcasterLock() {
		t.Error("a test is taken for the broadcaster")
	}
	replace(t, &lockedMethods, []string{"finishSeries", "formerName"})
	expectMismatch(t, checkBroadcaster(), clientGo, "formerName")
}

func TestOnlyTheErrorBackoffIsDropped(t *testing.T) {
	var ownCalls int
	own := func(context.Context, error, string, ...any) { ownCalls++ }
	replace(t, &utilruntime.ErrorHandlers, append(slices.Clone(utilruntime.ErrorHandlers), own))
	if err := dropErrorBackoff(); err != nil || len(utilruntime.ErrorHandlers) != 2 {
		t.Fatalf("%d handlers are left: %v", len(utilruntime.ErrorHandlers), err)
	}
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		utilruntime.HandleError(errors.New("a sample error"))
		if took := time.Since(began); took != 0 || ownCalls != 1 {
			t.Errorf("it took %s, and called the program's handler %d times", took, ownCalls)
		}
	})

	utilruntime.ErrorHandlers = []utilruntime.ErrorHandler{utilruntime.HandleErrorWithContext}
	expectMismatch(t, dropErrorBackoff(), apimachinery, "HandleErrorWithContext")
}

func TestASeedWithoutEffectIsAMismatch(t *testing.T) {
	t.Setenv("GODEBUG", "randseednop=1")
	expectMismatch(t, checkRandSeed(), goRuntime, "math/rand.Seed")
	if err := enableRandSeed(); err != nil {
		t.Error(err)
	}
}

func TestAPanicThatIsNotLoggedIsAMismatch(t *testing.T) {
	own := func(context.Context, any) { t.Error("the program's own handler was called") }
	replace(t, &utilruntime.PanicHandlers, []func(context.Context, any){own})
	expectMismatch(t, checkPanicLog(), apimachinery, panicMessage)
}

func TestTheWebhookServerLooksWhereTheCertificateIs(t *testing.T) {
	server := webhook.NewServer(webhook.Options{}).(*webhook.DefaultServer)
	server.Register("/", http.NotFoundHandler()) // This fills in the defaults.
	if o := server.Options; o.CertDir != ServingCertDir(os.TempDir()) || o.CertName != ServingCertFile || o.KeyName != ServingKeyFile {
		t.Errorf("it looks for %s and %s in %s", o.CertName, o.KeyName, o.CertDir)
	}
}
