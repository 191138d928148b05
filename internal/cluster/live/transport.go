package live

import (
	"net/http"

	"k8s.io/client-go/rest"
	"k8s.io/streaming/pkg/httpstream"
)

// transportFor returns a transport that also carries upgrades, which HTTP/2 does not have.
func transportFor(config *rest.Config) (http.RoundTripper, error) {
	ordinary, err := rest.TransportFor(config)
	if err != nil {
		return nil, err
	}
	http1 := rest.CopyConfig(config)
	http1.NextProtos = []string{"http/1.1"}
	upgrades, err := rest.TransportFor(http1)
	return byProtocol{ordinary, upgrades}, err
}

type byProtocol struct{ ordinary, upgrades http.RoundTripper }

func (t byProtocol) RoundTrip(req *http.Request) (*http.Response, error) {
	if httpstream.IsUpgradeRequest(req) {
		return t.upgrades.RoundTrip(req)
	}
	return t.ordinary.RoundTrip(req)
}
