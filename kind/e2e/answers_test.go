package e2e_test

import (
	"context"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/podsim/podsim/internal/streamtest"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/sim"
)

var _ = Describe("Pods that answer", func() {
	play := func(ctx context.Context, c streamtest.Conversation, target *scenarios.Target) *scenarios.Result {
		GinkgoHelper()
		result, wrong := c.Play(ctx, target, scenarios.RunOptions{Backend: backend})
		Expect(wrong).To(BeEmpty(), strings.Join(wrong, "\n"))
		return result
	}
	caller := func() *scenarios.Target { return streamtest.Target(streamtest.InProcess()) }
	const conversation = streamtest.StartDB + streamtest.ThroughALocalPort + streamtest.Everywhere

	for name, c := range map[string]struct {
		controller sim.Controller
		labels     Labels
	}{"in the process": {streamtest.InProcess(), Label(smoke)}, "that is a program": {streamtest.AsProgram(), nil}} {
		It("say what they say on memory and envtest, to a controller "+name, c.labels, func(ctx context.Context) {
			Expect(streamtest.Notes(play(ctx, conversation, streamtest.Target(c.controller)))).To(Equal(streamtest.Unscripted))
		})
	}

	It("are silent on a node that is down", func(ctx context.Context) {
		play(ctx, streamtest.StartDB+`
			node: down
			> http db?patience=2s :8008/status & spdy db/exec?command=ready
			< <*> & |<unable to upgrade connection: error dialing backend: *>
			node: up
			> http db :8008/status
			< 200 primary
		`, caller())
	})

	It("speak for themselves if they run their own image", func(ctx context.Context) {
		const image = ownImage + "-server"
		run(ctx, nil, "go", "build", "-o", bin+"server", "./testdata/server")
		loadImage(ctx, image, "server")
		const start = streamtest.StartDB + `apply: {apiVersion: v1, kind: Pod, metadata: {name: own}, spec: {containers: ` +
			`[{name: own, image: "` + image + `", readinessProbe: {tcpSocket: {port: 8080}, periodSeconds: 1}}]}}
			expect: {object: Pod/own, conditions: {Ready: True}, within: 4m}
		`
		play(ctx, start+`
			> http own :8080/a & http own :8081/ & spdy own/portforward :8080/b & spdy own/exec?command=server&command=c
			< 200 real /a & <*connection refused> & 200 real /b & [c]|
		`, caller())
		result, _ := (start + "answer: {port: 8080}\n> http own :8080/\n<").Play(ctx, caller(), scenarios.RunOptions{Backend: backend})
		Expect(result.Verdict).To(Equal(scenarios.Skipped))
		Expect(result.Failure.Summary).To(ContainSubstring("runs its own image"))
	})

	It("on a fake node answer HTTP, and skip a scenario that needs their kubelet", func(ctx context.Context) {
		target := caller()
		target.Nodes = len(workers) + 1
		start := streamtest.Conversation(strings.Replace(string(streamtest.StartDB), "spec: {", "spec: {nodeName: node-3, ", 1))
		result, wrong := (start + "> http db :8008/status\n< 200 primary\n> logs db/log\n< *").
			Play(ctx, target, scenarios.RunOptions{Backend: backend})
		Expect(result.Verdict).To(Equal(scenarios.Skipped))
		Expect(result.Failure.Summary).To(ContainSubstring("pods/log on the fake node node-3"))
		Expect(wrong).To(HaveLen(1), "only the skip")
	})
})
