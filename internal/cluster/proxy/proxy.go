package proxy

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"crypto/tls"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"sync"
	"time"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/cert"
)

// A KeyPair is a self-signed certificate and its key, as PEM.
type KeyPair struct{ Cert, Key []byte }

// LoopbackKeyPair returns this process's certificate for 127.0.0.1 and localhost.
var LoopbackKeyPair = sync.OnceValues(func() (pair KeyPair, err error) {
	pair.Cert, pair.Key, err = cert.GenerateSelfSignedCertKey("127.0.0.1", nil, []string{"localhost"})
	return pair, err
})

// A Proxy listens on loopback, and serves only those who have its token, or one that the API server has issued.
type Proxy struct {
	// Config is all that a client needs.
	Config *rest.Config
	server *http.Server
}

// Start serves what upstream's Transport answers for its Host. Where that fails, the client's connection is reset.
func Start(upstream *rest.Config) (*Proxy, error) {
	target, err := url.Parse(upstream.Host)
	if err != nil {
		return nil, err
	}
	pair, err := LoopbackKeyPair()
	if err != nil {
		return nil, err
	}
	certificate, err := tls.X509KeyPair(pair.Cert, pair.Key)
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	token, quiet := rand.Text(), log.New(io.Discard, "", 0)
	forward := &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(target)
			if !bringsIssuedToken(r.In) {
				r.Out.Header.Del("Authorization")
			}
		},
		Transport: upstream.Transport, FlushInterval: -1, ErrorLog: quiet,
		ErrorHandler: func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) },
	}
	// Under HTTP/2 all requests would share one connection, which could not break for one of them alone.
	var http1 http.Protocols
	http1.SetHTTP1(true)
	p := &Proxy{
		Config: &rest.Config{
			Host: "https://" + listener.Addr().String(), BearerToken: token, TLSClientConfig: rest.TLSClientConfig{CAData: pair.Cert},
		},
		server: &http.Server{
			Handler: guarded(token, upstream, resetOnAbort(forward)), ErrorLog: quiet, ReadHeaderTimeout: time.Minute, Protocols: &http1,
			ConnContext: func(ctx context.Context, conn net.Conn) context.Context {
				return context.WithValue(ctx, connectionKey{}, conn)
			},
			TLSConfig: &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12},
		},
	}
	go func() { _ = p.server.ServeTLS(listener, "", "") }() // It ends only by Close.
	return p, nil
}

type connectionKey struct{}

// resetOnAbort resets the connection of a handler that gives up. The server would close it in good order.
func resetOnAbort(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		aborted := true
		defer func() {
			if aborted {
				conn := r.Context().Value(connectionKey{}).(*tls.Conn).NetConn().(*net.TCPConn)
				_ = conn.SetLinger(0) // It fails only if the client has gone.
				_ = conn.Close()
			}
		}()
		next.ServeHTTP(w, r)
		aborted = false
	})
}

func guarded(token string, upstream *rest.Config, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+token)) != 1 && !accepted(upstream, r) {
			http.Error(w, "this proxy serves only the processes that podsim has started", http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// Close stops listening, and breaks every connection.
func (p *Proxy) Close() { _ = p.server.Close() }
