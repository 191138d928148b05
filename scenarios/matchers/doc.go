// Package matchers has Gomega matchers for results, phases, conditions and histories.
//
// [HavePhase] and [HaveCondition] take any API object, so they serve in an
// envtest suite too. Given a *scenarios.Result, they look at the last version
// of its subject.
package matchers
