package manager

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/podsim/podsim/cmd/podsim/internal/scaffold/gosource"
	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/internal/scenario/manifest"
)

const (
	loopback     = "127.0.0.1"
	runNamespace = "${namespace}"
	// koPrefix begins an import path that ko replaces with an image's name.
	koPrefix = "ko://"
)

// Settings are how to run a container's program outside a pod.
type Settings struct {
	Args       []string
	Env, Files map[string]string
	// ReadyPort names the port that tells when it has started, if one is sure to.
	ReadyPort string
	// WatchedNamespace is set if it is told to watch only some namespaces, and is the first of them.
	WatchedNamespace string
	// CertDirs are where it has a serving certificate mounted that no argument or variable names.
	CertDirs []string
	// Notes say what could not be carried over.
	Notes []string

	ports map[string]string // their names, by number
}

// PortName returns what a target calls a port of the container: its name if a setting gives it, and else its number.
func (s *Settings) PortName(number string) string { return cmp.Or(s.ports[number], number) }

// lifting is the state of one call to [Lift].
type lifting struct {
	Settings
	container *Container
	objects   []manifest.Object
	// named are the mount paths that an argument or a variable leads into.
	named map[string]bool
}

// Lift returns the settings of a container, which is nil if the manifests have none.
// objects are searched for its ConfigMaps and Secrets, and flags are those that its program declares.
func Lift(c *Container, objects []manifest.Object, flags []gosource.Flag) Settings {
	l := &lifting{
		Settings:  Settings{Files: map[string]string{}, ports: map[string]string{}},
		container: c, objects: objects, named: map[string]bool{},
	}
	if c != nil {
		l.Env = l.environment()
		l.liftArgs(l.arguments())
		for _, name := range slices.Sorted(maps.Keys(l.Env)) {
			l.Env[name] = l.liftValue(name, l.Env[name])
		}
		l.ReadyPort = l.probedPort()
		l.noteWhatIsMissing()
	}
	l.overrideDefaults(flags)
	l.liftElection()
	return l.Settings
}

// LiftEnv is [Lift] for a program whose arguments are given elsewhere.
func LiftEnv(c *Container, objects []manifest.Object) Settings {
	bare := *c
	bare.Command, bare.Args = nil, nil
	return Lift(&bare, objects, nil)
}

func (l *lifting) notef(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(l.Notes, note) {
		l.Notes = append(l.Notes, note)
	}
}

// asText warns of text that podsim would take for its own.
func (l *lifting) asText(text string) string {
	if found := runspec.Placeholder.FindString(text); found != "" {
		l.notef("the manifests have the text %q, which podsim fills in as a placeholder", found)
	}
	return text
}

var (
	shell       = regexp.MustCompile(`^(ba|a|da)?sh$`)
	initProgram = regexp.MustCompile(`^(tini|dumb-init)`)
	plainScript = regexp.MustCompile(`^[\w /.,:=@+-]*$`)
)

// arguments returns what follows the program's name.
func (l *lifting) arguments() []string {
	var words []string
	for _, word := range slices.Concat(l.container.Command, l.container.Args) {
		words = append(words, expand(l.asText(word), l.Env))
	}
	if len(l.container.Command) == 0 {
		return words
	}
	if initProgram.MatchString(path.Base(words[0])) {
		words = words[max(1, slices.Index(words, "--")+1):]
	}
	if len(words) > 0 && shell.MatchString(path.Base(words[0])) {
		script := strings.TrimPrefix(strings.TrimSpace(words[len(words)-1]), "exec ")
		if len(words) != 3 || !plainScript.MatchString(script) {
			l.notef("%s runs a shell script; copy the controller's flags from it to \"args\"", l.container)
			return nil
		}
		words = strings.Fields(script)
	}
	return words[min(1, len(words)):]
}

func (l *lifting) liftArgs(words []string) {
	flag := "" // the word before, if it may take this one as its value
	for _, word := range words {
		name, value, hasValue := strings.Cut(word, "=")
		switch {
		case !strings.HasPrefix(word, "-"):
			word, flag = l.liftValue(flag, word), ""
		case hasValue:
			word, flag = name+"="+l.liftValue(name, value), ""
		default:
			flag = word
		}
		l.Args = append(l.Args, word)
	}
}

var watchedNamespaces = regexp.MustCompile(`(?i)^-*watch(ed)?[-_]?namespaces?$|^-+namespaces?$`)

// liftValue returns the value of a flag or a variable as it should be outside a pod.
func (l *lifting) liftValue(name, value string) string {
	if first, _, _ := strings.Cut(value, ","); watchedNamespaces.MatchString(name) && first != "" {
		if value == "default" {
			return runNamespace
		}
		if len(validation.IsDNS1123Label(first)) == 0 {
			l.WatchedNamespace = first
		}
	}
	if importPath, ok := strings.CutPrefix(value, koPrefix); ok {
		return "ko.local/" + strings.ToLower(importPath) // as written, no kubelet would take it for an image
	}
	if path.IsAbs(value) {
		return l.liftPath(name, value)
	}
	return l.liftAddress(name, value)
}

func (l *lifting) noteWhatIsMissing() {
	for _, mount := range l.container.VolumeMounts {
		volume := l.volume(mount.Name)
		switch {
		case l.named[mount.MountPath]:
		case l.holdsServingCert(mount):
			if mount.SubPath == "" {
				l.CertDirs = append(l.CertDirs, path.Clean(mount.MountPath))
			}
		case volume.ConfigMap != nil || volume.Secret != nil:
			l.notef("nothing is mounted at %q, which no argument or variable names", mount.MountPath)
		}
	}
	for _, c := range slices.Concat(l.container.pod.Spec.InitContainers, l.container.pod.Spec.Containers) {
		if c.Name != l.container.Name {
			l.notef("the container %q is not run", c.Name)
		}
	}
}
