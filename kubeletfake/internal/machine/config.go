package machine

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/podsim/podsim/internal/script"
)

// SourceKind is a kind of object that a pod takes configuration or a volume from.
type SourceKind string

// The kinds of Source.
const (
	ConfigMap SourceKind = "ConfigMap"
	Secret    SourceKind = "Secret"
	Claim     SourceKind = "PersistentVolumeClaim"
)

// Source is an object in the pod's namespace.
type Source struct {
	Kind SourceKind
	Name string
}

// Contents has each Source that exists.
type Contents map[Source]Content

// Content is what matters of a Source: the keys of a ConfigMap or a Secret, or the state of a claim.
type Content struct {
	Keys                   []string
	Bound, Deleting, Block bool
}

// need is a Source that must exist, and the keys that it must have.
type need struct {
	Source
	keys   []string
	volume string
}

type needs []need

func (n *needs) add(kind SourceKind, name string, optional *bool, volume string, keys ...string) {
	if !ptr.Deref(optional, false) {
		*n = append(*n, need{Source{kind, name}, keys, volume})
	}
}

// problem is what a kubelet says of a need that is not met.
func (n need) problem(namespace string, contents Contents) string {
	has, exists := contents[n.Source]
	if !exists {
		return fmt.Sprintf("%s %q not found", strings.ToLower(string(n.Kind)), n.Name)
	}
	switch i := slices.IndexFunc(n.keys, func(key string) bool { return !slices.Contains(has.Keys, key) }); {
	case i < 0:
		return ""
	case n.volume == "":
		return fmt.Sprintf("couldn't find key %s in %s %s/%s", n.keys[i], n.Kind, namespace, n.Name)
	case n.Kind == Secret:
		return "references non-existent secret key: " + n.keys[i]
	default:
		return "configmap references non-existent config key: " + n.keys[i]
	}
}

func envNeeds(spec *corev1.Container) needs {
	var n needs
	for _, from := range spec.EnvFrom {
		if ref := from.ConfigMapRef; ref != nil {
			n.add(ConfigMap, ref.Name, ref.Optional, "")
		}
		if ref := from.SecretRef; ref != nil {
			n.add(Secret, ref.Name, ref.Optional, "")
		}
	}
	for _, env := range spec.Env {
		from := ptr.Deref(env.ValueFrom, corev1.EnvVarSource{})
		if ref := from.ConfigMapKeyRef; ref != nil {
			n.add(ConfigMap, ref.Name, ref.Optional, "", ref.Key)
		}
		if ref := from.SecretKeyRef; ref != nil {
			n.add(Secret, ref.Name, ref.Optional, "", ref.Key)
		}
	}
	return n
}

// checkConfig finds what keeps a container from being created, if anything does.
func (a *agent) checkConfig(spec *corev1.Container, done func(problem string)) {
	all := envNeeds(spec)
	a.lookUp(all, func(contents Contents) {
		for _, n := range all {
			if problem := n.problem(a.pod.Namespace, contents); problem != "" {
				done(problem)
				return
			}
		}
		done(cmp.Or(subPathProblem(spec), a.rootProblem(spec)))
	})
}

var variable = regexp.MustCompile(`\$\(([^)]+)\)`)

// subPathProblem finds a subPathExpr with a variable that is unset or empty. One that envFrom may bring is taken to be set.
func subPathProblem(spec *corev1.Container) string {
	for _, m := range spec.VolumeMounts {
		var missing []string
		for _, found := range variable.FindAllStringSubmatch(strings.ReplaceAll(m.SubPathExpr, "$$", ""), -1) {
			sets := func(env corev1.EnvVar) bool { return env.Name == found[1] && (env.Value != "" || env.ValueFrom != nil) }
			if len(spec.EnvFrom) == 0 && !slices.ContainsFunc(spec.Env, sets) {
				missing = append(missing, found[1])
			}
		}
		if slices.Sort(missing); len(missing) > 0 {
			return "missing value for " + strings.Join(slices.Compact(missing), ", ")
		}
	}
	return ""
}

func (a *agent) rootProblem(spec *corev1.Container) string {
	own := ptr.Deref(spec.SecurityContext, corev1.SecurityContext{})
	shared := ptr.Deref(a.pod.Spec.SecurityContext, corev1.PodSecurityContext{})
	if !ptr.Deref(cmp.Or(own.RunAsNonRoot, shared.RunAsNonRoot), false) {
		return ""
	}
	where := fmt.Sprintf(" (pod: %q, container: %s)", podRef(a.pod), spec.Name)
	switch user := cmp.Or(own.RunAsUser, shared.RunAsUser); {
	case user != nil && *user == 0:
		return "container's runAsUser breaks non-root policy" + where
	case user == nil && script.RunsAsRoot(a.Script.For(a.pod, spec.Name), spec.Image):
		return "container has runAsNonRoot and image will run as root" + where
	default:
		return ""
	}
}
