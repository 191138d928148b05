package controlplane

import (
	"crypto/tls"
	"encoding/json"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"slices"
	"sync"
	"time"
)

// An Egress is the proxy through which kube-apiserver makes every connection but that to etcd: to webhooks, extension
// APIs, Services and pods. It compares addresses as text, so it looks up no name, and it admits none by default.
type Egress struct {
	server *http.Server

	mu     sync.Mutex
	grants map[*grant]bool
}

type grant struct {
	addresses []string
	refused   func(address string)
}

// Admit lets the API server dial these addresses, and tells refused of each attempt that nobody has admitted, until
// end is called.
func (e *Egress) Admit(addresses []string, refused func(address string)) (end func()) {
	e.mu.Lock()
	defer e.mu.Unlock()
	g := &grant{addresses, refused}
	e.grants[g] = true
	return func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		delete(e.grants, g)
	}
}

func (e *Egress) admits(address string) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	for g := range e.grants {
		if slices.Contains(g.addresses, address) {
			return true
		}
	}
	for g := range e.grants {
		g.refused(address)
	}
	return false
}

func (e *Egress) tunnel(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodConnect || !e.admits(r.RequestURI) {
		w.WriteHeader(http.StatusForbidden)
		return
	}
	callee, err := new(net.Dialer).DialContext(r.Context(), "tcp", r.RequestURI)
	if err != nil {
		w.WriteHeader(http.StatusBadGateway)
		return
	}
	defer callee.Close()
	caller, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer caller.Close()
	// A failed write or copy means that one side has gone, and closing tells the other.
	_, _ = io.WriteString(caller, "HTTP/1.1 200 OK\r\n\r\n")
	go func() {
		_, _ = io.Copy(callee, buffered)
		_ = callee.Close()
	}()
	_, _ = io.Copy(caller, callee)
}

// startEgress serves on loopback, and writes the file for --egress-selector-config-file. It takes TLS rather than a
// Unix socket, whose path may not be as long as a temporary folder's can be.
func startEgress(configFile, certFile, keyFile string) (*Egress, error) {
	certificate, err := tls.LoadX509KeyPair(certFile, keyFile)
	if err != nil {
		return nil, err
	}
	serving := &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12}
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
