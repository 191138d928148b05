package upgrade

import (
	"bufio"
	"net"
	"net/http"
	"net/url"

	"k8s.io/client-go/transport"
	"k8s.io/client-go/transport/websocket"
	"k8s.io/streaming/pkg/httpstream"
	"k8s.io/streaming/pkg/httpstream/spdy"

	"github.com/podsim/podsim/internal/cluster/conns"
	"github.com/podsim/podsim/internal/upstream"
)

// Through returns the WrapTransport of a config whose Transport is api. For an upgrade, client-go ignores a config's
// Transport and makes one that dials. This leads those through api too, with no socket.
func Through(api http.RoundTripper) transport.WrapperFunc {
	return func(dialling http.RoundTripper) http.RoundTripper {
		switch dialling := dialling.(type) {
		case *websocket.RoundTripper:
			return webSocketClient{dialling, api}
		case upstream.SPDYRoundTripper:
			return spdyClient{dialling, api}
		}
		return dialling
	}
}

// ListensHeader marks a port-forward whose client, in this process, goes on to listen on a real port.
const ListensHeader = "X-Podsim-Listens"

// marked returns a copy of a request, with [ListensHeader] if that applies.
func marked(req *http.Request) *http.Request {
	req = req.Clone(req.Context())
	if upstream.InForwardPorts() {
		req.Header.Set(ListensHeader, "true")
	}
	return req
}

type webSocketClient struct {
	dialling *websocket.RoundTripper
	api      http.RoundTripper
}

func (c webSocketClient) RoundTrip(req *http.Request) (*http.Response, error) {
	plain := marked(req)
	plain.URL.Scheme = "http"
	return upstream.UpgradeToWebSocket(c.dialling, plain, func() net.Conn { return dial(c.api, req.URL) })
}

type spdyClient struct {
	dialling upstream.SPDYRoundTripper
	api      http.RoundTripper
}

// RoundTrip heeds the request's context only until it has connected, as client-go's does.
func (c spdyClient) RoundTrip(req *http.Request) (*http.Response, error) {
	if err := req.Context().Err(); err != nil {
		return nil, err
	}
	req = marked(req)
	req.Header.Add(httpstream.HeaderConnection, httpstream.HeaderUpgrade)
	req.Header.Add(httpstream.HeaderUpgrade, spdy.HeaderSpdy31)
	conn := dial(c.api, req.URL)
	err := upstream.SetSPDYConnection(c.dialling, conn)
	if err == nil {
		err = req.Write(conn)
	}
	if err != nil {
		_ = conn.Close()
		return nil, err
	}
	return http.ReadResponse(bufio.NewReader(conn), req)
}

// dial returns a connection on which api answers one request for the server. Where api fails, it is closed.
func dial(api http.RoundTripper, server *url.URL) net.Conn {
	client, near := conns.NewStreamPipe()
	go func() {
		defer near.Close()
		fromClient := bufio.NewReader(near)
		if req, err := http.ReadRequest(fromClient); err == nil {
			req.URL.Scheme, req.URL.Host, req.RequestURI = server.Scheme, server.Host, ""
			Relay(api, req.WithContext(near.Open), near, fromClient)
		}
	}()
	return client
}
