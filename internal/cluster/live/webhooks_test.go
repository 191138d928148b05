package live_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing/fstest"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"gomodules.xyz/jsonpatch/v2"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/podsim/podsim/properties"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/scenarios/explore"
	"github.com/podsim/podsim/scenarios/podsimtest"
	"github.com/podsim/podsim/sim"
)

const painterManifests = `
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: painter}
webhooks:
  - name: paint.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: %s
    clientConfig: {service: {namespace: default, name: painter, path: /paint}}
    rules: [{apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}]
---
{apiVersion: v1, kind: Secret, metadata: {name: paint}, stringData: {colour: red, formula: iron-oxide}}
`

const convertedManifests = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: pots.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Pot, plural: pots}
  versions:
    - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {colour: {type: string}}}}}
    - {name: v2, served: true, storage: false, schema: {openAPIV3Schema: {type: object, properties: {hue: {type: string}}}}}
  conversion:
    strategy: Webhook
    webhook: {conversionReviewVersions: [v1], clientConfig: {service: {namespace: system, name: converter, path: /convert}}}
---
{apiVersion: example.com/v2, kind: Pot, metadata: {name: early}, hue: blue}
`

// painter's webhook gives each pod the colour in a Secret, which it reads from a cache that starts only then.
func painter(manifests string) *scenarios.Target {
	setup := func(mgr manager.Manager, _ sim.Env) error {
		paint := func(ctx context.Context, req admission.Request) admission.Response {
			var secret corev1.Secret
			switch err := mgr.GetClient().Get(ctx, client.ObjectKey{Namespace: req.Namespace, Name: "paint"}, &secret); {
			case err != nil:
				return admission.Errored(http.StatusInternalServerError, err)
			case req.Name == "ugly":
				return admission.Denied("it is beyond paint")
			case req.Name == "garish":
				return admission.Denied("it clashes with " + string(secret.Data["formula"]))
			case req.Name == "fatal":
				panic("out of paint")
			}
			colour := map[string]string{"colour": string(secret.Data["colour"])}
			return admission.Patched("", jsonpatch.NewOperation("add", "/metadata/annotations", colour))
		}
		mgr.GetWebhookServer().Register("/paint", &admission.Webhook{Handler: admission.HandlerFunc(paint)})
		mgr.GetWebhookServer().Register("/convert", http.HandlerFunc(convertPots))
		return nil
	}
	const sample = `{"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"}, "spec": {
		"selector": {"matchLabels": {"app": "web"}},
		"template": {"metadata": {"labels": {"app": "web"}}, "spec": {"containers": [{"name": "app", "image": "app"}]}}}}`
	target := &scenarios.Target{
		Name: "painter", Controller: sim.Controller{Manager: setup}, Setup: []string{"m.yaml"},
		FS: fstest.MapFS{"m.yaml": {Data: []byte(manifests)}},
	}
	Expect(json.Unmarshal([]byte(sample), &target.Sample)).To(Succeed())
	return target
}

func convertPots(w http.ResponseWriter, r *http.Request) {
	var review apiextensionsv1.ConversionReview
	if err := json.NewDecoder(r.Body).Decode(&review); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	swap := strings.NewReplacer(`"hue":`, `"colour":`, `"colour":`, `"hue":`, ".com/v1", ".com/v2", ".com/v2", ".com/v1")
	review.Response = &apiextensionsv1.ConversionResponse{UID: review.Request.UID, Result: metav1.Status{Status: metav1.StatusSuccess}}
	for _, o := range review.Request.Objects {
		converted := runtime.RawExtension{Raw: []byte(swap.Replace(string(o.Raw)))}
		review.Response.ConvertedObjects = append(review.Response.ConvertedObjects, converted)
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(review)
}

var _ = Describe("A manager's webhook server", func() {
	const applyPod = "apply: {apiVersion: v1, kind: Pod, metadata: {name: %s}, spec: {containers: [{name: app, image: app}]}}"
	onBoth := func(ctx context.Context, target *scenarios.Target, text string, want scenarios.Verdict, says ...string) {
		GinkgoHelper()
		for _, on := range []sim.Backend{sim.Memory(), ownServer} {
			result := playOn(ctx, on, target, text)
			expectVerdict(result, want)
			for _, part := range says {
				Expect(result.Report("")).To(ContainSubstring(part), on.Name())
			}
		}
	}
	strict := fmt.Sprintf(painterManifests, "Fail")

	It("is called for a stand-in's writes, and is down while the manager is", func(ctx context.Context) {
		onBoth(ctx, painter(strict), `
			settle: 0s
			steps:
			  - create: {}
			  - expect: {object: Pod, match: {metadata: {annotations: {colour: red}}}}
			  - controller: stop
			  - patch: {merge: {spec: {replicas: 2}}}
			  - expect: {cel: "size(allPods) == 1", for: 1s}
			  - controller: start
			  - expect: {cel: "size(pods) == 2 && pods.all(p, p.metadata.annotations.colour == 'red')"}`, scenarios.Passed)
	})

	It("fails a step that it denies, and a run in which it panics", func(ctx context.Context) {
		steps := "steps:\n  - " + applyPod
		onBoth(ctx, painter(strict), fmt.Sprintf(steps, "ugly"), scenarios.Failed, "it is beyond paint")
		onBoth(ctx, painter(strict), fmt.Sprintf(steps, "fatal"), scenarios.Failed, "out of paint")
	})

	It("converts, even for the set-up", func(ctx context.Context) {
		onBoth(ctx, painter(convertedManifests), `
			settle: 0s
			steps:
			  - expect: {object: Pot/early, cel: "object.colour == 'blue'"}
			  - apply: {apiVersion: example.com/v2, kind: Pot, metadata: {name: late}, hue: green}
			  - expect: {object: Pot/late, cel: "object.colour == 'green'"}`, scenarios.Passed)
	})

	It("must exist if a webhook is called, even one that may be ignored", func(ctx context.Context) {
		target := painter(fmt.Sprintf(painterManifests, "Ignore"))
		target.Controller.Manager = func(manager.Manager, sim.Env) error { return nil }
		onBoth(ctx, target, "settle: 0s\nsteps:\n  - "+fmt.Sprintf(applyPod, "a"), scenarios.Errored, `the Service "painter"`)
	})

	It("gets the first call of a run that follows another on the same server", func(ctx context.Context) {
		steps := "settle: 0s\nsteps:\n  - " + fmt.Sprintf(applyPod, "a") +
			"\n  - expect: {object: Pod, match: {metadata: {annotations: {colour: red}}}, within: 1s}"
		for range 2 {
			expectVerdict(playOn(ctx, ownServer, painter(fmt.Sprintf(painterManifests, "Ignore")), steps), scenarios.Passed)
		}
	})

	It("keeps a Secret that its denial quotes out of the trace", func(ctx context.Context) {
		target := painter(strict)
		target.Settle = time.Minute
		target.Exploration.Steps = podsimtest.Suite{Target: target}.Parse(GinkgoT(), "steps:\n  - "+fmt.Sprintf(applyPod, "garish")).Steps
		explorer, denials := explore.New(target, explore.Options{}), []string{}
		for seed := uint64(1); seed <= 60 && len(denials) == 0; seed++ {
			result, err := explorer.Run(ctx, seed)
			Expect(err).NotTo(HaveOccurred())
			for _, entry := range result.Trace.Entries {
				if entry.Refusal != "" {
					denials = append(denials, entry.Refusal)
				}
			}
		}
		Expect(denials).To(HaveEach(HaveSuffix("it clashes with (secret)")))
	})

	It("is named if it lacks the path of a webhook that may be ignored", func(ctx context.Context) {
		target := painter(strings.Replace(fmt.Sprintf(painterManifests, "Ignore"), "/paint", "/varnish", 1))
		onBoth(ctx, target, "settle: 0s\nsteps:\n  - create: {}\n  - expect: {object: Pod}", scenarios.Errored,
			"the webhook painter/varnish answered 404 Not Found")
	})

	It("skips a scenario in which it changes a command", func(ctx context.Context) {
		target := painter(strings.Replace(strict, "[pods], operations: [CREATE]", "[pods/exec], operations: [CONNECT]", 1))
		target.Controller.Manager = func(mgr manager.Manager, env sim.Env) error {
			change := func(context.Context, admission.Request) admission.Response {
				return admission.Patched("", jsonpatch.NewOperation("add", "/command/0", "nice"))
			}
			mgr.GetWebhookServer().Register("/paint", &admission.Webhook{Handler: admission.HandlerFunc(change)})
			exec := mgr.GetConfig().Host + "/api/v1/namespaces/" + env.Namespace + "/pods/a/exec?command=ls&stdout=true"
			return mgr.Add(manager.RunnableFunc(func(ctx context.Context) error {
				wait.Until(func() {
					if resp, err := mgr.GetHTTPClient().Post(exec, "", nil); err == nil {
						_ = resp.Body.Close()
					}
				}, 200*time.Millisecond, ctx.Done())
				return nil
			}))
		}
		onBoth(ctx, target, "settle: 0s\nsteps:\n  - wait: 10s", scenarios.Skipped, "changes the options of pods/exec")
	})

	It("is not blamed for the back-off of a stand-in that found it down", func(ctx context.Context) {
		target := painter(strict)
		target.Rules.Invariants = []properties.Invariant{
			{Name: "scaled", Within: 30 * time.Second, Eventually: properties.MustCEL("size(pods) == object.spec.replicas")},
		}
		const outage = `
			steps:
			  - create: {}
			  - expect: {object: Pod, phase: Running}
			  - controller: stop
			  - patch: {merge: {spec: {replicas: 2}}}
			  - wait: 3m
			  - controller: start
			  - wait: 5m`
		expectVerdict(playOn(ctx, sim.Memory(), target, outage), scenarios.Passed)
		target.Rules.Invariants[0].Eventually = properties.MustCEL("size(pods) == 1")
		Expect(playOn(ctx, sim.Memory(), target, outage).Report("")).To(ContainSubstring("without disturbance"))
	})

	DescribeTable("is taken down by exploration", func(ctx context.Context, policy string, wantFinding bool) {
		target := painter(fmt.Sprintf(painterManifests, policy))
		target.Settle = time.Minute
		painted := properties.MustCEL("pods.all(p, has(p.metadata.annotations))")
		target.Rules.Invariants = []properties.Invariant{{Name: "painted", Always: painted}}
		explorer, found, outages := explore.New(target, explore.Options{}), false, 0
		for seed := uint64(1); seed <= 60 && !found; seed++ {
			result, err := explorer.Run(ctx, seed)
			Expect(err).NotTo(HaveOccurred())
			found = result.Verdict != scenarios.Passed
			for _, entry := range result.Trace.Entries {
				if entry.Fault != nil && entry.Fault.Kind == "webhook/unreachable" {
					outages++
				}
			}
			if found {
				Expect(result.Report("")).To(ContainSubstring(`"painted" is broken`))
			}
		}
		Expect(found).To(Equal(wantFinding))
		Expect(outages).To(BeNumerically(">", 0))
	}, Entry("which breaks a rule if it may be ignored", "Ignore", true), Entry("and none if it may not", "Fail", false))
})
