package live_test

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/sim"
	"github.com/podsim/podsim/sim/trace"
)

var _ = Describe("Attach", func() {
	It("runs scenarios side by side on one node, each with the whole of it and its own scripts", func(ctx context.Context) {
		var runs sync.WaitGroup
		results := make([]*scenarios.Result, 3)
		for i := range results {
			runs.Go(func() {
				defer GinkgoRecover()
				results[i] = playLive(ctx, nil, fmt.Sprintf(`
					pods: [{containers: {app: {runs: [{after: 2s, exit: %[1]d}]}}}]
					steps:
					  - apply:
					      apiVersion: v1
					      kind: Pod
					      metadata: {name: p}
					      spec: {restartPolicy: Never, containers: [{name: app, image: app, resources: {requests: {cpu: 4}}}]}
					  - never: {conditions: {PodScheduled: False}}
					  - expect: {phase: Failed, cel: "object.status.containerStatuses[0].state.terminated.exitCode == %[1]d"}`, i+1))
			})
		}
		runs.Wait()
		for _, result := range results {
			expectVerdict(result, scenarios.Passed)
			Expect(result.Trace.Header.Start).To(BeTemporally("~", results[0].Trace.Header.Start, result.Simulated))
		}
	})

	It("keeps runs apart that could disturb each other", func(ctx context.Context) {
		var runs sync.WaitGroup
		var inside sync.Mutex
		for _, spec := range []*sim.Spec{{Exclusive: true}, {Exclusive: true}, {Nodes: 1}, {Nodes: 2}} {
			runs.Go(func() {
				defer GinkgoRecover()
				Expect(attached{}.Run(ctx, spec, func(ctx context.Context, _ *sim.Cluster) error {
					Expect(inside.TryLock()).To(BeTrue(), "another run is going on")
					defer inside.Unlock()
					time.Sleep(300 * time.Millisecond)
					var nodes corev1.NodeList
					Expect(admin.List(ctx, &nodes)).To(Succeed())
					Expect(nodes.Items).To(HaveLen(max(1, spec.Nodes)))
					return nil
				})).To(Succeed())
			})
		}
		runs.Wait()
	})

	It("records changes in the order of their versions, each with its author", func(ctx context.Context) {
		result := playLive(ctx, nil, `
			steps:
			  - apply:
			      apiVersion: apps/v1
			      kind: ReplicaSet
			      metadata: {name: web}
			      spec:
			        selector: {matchLabels: {app: web}}
			        template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: app}]}}
			  - expect: {match: {status: {readyReplicas: 1}}}
			  - delete: {}
			  - expect: {object: Pod, absent: true}`)
		expectVerdict(result, scenarios.Passed)
		var authors []string
		last := "1"
		for _, entry := range result.Trace.Entries {
			if entry.Object == nil {
				continue
			}
			version := entry.Object.Meta().ResourceVersion
			Expect(resourceversion.CompareResourceVersion(version, last)).To(BeNumerically(">", 0), "%s at %s", entry.Object, version)
			if last = version; entry.Object.Pod() != nil {
				authors = append(authors, entry.Actor)
			}
		}
		Expect(slices.Compact(authors)).To(Equal([]string{"replicaset", "scheduler", "kubelet", "garbage-collector", "kubelet"}))
	})

	It("removes all that the run made, whatever holds it, and nothing else", func(ctx context.Context) {
		foreign := &schedulingv1.PriorityClass{ObjectMeta: metav1.ObjectMeta{Name: "foreign"}}
		held := []string{"example.com/hold"}
		var made []client.Object
		Expect(attached{}.Run(ctx, &sim.Spec{Exclusive: true}, func(ctx context.Context, c *sim.Cluster) error {
			Expect(admin.Create(ctx, foreign)).To(Succeed())
			made = []client.Object{
				&schedulingv1.PriorityClass{ObjectMeta: metav1.ObjectMeta{Name: "ours", Finalizers: held}},
				&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "second"}},
				&corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: "second", Name: "c", Finalizers: held}},
				&corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: c.Env().Namespace, Name: "p", Finalizers: held}, Spec: oneContainer(runspec.NodeName(1))},
			}
			for _, o := range made {
				Expect(c.Env().Client.Create(ctx, o)).To(Succeed())
			}
			made = append(made, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: c.Env().Namespace}}, &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: runspec.NodeName(1)}})
			return nil
		})).To(Succeed())
		for _, o := range made {
			Expect(admin.Get(ctx, client.ObjectKeyFromObject(o), o)).To(MatchError(ContainSubstring("not found")))
		}
		Expect(admin.Delete(ctx, foreign)).To(Succeed())
	})

	It("follows a kind that a scenario defines", func(ctx context.Context) {
		result := playLive(ctx, nil, `
			steps:
			  - apply:
			      apiVersion: apiextensions.k8s.io/v1
			      kind: CustomResourceDefinition
			      metadata: {name: widgets.example.com}
			      spec:
			        group: example.com
			        scope: Namespaced
			        names: {kind: Widget, plural: widgets}
			        versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
			  - expect: {conditions: {Established: True}}
			  - wait: 2s
			  - apply: {apiVersion: example.com/v1, kind: Widget, metadata: {name: w}}
			  - delete: {object: Widget/w}
			  - expect: {object: Widget/w, absent: true}`)
		expectVerdict(result, scenarios.Passed)
		Expect(result.Trace.Entries).NotTo(ContainElement(HaveField("Type", trace.Gap)))
	})
})
