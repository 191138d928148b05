package release_test

import (
	"testing"

	"github.com/podsim/podsim/internal/release"
)

func TestNearest(t *testing.T) {
	for _, c := range []struct {
		version string
		want    release.Release
		exact   bool
	}{
		{"v1.34.3", "1.34", true},
		{"v1.36.1-eks-4f2d", "1.36", true},
		{"v1.37.0-rc.1", "1.37", true},
		{"v1.9.0", "1.34", false},
		{"v1.100.0", "1.37", false},
		{"", "1.34", false},
	} {
		if got, exact := release.Nearest(c.version); got != c.want || exact != c.exact {
			t.Errorf("%q: got %s, %t; want %s, %t", c.version, got, exact, c.want, c.exact)
		}
	}
}

func TestCheck(t *testing.T) {
	for value, valid := range map[release.Release]bool{
		"": true, "1.34": true, "1.37": true, "1.33": false, "v1.37": false, "1.37.2": false,
	} {
		if err := value.Check(); (err == nil) != valid {
			t.Errorf("%q: %v", value, err)
		}
	}
}
