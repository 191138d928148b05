package app

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/podsim/podsim/controller/devworkspace"
	"github.com/podsim/podsim/controller/memberset"
	"github.com/podsim/podsim/controller/taskrun"
	"github.com/podsim/podsim/controller/workspace"
)

// config is a pointer to a controller's Config struct.
type config interface{ Validate() error }

type controller struct {
	name        string
	config      config
	addToScheme func(*runtime.Scheme) error
	setUp       func(manager.Manager) error
	manifests   fs.FS
}

type controllers []controller

func newControllers() controllers {
	dw := &devworkspace.Reconciler{Config: devworkspace.DefaultConfig()}
	ms := &memberset.Reconciler{Config: memberset.DefaultConfig()}
	tr := &taskrun.Reconciler{Config: taskrun.DefaultConfig()}
	ws := &workspace.Reconciler{Config: workspace.DefaultConfig()}
	return controllers{
		{"devworkspace", &dw.Config, devworkspace.AddToScheme, dw.SetupWithManager, devworkspace.Manifests},
		{"memberset", &ms.Config, memberset.AddToScheme, ms.SetupWithManager, memberset.Manifests},
		{"taskrun", &tr.Config, taskrun.AddToScheme, tr.SetupWithManager, taskrun.Manifests},
		{"workspace", &ws.Config, workspace.AddToScheme, ws.SetupWithManager, workspace.Manifests},
	}
}

func (cs controllers) names() []string {
	var names []string
	for _, c := range cs {
		names = append(names, c.name)
	}
	return names
}

// choose returns the named controllers, each once and in a fixed order, if their settings are valid.
func (cs controllers) choose(names []string) (controllers, error) {
	if len(names) == 0 {
		return nil, errors.New("--controllers names none")
	}
	for _, name := range names {
		if !slices.Contains(cs.names(), name) {
			return nil, fmt.Errorf("there is no controller %q; there are %s", name, strings.Join(cs.names(), ", "))
		}
	}
	chosen := slices.DeleteFunc(slices.Clone(cs), func(c controller) bool { return !slices.Contains(names, c.name) })
	for _, c := range chosen {
		if err := c.config.Validate(); err != nil {
			return nil, fmt.Errorf("the settings of %s: %w", c.name, err)
		}
	}
	return chosen, nil
}
