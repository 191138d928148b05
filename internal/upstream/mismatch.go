package upstream

import (
	"cmp"
	"fmt"
	"reflect"
	"regexp"
	"runtime"
	"runtime/debug"
	"slices"

	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/controller"
)

// A MismatchError says that the linked version of a library lacks something that podsim relies on.
type MismatchError struct {
	Library, Version string
	// Missing is what podsim looked for.
	Missing string
}

func (e *MismatchError) Error() string {
	return fmt.Sprintf("podsim does not work with %s %s: it needs %s. Use versions that podsim's README lists, or a later podsim",
		e.Library, e.Version, e.Missing)
}

// A Library is another project that is linked into this program.
type Library struct {
	// Module is its module path.
	Module string
	// Func is any of its functions. A test binary does not list its modules, so the path of that function's file gives the version.
	Func any
}

var (
	goRuntime         = Library{Module: "Go"}
	apimachinery      = Library{"k8s.io/apimachinery", utilruntime.HandleError}
	clientGo          = Library{"k8s.io/client-go", events.NewBroadcaster}
	controllerRuntime = Library{"sigs.k8s.io/controller-runtime", controller.NewUnmanaged}
)

// Mismatch returns a [*MismatchError]. The arguments say what podsim needs of the library.
func (l Library) Mismatch(format string, args ...any) error {
	return &MismatchError{Library: l.Module, Version: l.version(), Missing: fmt.Sprintf(format, args...)}
}

// versionInPath matches the folder of a module in the module cache.
var versionInPath = regexp.MustCompile(`@(v\d[^/]*)/`)

func (l Library) version() string {
	if l.Module == goRuntime.Module {
		return runtime.Version()
	}
	if build, ok := debug.ReadBuildInfo(); ok {
		if i := slices.IndexFunc(build.Deps, func(m *debug.Module) bool { return m.Path == l.Module }); i >= 0 {
			return cmp.Or(build.Deps[i].Replace, build.Deps[i]).Version
		}
	}
	entry := reflect.ValueOf(l.Func).Pointer()
	file, _ := runtime.FuncForPC(entry).FileLine(entry)
	if match := versionInPath.FindStringSubmatch(file); match != nil {
		return match[1]
	}
	return "(the copy that holds " + file + ")" // It is vendored, or replaced by a folder.
}
