package operator

import (
	"testing"

	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/podsim/podsim/scenarios/podsimtest"
)

var suite = podsimtest.Suite{Target: &podsimtest.Target{
	CRDs:        []string{"config/crd.yaml"},
	Sample:      podsimtest.MustSample("config/sample.yaml"),
	AddToScheme: AddToScheme,
	Controller: podsimtest.Controller{Manager: func(mgr ctrl.Manager, _ podsimtest.Env) error {
		return (&Reconciler{Client: mgr.GetClient()}).SetupWithManager(mgr)
	}},
	Rules: podsimtest.Rules{Settled: []string{"Ready"}, Invariants: []podsimtest.Invariant{
		{Name: "one-pod", Guarantee: "A Server never has two pods.", Always: podsimtest.MustCEL("size(pods) <= 1")},
	}},
}}

func TestScenarios(t *testing.T) { suite.RunFiles(t, "testdata") }
func TestExplore(t *testing.T)   { suite.Explore(t, podsimtest.ExploreOptions{Runs: 200, Seed: 1}) }
