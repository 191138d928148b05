package manager

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/utils/ptr"

	"github.com/podsim/podsim/cmd/podsim/internal/scaffold/gosource"
)

var (
	listenFlag        = regexp.MustCompile(`^(metrics|health|healthz|health-probe|probe)(-bind|-listen)?-addr(ess)?$`)
	electionFlag      = regexp.MustCompile(`^-*(enable-)?leader-elect(ion)?$`)
	electionNamespace = regexp.MustCompile(`^-+leader-elect(ion)?(-resource)?-namespace(=.+|$)`)
)

// overrideDefaults sets the flags that the container leaves alone, and whose defaults do not suit a run.
func (l *lifting) overrideDefaults(flags []gosource.Flag) {
	var added []string
	for _, flag := range flags {
		given := slices.ContainsFunc(slices.Concat(l.Args, added), func(word string) bool {
			name, _, _ := strings.Cut(word, "=")
			return strings.TrimLeft(name, "-") == flag.Name
		})
		switch {
		case given:
		case flag.IsBool && electionFlag.MatchString(flag.Name) && ptr.Deref(flag.Default, "true") == "true":
			added = append(added, "--"+flag.Name)
		case !flag.IsBool && listenFlag.MatchString(flag.Name) && (flag.Default == nil || address.MatchString(*flag.Default)):
			_, number, _ := strings.Cut(ptr.Deref(flag.Default, ":"+flag.Name), ":")
			added = append(added, "--"+flag.Name+"="+loopback+":"+l.port(flag.Name, number))
			// A configuration file may win over the flag.
			if l.ReadyPort == "" && l.ports[number] == HealthPort && len(l.Files) == 0 {
				l.ReadyPort = HealthPort
			}
		}
	}
	l.Args = append(added, l.Args...) // flags end at the first word that is none
}

// liftElection turns leader election off outside a pod, where it cannot find its namespace.
func (l *lifting) liftElection() {
	if slices.ContainsFunc(l.Args, electionNamespace.MatchString) {
		return
	}
	for i, word := range l.Args {
		name, value, hasValue := strings.Cut(word, "=")
		if on, _ := strconv.ParseBool(value); strings.HasPrefix(name, "-") && electionFlag.MatchString(name) && (on || !hasValue) {
			l.Args[i] = name + "=${inPod}"
		}
	}
}
