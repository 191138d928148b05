package devworkspace

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
)

const defaultPort = 8080

// checkSpec finds what the API server would refuse in the objects made from a spec.
func checkSpec(spec *Spec) error {
	if len(spec.Containers) == 0 {
		return errors.New("it has no containers")
	}
	var containers, endpoints []string
	for _, c := range slices.Concat(spec.InitContainers, spec.Containers) {
		containers = append(containers, c.Name)
	}
	for _, e := range spec.Endpoints {
		if _, err := url.Parse(e.Path); err != nil {
			return fmt.Errorf("endpoint %q: %w", e.Name, err)
		}
		endpoints = append(endpoints, e.Name)
	}
	return cmp.Or(checkNames("container", containers), checkNames("endpoint", endpoints))
}

func checkNames(what string, names []string) error {
	for i, name := range names {
		if problems := validation.IsDNS1123Label(name); len(problems) > 0 {
			return fmt.Errorf("%s name %q: %s", what, name, problems[0])
		}
		if slices.Contains(names[:i], name) {
			return fmt.Errorf("%s name %q is used twice", what, name)
		}
	}
	return nil
}

// mainEndpoints lists the endpoints marked main, by name. The first one wins.
func mainEndpoints(spec *Spec) []Endpoint {
	mains := slices.DeleteFunc(slices.Clone(spec.Endpoints), func(e Endpoint) bool { return !e.Main })
	slices.SortFunc(mains, func(a, b Endpoint) int { return cmp.Compare(a.Name, b.Name) })
	return mains
}

func (e Endpoint) port() int32 { return cmp.Or(e.Port, defaultPort) }

func mainURL(ws *DevWorkspace) string {
	mains := mainEndpoints(&ws.Spec)
	if len(mains) == 0 {
		return ""
	}
	return fmt.Sprintf("http://%s.%s.svc:%d/%s", ChildName(ws.Name), ws.Namespace, mains[0].port(), strings.TrimPrefix(mains[0].Path, "/"))
}
