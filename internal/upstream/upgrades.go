package upstream

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"net/url"
	"reflect"
	"runtime"

	"golang.org/x/net/proxy"
	"k8s.io/client-go/transport/websocket"
)

// SPDYRoundTripper is what client-go sends a SPDY upgrade with.
type SPDYRoundTripper interface {
	http.RoundTripper
	Dial(*http.Request) (net.Conn, error)
	TLSClientConfig() *tls.Config
}

// SetSPDYConnection makes conn the one that the round tripper has dialled, on which its NewConnection then speaks SPDY.
func SetSPDYConnection(dialling SPDYRoundTripper, conn net.Conn) error {
	for value := reflect.Indirect(reflect.ValueOf(dialling)); value.Kind() == reflect.Struct; {
		if field := value.FieldByName("conn"); field.CanAddr() && field.Type() == reflect.TypeFor[net.Conn]() {
			*(*net.Conn)(field.Addr().UnsafePointer()) = conn
			return nil
		}
		value = reflect.Indirect(value.FieldByName("delegate")) // apimachinery's wraps that of k8s.io/streaming
	}
	return clientGo.Mismatch("a net.Conn named conn in %T", dialling)
}

// proxyScheme names a kind of proxy. client-go's WebSocket library asks golang.org/x/net/proxy for those that it does not know.
const proxyScheme = "podsim"

func init() {
	proxy.RegisterDialerType(proxyScheme, func(*url.URL, proxy.Dialer) (proxy.Dialer, error) { return contextDialer{}, nil })
}

// UpgradeToWebSocket has the round tripper send a request on the connection that dial returns.
func UpgradeToWebSocket(dialling *websocket.RoundTripper, req *http.Request, dial func() net.Conn) (*http.Response, error) {
	dialling.Proxier = http.ProxyURL(&url.URL{Scheme: proxyScheme})
	return dialling.RoundTrip(req.WithContext(context.WithValue(req.Context(), contextDialer{}, dial)))
}

// contextDialer dials with the function that a context holds for it.
type contextDialer struct{}

func (d contextDialer) Dial(network, address string) (net.Conn, error) {
	return d.DialContext(context.Background(), network, address)
}

func (d contextDialer) DialContext(ctx context.Context, _, _ string) (net.Conn, error) {
	dial, ok := ctx.Value(d).(func() net.Conn)
	if !ok {
		return nil, clientGo.Mismatch("a WebSocket's dialer to be given the request's context")
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return dial(), nil
}

// forwardPorts dials, and then listens on a real port.
const forwardPorts = "k8s.io/client-go/tools/portforward.(*PortForwarder).ForwardPorts"

// InForwardPorts reports whether the calling goroutine is about to listen on a local port for client-go's port-forward.
func InForwardPorts() bool {
	var callers [deepestStack]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(0, callers[:])])
	for more := true; more; {
		var frame runtime.Frame
		if frame, more = frames.Next(); frame.Function == forwardPorts {
			return true
		}
	}
	return false
}
