package proxy

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/iotest"

	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/client-go/rest"
)

type upstream func(*http.Request) (*http.Response, error)

func (u upstream) RoundTrip(req *http.Request) (*http.Response, error) { return u(req) }

func TestProxy(t *testing.T) {
	p, err := Start(&rest.Config{Host: "https://upstream.invalid", Transport: upstream(func(req *http.Request) (*http.Response, error) {
		if req.URL.Path == "/lost" {
			return nil, errors.New("lost")
		}
		if req.URL.Path == "/half" {
			half := io.MultiReader(strings.NewReader("{"), iotest.ErrReader(errors.New("lost")))
			return &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, Body: io.NopCloser(half)}, nil
		}
		echo := req.URL.String() + req.Header.Get("Authorization")
		return &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(echo))}, nil
	})})
	if err != nil {
		t.Fatal(err)
	}
	defer p.Close()
	get := func(token, path string) string {
		config := rest.CopyConfig(p.Config)
		config.BearerToken = token
		client, err := rest.HTTPClientFor(config)
		if err != nil {
			t.Fatal(err)
		}
		req, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, config.Host+path, nil)
		resp, err := client.Do(req)
		if err != nil {
			return fmt.Sprint("reset: ", utilnet.IsConnectionReset(err))
		}
		defer resp.Body.Close()
		if resp.StatusCode != http.StatusOK {
			return resp.Status
		}
		body, err := io.ReadAll(resp.Body)
		if err != nil {
			return fmt.Sprint("reset: ", utilnet.IsConnectionReset(err))
		}
		return string(body)
	}
	for _, c := range []struct{ token, path, want string }{
		{p.Config.BearerToken, "/api?watch=1", "https://upstream.invalid/api?watch=1"},
		{p.Config.BearerToken, "/lost", "reset: true"},
		{p.Config.BearerToken, "/half", "reset: true"},
		{"", "/api", "401 Unauthorized"},
		{"wrong", "/api", "401 Unauthorized"},
	} {
		if got := get(c.token, c.path); got != c.want {
			t.Errorf("%s with token %q: got %q, want %q", c.path, c.token, got, c.want)
		}
	}
}
