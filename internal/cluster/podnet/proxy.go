package podnet

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"time"

	"github.com/podsim/podsim/internal/cluster/conns"
)

// A Proxy is an HTTP proxy on loopback, by which a process on the real clock reaches the network and nothing else.
type Proxy struct {
	// URL holds the credentials, without which it serves nobody.
	URL    string
	server *http.Server
}

// StartProxy listens until the proxy is closed.
func (c *Caller) StartProxy() (*Proxy, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	credentials, quiet := "podsim:"+rand.Text(), log.New(io.Discard, "", 0)
	wanted := []byte("Basic " + base64.StdEncoding.EncodeToString([]byte(credentials)))
	forward := &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) { r.Out.URL.RawQuery = r.In.URL.RawQuery }, FlushInterval: -1, ErrorLog: quiet,
		Transport: singleUse(c.DialContext),
		// A 502 would pass for the pod's own answer, so the client's connection breaks.
		ErrorHandler: func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) },
	}
	p := &Proxy{URL: "http://" + credentials + "@" + listener.Addr().String()}
	p.server = &http.Server{ErrorLog: quiet, ReadHeaderTimeout: time.Minute}
	p.server.SetKeepAlivesEnabled(false) // A client silently tries again when a connection that it has used before breaks.
	p.server.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case subtle.ConstantTimeCompare([]byte(r.Header.Get("Proxy-Authorization")), wanted) != 1:
			w.Header().Set("Proxy-Authenticate", `Basic realm="podsim"`)
			http.Error(w, "this proxy serves only the processes that podsim has started", http.StatusProxyAuthRequired)
		case r.Method == http.MethodConnect:
			c.tunnel(w, r)
		default:
			forward.ServeHTTP(w, r)
		}
	})
	go func() { _ = p.server.Serve(listener) }() // It ends only by Close.
	return p, nil
}

// Close stops listening. Tunnels end with their caller's lifetime.
func (p *Proxy) Close() { _ = p.server.Close() }

// singleUse returns a transport that makes a connection for each request, and passes answers on as they are.
func singleUse(dial func(ctx context.Context, network, address string) (net.Conn, error)) *http.Transport {
	return &http.Transport{DialContext: dial, DisableKeepAlives: true, DisableCompression: true}
}

func (c *Caller) tunnel(w http.ResponseWriter, r *http.Request) {
	far, err := c.DialContext(r.Context(), "tcp", r.Host)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	conns.Tunnel(w, far)
}
