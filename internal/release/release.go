package release

import (
	"cmp"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"
)

// A Release is a minor release of Kubernetes, such as "1.37". The zero value behaves as [Default].
type Release string

// The releases.
const (
	V134 Release = "1.34"
	V135 Release = "1.35"
	V136 Release = "1.36"
	V137 Release = "1.37"

	Default = V134
)

// A build is what a node of some release runs.
type build struct {
	release                Release
	kubernetes, containerd string
}

// builds are in order. The first and the last are those on which real kubelets were recorded.
var builds = []build{
	{V134, "v1.34.3", "1.6.20"},
	{V135, "v1.35.0", "2.3.4"},
	{V136, "v1.36.0", "2.3.4"},
	{V137, "v1.37.2", "2.3.4"},
}

// Values lists the valid values, oldest first.
func (Release) Values() []string {
	values := make([]string, len(builds))
	for i, b := range builds {
		values[i] = string(b.release)
	}
	return values
}

// Check refuses a value that is neither a release nor empty.
func (r Release) Check() error {
	if r != "" && r.build().release != r {
		return fmt.Errorf("unknown Kubernetes release %q; choose from %s", string(r), strings.Join(r.Values(), ", "))
	}
	return nil
}

func (r Release) build() build {
	for _, b := range builds {
		if b.release == r {
			return b
		}
	}
	return builds[0]
}

// AtLeast reports whether r is other or a later release.
func (r Release) AtLeast(other Release) bool { return cmp.Or(r, Default) >= other }

// Version is the whole version that the release's programs report, such as "v1.37.2".
func (r Release) Version() string { return r.build().kubernetes }

// Minor is the number after the dot.
func (r Release) Minor() string { return strings.TrimPrefix(string(r.build().release), "1.") }

// Runtime is the container runtime as a Node of the release names it.
func (r Release) Runtime() string { return "containerd://" + r.build().containerd }

// Nearest returns the release that is most like a program of some version, and whether it is that program's own.
func Nearest(gitVersion string) (r Release, exact bool) {
	v, err := version.ParseGeneric(gitVersion)
	if err != nil {
		return Default, false
	}
	r = builds[0].release
	for _, b := range builds {
		if v.AtLeast(version.MustParseGeneric(string(b.release))) {
			r = b.release
		}
	}
	return r, string(r) == fmt.Sprintf("%d.%d", v.Major(), v.Minor())
}
