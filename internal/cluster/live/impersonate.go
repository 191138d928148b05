package live

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/podsim/podsim/internal/runspec"
)

// controllerTransport carries the controller's requests, as its ServiceAccount if it has one.
func (c *connection) controllerTransport(controller *runspec.Controller) (http.RoundTripper, error) {
	if controller == nil || controller.ServiceAccount == "" {
		return c.clients.Transport, nil
	}
	namespace, name, ok := strings.Cut(controller.ServiceAccount, "/")
	if !ok {
		return nil, fmt.Errorf("the ServiceAccount %q is not of the form namespace/name", controller.ServiceAccount)
	}
	return asUser{"system:serviceaccount:" + namespace + ":" + name, c.clients.Transport}, nil
}

// asUser makes an administrator's requests count as a user's.
type asUser struct {
	user string
	next http.RoundTripper
}

func (t asUser) RoundTrip(req *http.Request) (*http.Response, error) {
	for header := range req.Header {
		// The server would judge it by the administrator's rights, and not by the user's.
		if strings.HasPrefix(header, "Impersonate-") {
			return nil, errors.New("podsim does not let a controller with a serviceAccount impersonate")
		}
	}
	req = req.Clone(req.Context())
	req.Header.Set("Impersonate-User", t.user)
	return t.next.RoundTrip(req)
}
