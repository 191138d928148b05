package e2e_test

import . "github.com/onsi/ginkgo/v2"

var _ = Describe("On real nodes", Ordered, ContinueOnFailure, func() {
	b := newBatch(targets())

	Context("each cause has its effect:", func() {
		b.passes("testdata/causes-by-runtime.yaml", smoke)
		b.passes("testdata/causes.yaml")
	})

	Context("an image cannot be pulled:", func() {
		b.passes(catalog+"workspace/image-pull-failure.yaml", smoke)
		b.passes(catalog + "devworkspace/missing-image-then-restart.yaml")
		b.passes(catalog + "taskrun/image-pull-back-off.yaml")
		b.passes("testdata/memberset/image-pull-failure.yaml")
	})

	Context("a container runs out of memory:", func() {
		b.passes(catalog+"workspace/oom-kill.yaml", smoke)
		b.passes(catalog + "devworkspace/one-crash-is-survived.yaml")
		b.passes(catalog + "taskrun/step-is-oom-killed.yaml")
		b.passes(catalog + "memberset/crashed-pod-is-made-again.yaml")
	})

	Context("a container is killed:", func() {
		b.passes(catalog + "workspace/killed-with-137.yaml")
		b.passes("testdata/devworkspace/killed-with-137.yaml")
		b.passes("testdata/taskrun/killed-with-137.yaml", smoke)
		b.passes("testdata/memberset/killed-with-137.yaml", smoke)
	})

	Context("something is deleted:", func() {
		b.passes(catalog + "workspace/workspace-is-deleted.yaml")
		b.passes("testdata/devworkspace/deletion.yaml", smoke)
		b.passes(catalog + "taskrun/pod-vanishes.yaml")
		b.passes(catalog + "memberset/deleted-set-releases-its-pods.yaml")
	})
})

// Each of these has the cluster to itself, so among the others it would only hold them up.
var _ = Describe("A node reboots:", Ordered, ContinueOnFailure, func() {
	b := newBatch(targets())
	b.passes(catalog+"workspace/node-reboot.yaml", smoke)
	b.passes("testdata/devworkspace/node-reboot.yaml")
	b.passes(catalog + "taskrun/node-reboot.yaml")
	b.passes("testdata/memberset/node-reboot.yaml")
})

var _ = Describe("A node is in trouble:", Ordered, ContinueOnFailure, func() {
	b := newBatch(nil)
	b.passes("testdata/disk-pressure.yaml", smoke)
	b.passes("testdata/node-causes.yaml")
})
