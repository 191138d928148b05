package podnet

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	apirequest "k8s.io/apiserver/pkg/endpoints/request"

	"github.com/podsim/podsim/internal/cluster/authority"
	"github.com/podsim/podsim/internal/cluster/clients"
	"github.com/podsim/podsim/internal/cluster/route"
)

// proxyDialLimit is how long kube-apiserver tries to connect.
const proxyDialLimit = 30 * time.Second

// APIProxy is a transport to the API server that serves pods/proxy and services/proxy in its place, unless the nodes are real.
// A real API server would dial the fake pod's address.
type APIProxy struct {
	// Network returns the run's, which is made after its transports.
	Network func() *Network
	// Server carries the requests of one user.
	Server http.RoundTripper
}

// RoundTrip implements [http.RoundTripper].
func (p APIProxy) RoundTrip(req *http.Request) (*http.Response, error) {
	if !strings.Contains(req.URL.Path, "/proxy") {
		return p.Server.RoundTrip(req)
	}
	n := p.Network()
	info, _ := route.Of(req)
	if n.o.Kubelet == nil || info.Subresource != "proxy" || info.APIGroup != "" || info.Resource != "pods" && info.Resource != "services" {
		return p.Server.RoundTrip(req)
	}
	switch allowed, err := p.allows(req, info); {
	case err != nil:
		return nil, err
	case !allowed: // The server then says why.
		return p.Server.RoundTrip(req)
	}
	n.CatchUp(req.Context())
	scheme, address, failure := n.locate(info)
	if failure != nil {
		return clients.StatusResponse(req, failure.ErrStatus), nil //nolint:nilerr // It is the server's answer.
	}
	resp, err := n.forward(req, scheme, address, strings.Join(info.Parts[3:], "/"))
	if err != nil && req.Context().Err() == nil {
		return clients.StatusResponse(req, apierrors.NewServiceUnavailable("error trying to reach service: "+err.Error()).ErrStatus), nil
	}
	return resp, err
}

// allows asks the API server whether it would authorize a request.
func (p APIProxy) allows(req *http.Request, info *apirequest.RequestInfo) (bool, error) {
	review := authorizationv1.SelfSubjectAccessReview{
		TypeMeta: metav1.TypeMeta{APIVersion: "authorization.k8s.io/v1", Kind: "SelfSubjectAccessReview"},
		Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: &authorizationv1.ResourceAttributes{
			Namespace: info.Namespace, Verb: info.Verb, Resource: info.Resource, Subresource: info.Subresource, Name: info.Name,
		}},
	}
	body, _ := json.Marshal(review) // A review always encodes.
	ask := req.Clone(req.Context())
	ask.Method, ask.Body, ask.GetBody, ask.ContentLength = http.MethodPost, io.NopCloser(bytes.NewReader(body)), nil, int64(len(body))
	ask.URL.Path, ask.URL.RawPath, ask.URL.RawQuery = "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews", "", ""
	ask.Header, ask.TransferEncoding = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json"}}, nil
	for name, values := range req.Header {
		if namesUser(name) {
			ask.Header[name] = values
		}
	}
	resp, err := p.Server.RoundTrip(ask)
	if err != nil {
		return false, err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusCreated { // Whoever may not ask that may not make the request either.
		return false, nil
	}
	err = json.NewDecoder(resp.Body).Decode(&review)
	return review.Status.Allowed, err
}

// namesUser reports whether a header is for the API server alone.
func namesUser(header string) bool {
	return header == "Authorization" || header == clients.ActorHeader || strings.HasPrefix(header, "Impersonate-")
}

// locate finds where a request for a proxy leads, with kube-apiserver's errors.
func (n *Network) locate(info *apirequest.RequestInfo) (scheme, address string, failure *apierrors.StatusError) {
	scheme, name, port, valid := utilnet.SplitSchemeNamePort(info.Name)
	if !valid {
		return "", "", apierrors.NewBadRequest(fmt.Sprintf("invalid %s request %q", strings.TrimSuffix(info.Resource, "s"), info.Name))
	}
	scheme = cmp.Or(scheme, "http")
	n.mu.Lock()
	defer n.mu.Unlock()
	if key := (types.NamespacedName{Namespace: info.Namespace, Name: name}); info.Resource == "pods" {
		address, failure = n.locatePod(key, scheme, port)
	} else {
		address, failure = n.locateService(key, port, info.Name)
	}
	return scheme, address, failure
}

func (n *Network) locatePod(key types.NamespacedName, scheme, port string) (string, *apierrors.StatusError) {
	pod := n.pods[key]
	switch {
	case pod == nil:
		return "", apierrors.NewNotFound(corev1.Resource("pods"), key.Name)
	case pod.Status.PodIP == "":
		return "", apierrors.NewBadRequest("address not allowed")
	}
	for _, c := range pod.Spec.Containers {
		if port == "" && len(c.Ports) > 0 {
			port = fmt.Sprint(c.Ports[0].ContainerPort)
		}
	}
	return net.JoinHostPort(pod.Status.PodIP, cmp.Or(port, map[string]string{"http": "80", "https": "443"}[scheme])), nil
}

// locateService takes a port's name or number. Unlike kube-proxy, the API server never falls back on a pod that is being deleted.
func (n *Network) locateService(key types.NamespacedName, port, asked string) (string, *apierrors.StatusError) {
	service := n.services[key]
	if service == nil {
		return "", apierrors.NewNotFound(corev1.Resource("services"), key.Name)
	}
	if number, err := strconv.Atoi(port); err == nil {
		i := slices.IndexFunc(service.Spec.Ports, func(p corev1.ServicePort) bool { return int(p.Port) == number })
		if i < 0 {
			return "", apierrors.NewServiceUnavailable(fmt.Sprintf("no service port %d found for service %q", number, key.Name))
		}
		port = service.Spec.Ports[i].Name
	}
	ready := slices.DeleteFunc(n.endpointsOf(service), func(e endpoint) bool { return !e.ready || e.ports[port] == 0 })
	if len(ready) == 0 {
		return "", apierrors.NewServiceUnavailable(fmt.Sprintf("no endpoints available for service %q", asked))
	}
	e := n.oneOf(service, ready)
	return net.JoinHostPort(e.ip, fmt.Sprint(e.ports[port])), nil
}

func (n *Network) forward(req *http.Request, scheme, address, path string) (*http.Response, error) {
	out := req.Clone(req.Context())
	if out.URL.Path = "/" + path; path != "" && strings.HasSuffix(req.URL.Path, "/") {
		out.URL.Path += "/"
	}
	out.URL.Scheme, out.URL.Host, out.URL.RawPath = scheme, address, ""
	maps.DeleteFunc(out.Header, func(name string, _ []string) bool { return namesUser(name) })
	transport := singleUse(func(_ context.Context, network, address string) (net.Conn, error) {
		ctx, cancel := context.WithTimeout(req.Context(), proxyDialLimit)
		defer cancel()
		conn, err := n.dial(ctx, network, address)
		if err != nil {
			_ = n.turn(req.Context(), delivery("give up on "+address)) // A timer may have ended it. It has failed in any case.
			return nil, dialError(network, address, err)
		}
		return conn, nil
	})
	transport.TLSClientConfig = &tls.Config{InsecureSkipVerify: true, Rand: authority.NoChance()} //nolint:gosec // as in kube-apiserver
	resp, err := transport.RoundTrip(out)
	if err == nil {
		resp.Request, resp.Close = req, false
	}
	return resp, err
}
