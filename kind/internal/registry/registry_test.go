package registry

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/distribution/reference"
	"github.com/opencontainers/go-digest"

	"github.com/podsim/podsim/internal/script"
)

const host = "registry.test:5000"

// offerOf returns a registry, and the path of the repository that it offers.
func offerOf(t *testing.T, script script.Pull) (r *Registry, repository string, withdraw func()) {
	t.Helper()
	image, err := reference.ParseDockerRef("example.test/team/app:7")
	if err != nil {
		t.Fatal(err)
	}
	r = New(host, "untrusted.test", NewImages([]byte("program")))
	name, withdraw := r.Offer(image, false, script, nil)
	if want := host + "/pull-1/team/app:7"; name != want {
		t.Fatalf("offered %s, want %s", name, want)
	}
	return r, "/v2/pull-1/team/app", withdraw
}

func get(r *Registry, path string) *httptest.ResponseRecorder {
	response := httptest.NewRecorder()
	r.ServeHTTP(response, httptest.NewRequest(http.MethodGet, path, nil))
	return response
}

func TestServesWhatItsManifestNames(t *testing.T) {
	r, repository, _ := offerOf(t, script.Pull{})
	type descriptor struct {
		Digest digest.Digest
		Size   int
	}
	var manifest struct {
		Config descriptor
		Layers []descriptor
	}
	if err := json.Unmarshal(get(r, repository+"/manifests/7").Body.Bytes(), &manifest); err != nil || len(manifest.Layers) != 1 {
		t.Fatalf("manifest %+v: %v", manifest, err)
	}
	for _, want := range append(manifest.Layers, manifest.Config) {
		blob := get(r, repository+"/blobs/"+want.Digest.String()).Body.Bytes()
		if got := (descriptor{digest.FromBytes(blob), len(blob)}); got != want {
			t.Errorf("served %v for %v", got, want)
		}
	}
}

func TestPullsGoAsScripted(t *testing.T) {
	for name, c := range map[string]struct {
		script script.Pull
		want   []int
	}{
		"not found for ever": {script.Pull{Error: script.PullNotFound}, []int{404, 404, 404}},
		"unauthorized once":  {script.Pull{Error: script.PullUnauthorized, Times: 1}, []int{401, 200, 200}},
		"slowly, twice":      {script.Pull{Error: script.PullUnavailable, Times: 2, Takes: time.Minute}, []int{503, 503, 200}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				r, repository, _ := offerOf(t, c.script)
				var got []int
				for range c.want {
					began := time.Now()
					code := get(r, repository+"/manifests/7").Code
					if took := time.Since(began); took != c.script.Takes {
						t.Errorf("a pull took %s", took)
					}
					if retried := get(r, repository+"/manifests/7").Code; retried != code {
						t.Errorf("the runtime's own retry got %d after %d", retried, code)
					}
					got = append(got, code)
					time.Sleep(10 * time.Second)
				}
				if !slices.Equal(got, c.want) {
					t.Errorf("pulls got %v, want %v", got, c.want)
				}
			})
		})
	}
}

func TestWithdrawnOfferIsForgotten(t *testing.T) {
	r, repository, withdraw := offerOf(t, script.Pull{})
	withdraw()
	if code := get(r, repository+"/manifests/7").Code; code != http.StatusNotFound || len(r.offers) != 0 {
		t.Errorf("got %d, with %d offers kept", code, len(r.offers))
	}
}

func TestEndlessRefusalNamesAClosedPort(t *testing.T) {
	image, _ := reference.ParseDockerRef("app")
	name, _ := New(host, "untrusted.test", NewImages(nil)).Offer(image, false, script.Pull{Error: script.PullRefused}, nil)
	if !strings.HasPrefix(name, closedPort+"/") {
		t.Errorf("offered %s", name)
	}
}

func TestAFailingPullIsThrottledOrSentToTheUntrustedHost(t *testing.T) {
	r, repository, _ := offerOf(t, script.Pull{Error: script.PullRateLimited})
	if got := get(r, repository+"/manifests/7").Code; got != http.StatusTooManyRequests {
		t.Errorf("rateLimited: got %d", got)
	}
	r, repository, _ = offerOf(t, script.Pull{Error: script.PullCertificate})
	if got := get(r, repository+"/manifests/7").Header().Get("Location"); got != "https://untrusted.test"+repository+"/manifests/7" {
		t.Errorf("certificate: sent to %q", got)
	}
}
