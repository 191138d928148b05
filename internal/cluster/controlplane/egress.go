package controlplane

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"sync"
	"time"

	"github.com/podsim/podsim/internal/cluster/conns"
)

// An Egress is the proxy through which kube-apiserver makes every connection but that to etcd: to webhooks, extension
// APIs, Services and pods. It compares addresses as text, so it looks up no name, and it admits none by default.
type Egress struct {
	server *http.Server

	mu     sync.Mutex
	grants map[*grant]bool
}

// Connect opens the connection that the API server has asked for.
type Connect func(context.Context) (net.Conn, error)

type grant struct {
	route   func(address string) Connect
	refused func(address string)
	// lasts ends with the grant.
	lasts context.Context
}

// Route lets the API server reach each address for which route returns something, and tells refused of each attempt
// that nobody has admitted, until end is called. That closes the connections too, which the API server would use again.
func (e *Egress) Route(route func(address string) Connect, refused func(address string)) (end func()) {
	e.mu.Lock()
	defer e.mu.Unlock()
	lasts, revoke := context.WithCancel(context.Background())
	g := &grant{route, refused, lasts}
	e.grants[g] = true
	return func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		delete(e.grants, g)
		revoke()
	}
}

func (e *Egress) admit(address string) (connect Connect, lasts context.Context) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for g := range e.grants {
		if connect := g.route(address); connect != nil {
			return connect, g.lasts
		}
	}
	for g := range e.grants {
		g.refused(address)
	}
	return nil, nil
}

func (e *Egress) tunnel(w http.ResponseWriter, r *http.Request) {
	var connect Connect
	var lasts context.Context
	if r.Method == http.MethodConnect {
		connect, lasts = e.admit(r.RequestURI)
	}
	if connect == nil {
		w.WriteHeader(http.StatusForbidden)
		return
	}
	callee, err := connect(r.Context())
	if err != nil {
		w.WriteHeader(http.StatusBadGateway)
		return
	}
	defer context.AfterFunc(lasts, func() { _ = callee.Close() })()
	conns.Tunnel(w, callee)
}

// startEgress serves on loopback, and writes the file for --egress-selector-config-file. It takes TLS rather than a
// Unix socket, whose path may not be as long as a temporary folder's can be.
func startEgress(configFile, certFile, keyFile string) (*Egress, error) {
	certificate, err := tls.LoadX509KeyPair(certFile, keyFile)
	if err != nil {
		return nil, err
	}
	// It leads to webhook servers that have no port of their own, so it serves only the API server, which has the same key.
	serving := &tls.Config{
		Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12, ClientAuth: tls.RequireAnyClientCert,
		VerifyConnection: func(state tls.ConnectionState) error {
			if !state.PeerCertificates[0].Equal(certificate.Leaf) {
				return errors.New("the client is not the API server")
			}
			return nil
		},
	}
	listener, err := tls.Listen("tcp", "127.0.0.1:0", serving)
	if err != nil {
		return nil, err
	}
	e := &Egress{grants: map[*grant]bool{}}
	e.server = &http.Server{Handler: http.HandlerFunc(e.tunnel), ErrorLog: log.New(io.Discard, "", 0), ReadHeaderTimeout: time.Minute}
	go func() { _ = e.server.Serve(listener) }() // It ends only by Close.

	type fields = map[string]any
	connection := fields{"proxyProtocol": "HTTPConnect", "transport": fields{"tcp": fields{
		"url":       "https://" + listener.Addr().String(),
		"tlsConfig": fields{"caBundle": certFile, "clientCert": certFile, "clientKey": keyFile},
	}}}
	config, err := json.Marshal(fields{
		"apiVersion": "apiserver.k8s.io/v1beta1", "kind": "EgressSelectorConfiguration",
		// Webhooks with a URL count as "controlplane", and all that is behind a Service or on a node as "cluster".
		"egressSelections": []fields{{"name": "controlplane", "connection": connection}, {"name": "cluster", "connection": connection}},
	})
	if err != nil {
		return e, err
	}
	return e, os.WriteFile(configFile, config, 0o600)
}
