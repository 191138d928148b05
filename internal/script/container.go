package script

import (
	"path"
	"reflect"
	"slices"
	"strings"
	"time"
)

// initTakes is how long a plain init container runs, unscripted.
const initTakes = time.Second

// rootImages are the stock images whose user is root.
var rootImages = []string{"alpine", "busybox", "debian", "ubuntu"}

// Inherit returns s, with the fields that it leaves out taken from base.
func Inherit(s, base ContainerScript) ContainerScript {
	own, inherited := reflect.ValueOf(&s).Elem(), reflect.ValueOf(base)
	for i := range own.NumField() {
		if field := own.Field(i); field.IsZero() || field.Kind() == reflect.Slice && field.Len() == 0 {
			field.Set(inherited.Field(i))
		}
	}
	return s
}

// NextRun says how a container goes after that many earlier starts. A plain init container is one that is not a sidecar.
func NextRun(s ContainerScript, starts int, plainInit bool) Run {
	switch {
	case len(s.Runs) > 0:
		return s.Runs[min(starts, len(s.Runs)-1)]
	case plainInit:
		return Run{After: initTakes}
	default:
		return Run{}
	}
}

// AttemptsBefore returns how many attempts came before the start that has a restartCount. Those that created no container count none.
func AttemptsBefore(s ContainerScript, restarts int) int {
	for i, run := range s.Runs {
		if run.CreateError != "" {
			continue
		}
		if restarts == 0 {
			return i
		}
		restarts--
	}
	return len(s.Runs) + restarts
}

// RunsAsRoot reports whether a container's user is root, given its image.
func RunsAsRoot(s ContainerScript, image string) bool {
	if s.RunsAsRoot != nil {
		return *s.RunsAsRoot
	}
	name, _, _ := strings.Cut(image, "@")
	name, _, _ = strings.Cut(path.Base(name), ":")
	return slices.Contains(rootImages, name)
}

// PullFails reports whether the next pull fails, given how many have failed.
func PullFails(p Pull, failures int) bool {
	return p.Error != "" && (p.Times <= 0 || failures < p.Times)
}

// SetupFails reports whether the next attempt fails, given how many have failed.
func SetupFails(s Setup, failures int) bool {
	return s.Error != "" && (s.Times <= 0 || failures < s.Times)
}
