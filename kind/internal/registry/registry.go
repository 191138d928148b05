package registry

import (
	"bytes"
	"context"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/distribution/reference"
	"github.com/opencontainers/go-digest"

	"github.com/podsim/podsim/internal/script"
)

// closedPort is on the node itself, where nothing listens on it.
const closedPort = "127.0.0.1:1"

// samePull is how soon after a failed request another is taken for the runtime's own retry. The
// kubelet waits at least ten seconds between pulls.
const samePull = 5 * time.Second

// rootSuffix ends the prefix of an image whose user is root.
const rootSuffix = "-root"

var route = regexp.MustCompile(`^/v2/(([^/]+)/.+)/(manifests|blobs)/([^/]+)$`)

// Registry is the read side of the OCI distribution API. A request for a pull does not say which
// pod it is for, so each offer has a repository prefix of its own.
type Registry struct {
	host, untrustedHost string
	images              *Images

	mu     sync.Mutex
	offers map[string]*offer
	made   int
}

type offer struct {
	pull       script.Pull
	hasSecret  func(context.Context) bool
	failures   int
	lastFailed time.Time
}

// New returns a Registry that nodes reach at host. At untrustedHost they must find a certificate of an unknown authority.
func New(host, untrustedHost string, images *Images) *Registry {
	return &Registry{host: host, untrustedHost: untrustedHost, images: images, offers: map[string]*offer{}}
}

// Offer returns a name like image's, pulls of which go as scripted until it is withdrawn. If the script names a
// Secret, hasSecret is asked at each pull: what the Secret holds is for some other registry, so a kubelet would not send it.
func (r *Registry) Offer(
	image reference.Named, root bool, pull script.Pull, hasSecret func(context.Context) bool,
) (name string, withdraw func()) {
	tag := "latest"
	if tagged, ok := image.(reference.Tagged); ok {
		tag = tagged.Tag()
	}
	rest := "/" + reference.Path(image) + ":" + tag
	if pull.Error == script.PullRefused && pull.Times == 0 && pull.Takes == 0 {
		return closedPort + rest, func() {}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.made++
	prefix := "pull-" + strconv.Itoa(r.made)
	if root {
		prefix += rootSuffix
	}
	r.offers[prefix] = &offer{pull: pull, hasSecret: hasSecret}
	return r.host + "/" + prefix + rest, func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(r.offers, prefix)
	}
}

func (r *Registry) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	parts := route.FindStringSubmatch(req.URL.Path)
	if parts == nil {
		http.NotFound(w, req)
		return
	}
	repository, prefix, kind, ref := parts[1], parts[2], parts[3], parts[4]
	// Only the request by tag starts a pull; those by digest continue one.
	if !strings.Contains(ref, ":") && !r.admit(w, req, prefix) {
		return
	}
	var body []byte
	root := strings.HasSuffix(prefix, rootSuffix)
	switch config := r.images.config(repository, root); {
	case kind == "manifests":
		body = r.images.manifest(repository, root)
		w.Header().Set("Content-Type", manifestType)
		w.Header().Set("Docker-Content-Digest", digest.FromBytes(body).String())
	case ref == digest.FromBytes(config).String():
		body = config
	case ref == r.images.layerID.String():
		body = r.images.layer
	default:
		http.NotFound(w, req)
		return
	}
	http.ServeContent(w, req, "", time.Time{}, bytes.NewReader(body))
}

// admit delays a pull, and then either lets it go on or fails it.
func (r *Registry) admit(w http.ResponseWriter, req *http.Request, prefix string) bool {
	takes, failure := r.nextPull(prefix)
	if failure == "" && !r.isAuthorized(req.Context(), prefix) {
		failure = script.PullUnauthorized
	}
	select {
	case <-time.After(takes):
	case <-req.Context().Done():
		return false
	}
	switch failure {
	case "":
		return true
	case script.PullNotFound:
		w.WriteHeader(http.StatusNotFound)
	case script.PullUnauthorized:
		w.Header().Set("WWW-Authenticate", `Basic realm="podsim"`)
		w.WriteHeader(http.StatusUnauthorized)
	case script.PullUnavailable:
		w.WriteHeader(http.StatusServiceUnavailable)
	case script.PullRateLimited:
		w.WriteHeader(http.StatusTooManyRequests)
	case script.PullCertificate:
		// A handshake does not say which pull it is for, so only those that are to fail get to one.
		http.Redirect(w, req, "https://"+r.untrustedHost+req.URL.Path, http.StatusTemporaryRedirect) //nolint:gosec // The host is podsim's.
	case script.PullRefused:
		// A closed port could neither count nor delay pulls, so hang up instead.
		panic(http.ErrAbortHandler)
	}
	return false
}

func (r *Registry) isAuthorized(ctx context.Context, prefix string) bool {
	r.mu.Lock()
	o := r.offers[prefix]
	r.mu.Unlock()
	return o != nil && (o.pull.Secret == "" || o.hasSecret(ctx))
}

// nextPull says how long a pull takes and how it fails, and counts the failure.
func (r *Registry) nextPull(prefix string) (takes time.Duration, failure script.PullError) {
	r.mu.Lock()
	defer r.mu.Unlock()
	o := r.offers[prefix]
	switch {
	case o == nil:
		return 0, script.PullNotFound
	case time.Since(o.lastFailed) < samePull:
		return 0, o.pull.Error
	case !script.PullFails(o.pull, o.failures):
		return o.pull.Takes, ""
	}
	o.failures++
	o.lastFailed = time.Now().Add(o.pull.Takes)
	return o.pull.Takes, o.pull.Error
}
