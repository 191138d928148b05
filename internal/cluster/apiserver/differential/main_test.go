package differential

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"runtime/debug"
	"slices"
	"strconv"
	"testing"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"pgregory.net/rapid"

	"github.com/podsim/podsim/internal/cluster/apiserver"
	"github.com/podsim/podsim/internal/cluster/controlplane"
	"github.com/podsim/podsim/internal/release"
)

const batchSize = 50

var (
	sequences = flag.Int("sequences", 300, "how many request sequences to compare, at least")
	seed      = flag.Uint64("seed", 1, "the seed of the sequences")

	realHost      string
	realTransport http.RoundTripper
	schemas       *apiserver.Schemas
	// realRelease is that of the real server, which the one in memory is told to follow.
	realRelease release.Release
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestMain(m *testing.M) {
	if err := run(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(m *testing.M) (err error) {
	plane, err := controlplane.Start(context.Background(), controlplane.Options{ServiceAccounts: true})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, plane.Stop()) }()
	realHost, realTransport = plane.Config.Host, must(rest.TransportFor(plane.Config))
	version := text(newSide(realHost, realTransport).send(get("/version")).Body, "gitVersion")
	var known bool
	if realRelease, known = release.Nearest(version); !known {
		return fmt.Errorf("the memory API server cannot follow kube-apiserver %s", version)
	}
	hooks = startHookServer()
	defer hooks.Close()
	toHooks := func(address string) controlplane.Connect {
		if address != hooks.Listener.Addr().String() {
			return nil
		}
		return func(ctx context.Context) (net.Conn, error) { return new(net.Dialer).DialContext(ctx, "tcp", address) }
	}
	defer plane.Egress().Route(toHooks, func(string) {})()
	if err := installDefinitions(); err != nil {
		return err
	}
	debug.SetGCPercent(800) // The heap is small, and nearly all garbage.
	m.Run()
	return nil
}

func installDefinitions() error {
	widgets := parse(string(must(os.ReadFile("../testdata/widgets.yaml"))))
	gadgets := merged(parse(string(must(os.ReadFile("testdata/gadgets.yaml")))),
		object{"spec": object{"conversion": object{"webhook": object{"clientConfig": hooks.clientConfig("/convert")}}}})
	server := newSide(realHost, realTransport)
	var crds []*apiextensionsv1.CustomResourceDefinition
	for _, source := range []object{widgets, gadgets} {
		crd := &apiextensionsv1.CustomResourceDefinition{}
		crds = append(crds, must(crd, json.Unmarshal(must(json.Marshal(source)), crd)))
		server.send(post("/apis/apiextensions.k8s.io/v1/customresourcedefinitions", crd))
	}
	schemas = must(apiserver.Compile(crds))
	return wait.PollUntilContextTimeout(context.Background(), 100*time.Millisecond, time.Minute, true, func(context.Context) (bool, error) {
		// Listing a version starts its watch cache.
		return !slices.ContainsFunc([]string{"v1/widgets", "v1beta1/widgets", "v1/gadgets", "v2/gadgets"}, func(resource string) bool {
			return server.send(get("/apis/example.com/"+resource+"?resourceVersion=0")).Code != http.StatusOK
		}), nil
	})
}

func TestRandomSequencesGetTheSameAnswers(t *testing.T) {
	forEachBatch(t, loadSubjects(), *sequences, func(t *rapid.T, s *subject) { runSequence(t, newPair(t), s) })
}

func forEachBatch(t *testing.T, subjects []*subject, sequences int, run func(*rapid.T, *subject)) {
	cutShort, completed, codes = 0, 0, map[int]int{}
	total := 0
	for _, s := range subjects {
		total += s.Weight
	}
	replaying := flag.Lookup("rapid.seed").Value.String() != "0"
	seeds := rand.New(rand.NewPCG(*seed, 0))
	for _, s := range subjects {
		// rapid stops at its first failure. In batches, one long run shows every difference.
		for batch, left := 1, (sequences*s.Weight+total-1)/total; left > 0; batch, left = batch+1, left-batchSize {
			if next := seeds.Uint64(); !replaying {
				must(0, flag.Set("rapid.seed", strconv.FormatUint(next, 10)))
			}
			t.Run(fmt.Sprintf("%s-%d", s.Name, batch), func(t *testing.T) {
				must(0, flag.Set("rapid.checks", strconv.Itoa(min(left, batchSize))))
				rapid.Check(t, func(t *rapid.T) { run(t, s) })
			})
		}
	}
	t.Logf("compared %d sequences, and %d more up to a listed difference; answers by status: %v", completed, cutShort, codes)
	if cutShort > completed/10 {
		t.Error("so many sequences were cut short that a real difference may hide among them")
	}
}
