package e2e_test

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/sim"
)

// ownImage holds the reference controllers. It also stands for a user's own image.
const ownImage = "podsim.test/controllers:e2e"

var _ = Describe("Deployed from their manifests", Ordered, ContinueOnFailure, func() {
	BeforeAll(func(ctx context.Context) {
		loadImage(ctx, ownImage, "podsim-controllers")
		// The other two talk to what runs in their pods, and a stub does not answer that.
		manifests := run(ctx, nil, bin+"podsim-controllers", "manifests", "--image", ownImage, "--controllers=workspace,taskrun")
		kubectl(ctx, manifests, "apply", "--server-side", "--force-conflicts", "--filename=-")
		DeferCleanup(func(ctx context.Context) {
			// Left running, they would fight the controllers of other suites.
			kubectl(ctx, nil, "delete", "deployments", "--all", "--namespace=podsim-system", "--cascade=foreground")
			kubectl(ctx, nil, "delete", "clusterrolebindings", "podsim-workspace", "podsim-taskrun", "--ignore-not-found")
		})
		kubectl(ctx, nil, "wait", "deployments", "--all", "--namespace=podsim-system", "--for=condition=Available", "--timeout=3m")
	})

	deployed := targets()
	for _, target := range deployed {
		target.Controller, target.Setup = sim.Controller{}, nil
	}
	b := newBatch(deployed)
	b.passes(catalog + "workspace/oom-kill.yaml")
	b.passes(catalog + "workspace/image-pull-failure.yaml")
	b.passes(catalog + "workspace/workspace-is-deleted.yaml")
	b.passes(catalog + "taskrun/succeeds.yaml")
	b.passes("testdata/taskrun/killed-with-137.yaml")
	b.passes("testdata/own-image.yaml")

	It("skips a step that a user's own image cannot bring about", func(ctx context.Context) {
		loaded, err := scenarios.Load("testdata/own-image.yaml")
		Expect(err).NotTo(HaveOccurred())
		s := loaded[0]
		s.Steps = append(s.Steps[:1], scenarios.Step{Exit: &scenarios.Exit{Code: 1}})
		result := scenarios.Run(ctx, s, scenarios.RunOptions{Backend: backend})
		Expect(result.Verdict).To(Equal(scenarios.Skipped), "%s", result.Report(""))
		Expect(result.Failure.Summary).To(ContainSubstring("runs its own image"))
	})
})
