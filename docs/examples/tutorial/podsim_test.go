package operator

import (
	"testing"

	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/podsim/podsim/properties"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/scenarios/explore"
	"github.com/podsim/podsim/scenarios/podsimtest"
	"github.com/podsim/podsim/sim"
)

var suite = podsimtest.Suite{Target: &scenarios.Target{
	CRDs:        []string{"config/crd.yaml"},
	Sample:      podsimtest.MustSample("config/sample.yaml"),
	AddToScheme: AddToScheme,
	Controller: sim.Controller{Manager: func(mgr ctrl.Manager, _ sim.Env) error {
		return (&Reconciler{Client: mgr.GetClient()}).SetupWithManager(mgr)
	}},
	Rules: properties.Rules{Settled: []string{"Ready"}, Invariants: []properties.Invariant{
		{Name: "one-pod", Guarantee: "A Server never has two pods.", Always: properties.MustCEL("size(pods) <= 1")},
	}},
}}

func TestScenarios(t *testing.T) { suite.RunFiles(t, "testdata") }
func TestExplore(t *testing.T)   { suite.Explore(t, explore.Options{Runs: 200, Seed: 1}) }
