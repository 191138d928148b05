package podsimtest_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/podsim/podsim/scenarios"
	. "github.com/podsim/podsim/scenarios/matchers"
	"github.com/podsim/podsim/scenarios/podsimtest"
)

func TestInGinkgo(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "podsimtest")
}

var _ = Describe("the reaper", func() {
	suite := reaper(podsimtest.Controller{Manager: reapWithManager})

	for _, scenario := range suite.MustLoad("testdata") {
		It(scenario.Name, func() { suite.Run(GinkgoT(), scenario) })
	}

	It("leaves a pod that succeeds", func() {
		result := suite.Run(GinkgoT(), &scenarios.Scenario{Steps: []scenarios.Step{
			{Create: &scenarios.Fields{}},
			{Exit: &scenarios.Exit{Code: 0}},
			{Never: &scenarios.Predicate{Absent: true}},
		}})
		Expect(result).To(HavePhases("Pending", "Running", "Succeeded"))
	})

	DescribeTable("says how to replay a spec", func(spec func() podsimtest.T) {
		message := failureOf(spec(), func(t podsimtest.T) { suite.Run(t, suite.Parse(t, "steps: [create, expect: {absent: true}]")) })
		Expect(message).To(ContainSubstring("-ginkgo.focus 'the reaper says how to replay a spec from Ginkgo"))
	},
		Entry("from GinkgoT", func() podsimtest.T { return GinkgoT() }),
		Entry("from GinkgoTB", func() podsimtest.T { return GinkgoTB() }),
	)
})
