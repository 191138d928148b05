package upstream

import (
	"bufio"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/portforward"
	"k8s.io/client-go/transport/spdy"
	"k8s.io/client-go/transport/websocket"
)

func TestSPDYIsSpokenOnTheConnectionThatIsSet(t *testing.T) {
	dialling, upgrader, err := spdy.RoundTripperFor(&rest.Config{})
	if err != nil {
		t.Fatal(err)
	}
	near, far := net.Pipe()
	defer far.Close()
	if err := SetSPDYConnection(dialling.(SPDYRoundTripper), near); err != nil {
		t.Fatal(err)
	}
	conn, err := upgrader.NewConnection(&http.Response{
		StatusCode: http.StatusSwitchingProtocols, Header: http.Header{"Connection": {"Upgrade"}, "Upgrade": {"SPDY/3.1"}},
	})
	if err != nil {
		t.Fatal(err)
	}
	go conn.Close()
	if _, err := far.Read(make([]byte, 1)); err != nil {
		t.Error(err)
	}
}

func TestAWebSocketIsOpenedOnTheConnectionThatIsGiven(t *testing.T) {
	near, far := net.Pipe()
	go func() {
		defer far.Close()
		if req, err := http.ReadRequest(bufio.NewReader(far)); err == nil {
			_, _ = io.WriteString(far, "HTTP/1.1 403 Forbidden\r\n\r\nno "+req.Header.Get("Upgrade"))
		}
	}()
	req, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://podsim.invalid/", nil)
	_, err := UpgradeToWebSocket(&websocket.RoundTripper{}, req, func() net.Conn { return near })
	if err == nil || !strings.Contains(err.Error(), "403 Forbidden") {
		t.Errorf("got %v", err)
	}
}

type stackProbe struct{ inForwardPorts bool }

func (p *stackProbe) RoundTrip(*http.Request) (*http.Response, error) {
	p.inForwardPorts = InForwardPorts()
	return nil, io.EOF
}

func TestForwardPortsShowsOnTheStack(t *testing.T) {
	probe := &stackProbe{}
	dialer := spdy.NewDialer(nil, &http.Client{Transport: probe}, http.MethodPost, &url.URL{})
	forwarder, err := portforward.New(dialer, []string{"0:80"}, nil, nil, nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	if _ = forwarder.ForwardPorts(); !probe.inForwardPorts {
		t.Error("ForwardPorts was not seen")
	}
	if _, _, _ = dialer.Dial(); probe.inForwardPorts {
		t.Error("a plain dial passed for ForwardPorts")
	}
}
