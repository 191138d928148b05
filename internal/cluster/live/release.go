package live

import (
	"context"
	"encoding/json"
	"fmt"

	"k8s.io/apimachinery/pkg/version"

	"github.com/podsim/podsim/internal/release"
	"github.com/podsim/podsim/internal/runspec"
)

func (c *connection) readVersion(ctx context.Context) error {
	var info version.Info
	body, err := c.clients.Typed(cleanUpActor).Discovery().RESTClient().Get().AbsPath("/version").DoRaw(ctx)
	if err == nil {
		err = json.Unmarshal(body, &info)
	}
	if err != nil {
		return fmt.Errorf("reading the API server's version: %w", err)
	}
	c.version = info.GitVersion
	return nil
}

// onRelease returns the spec with the server's release, so that the fakes agree with the server. It refuses one that asks for another.
func (c *connection) onRelease(spec *runspec.Spec) (*runspec.Spec, error) {
	served, exact := release.Nearest(c.version)
	if spec.Kubernetes != "" && (!exact || spec.Kubernetes != served) {
		return nil, runspec.Unsupported("it asks for Kubernetes %s, and this API server is %s", spec.Kubernetes, c.version)
	}
	own := *spec
	own.Kubernetes = served
	return &own, nil
}
