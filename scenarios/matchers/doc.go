// Package matchers has Gomega matchers for the results of scenarios, and for API objects.
//
// # Verdicts
//
// [Pass] matches a result whose scenario passed, and fails with the whole report.
// [Violate] matches one that a named invariant ended:
//
//	Expect(suite.Try(GinkgoT(), scenario)).To(Violate("one-pod"))
//
// # Phases and conditions
//
// [HavePhase] and [HaveCondition] take any API object, so they serve in an envtest suite too.
// Given a result, they look at the last version of its subject:
//
//	Expect(result).To(HaveCondition("Ready", metav1.ConditionTrue))
//
// # Histories
//
// [HavePhases] matches all the phases that a result's subject has had. For another object, [History]
// returns each [Version] of it, which every matcher of phases and conditions takes:
//
//	Expect(History(result, "Pod/web")).To(HavePhases("Pending", "Running", "Failed"))
package matchers
