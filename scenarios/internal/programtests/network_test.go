package programtests

import (
	"bytes"
	"net"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/scenarios/explore"
	"github.com/podsim/podsim/sim/trace"
)

func TestAProgramReachesNothingButPodsim(t *testing.T) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	address := listener.Addr().String()
	result := run(t, oneProbe, order("escape "+address)+"expect: {absent: true, within: 1s}")
	if answer, _ := did(t, result); answer != "0 open" {
		t.Errorf("the probe found %s", answer)
	}
	_ = listener.SetDeadline(time.Now().Add(10 * time.Millisecond))
	if _, err := listener.Accept(); err == nil {
		t.Error("the probe has connected")
	}
	reopened, err := trace.Read("stored", bytes.NewReader(stored(t, result)))
	if err != nil {
		t.Fatal(err)
	}
	var refusals []string
	for _, entry := range reopened.Entries {
		if entry.Type == trace.Refused {
			refusals = append(refusals, entry.Refusal)
		}
	}
	want := []string{
		"probe could not connect to " + address, "probe could not connect to registry.invalid:443",
		"probe could not connect to " + address + " over udp", "probe could not connect to /no/such/socket over unix",
		"probe could not look up db.invalid", "probe could not look up peers.invalid", "probe could not run /bin/true",
		"probe could not open a socket with a system call of its own",
	}
	if diff := cmp.Diff(slices.Sorted(slices.Values(want)), slices.Sorted(slices.Values(refusals))); diff != "" {
		t.Error(diff)
	}
	mustContain(t, result.Report(""), "probe could not connect to registry.invalid:443")
}

func TestAProgramIsAsInAPod(t *testing.T) {
	t.Setenv("OF_THIS_MACHINE", "x")
	const processes = `[{name: probe, go: PROGRAMS/probe, env: {FLAG: "${inPod}", GOMAXPROCS: "4"}, args: [in-cluster, env OF_THIS_MACHINE,
  env FLAG, read /var/run/secrets/kubernetes.io/serviceaccount/namespace]}]
serviceAccount: operators/manager
setup: [PROGRAMS/rights.yaml]`
	result := mustPass(t, run(t, processes, "wait: 1s"))
	mustContain(t, logOf(result), "v1.34.3+podsim", "[probe] <>", "[probe] <true>", "[probe] operators <nil>")
	created := func(e trace.Entry) bool { return e.Object != nil && e.Object.String() == "Namespace/operators" }
	if !slices.ContainsFunc(result.Trace.Entries, created) {
		t.Error("the account's namespace was not created")
	}
}

func TestARefusalIsShownThoughTheProgramEndsAtOnce(t *testing.T) {
	result := run(t, oneProbe, "create: {data: {do: look-up-or-die db.invalid}}")
	mustContain(t, result.Report(""), "probe could not look up db.invalid", "exit status 1")
}

func TestARefusalIsShownThoughAllHolds(t *testing.T) {
	const refusal = "probe could not connect to registry.invalid:80"
	scenario := load(t, `[{name: probe, go: PROGRAMS/probe, args: ["get http://registry.invalid"]}]`, "wait: 1s")
	mustContain(t, mustPass(t, scenarios.Run(t.Context(), scenario, scenarios.RunOptions{})).String(), refusal)
	var coverage explore.Coverage
	explorer := explore.New(scenario.Target, explore.Options{})
	for _, seed := range []uint64{1, 2} {
		outcome, err := explorer.Try(t.Context(), seed, nil)
		if err != nil {
			t.Fatal(err)
		}
		coverage.Add(outcome.Coverage)
	}
	mustContain(t, coverage.Summary(scenario.Target), "In 2 of 2 runs, "+refusal)
}
