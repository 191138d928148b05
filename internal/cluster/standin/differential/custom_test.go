package differential

import (
	"testing"
	"testing/synctest"
	"time"

	policyv1 "k8s.io/api/policy/v1"

	"github.com/podsim/podsim/internal/release"
)

// A scenario cannot make this pod, since it would have to know its owner's UID.
func TestBudgetAsksACustomOwnerForItsScale(t *testing.T) {
	for subresources, want := range map[string]struct {
		expected int32
		message  string
	}{
		"{scale: {specReplicasPath: .spec.size, statusReplicasPath: .status.size}}": {5, ""},
		"{}": {0, "herds.podsim.test does not implement the scale subresource"},
	} {
		synctest.Test(t, func(t *testing.T) {
			m := newMemorySide(t, release.Default, 1, nil)
			post := func(path string, o object) object {
				request := m.client.CoreV1().RESTClient().Post().AbsPath(path).Body([]byte(encode(o)))
				request.SetHeader("Content-Type", "application/json").SetHeader("Accept", "application/json")
				return parse("%s", must(request.DoRaw(t.Context())))
			}
			post("/apis/apiextensions.k8s.io/v1/customresourcedefinitions", parse(`{apiVersion: apiextensions.k8s.io/v1,
				kind: CustomResourceDefinition, metadata: {name: herds.podsim.test}, spec: {group: podsim.test, scope: Namespaced,
				names: {kind: Herd, plural: herds}, versions: [{name: v1, served: true, storage: true, subresources: %s,
				schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`, subresources))
			herd := post("/apis/podsim.test/v1/namespaces/"+placeholder+"/herds",
				parse("{apiVersion: podsim.test/v1, kind: Herd, metadata: {name: herd}, spec: {size: 5}}"))
			must(0, m.prepare(t.Context(),
				apply("Pod", "member", merged(containers("app"), parse(`metadata: {labels: {app: herd}, ownerReferences: [
					{apiVersion: podsim.test/v1, kind: Herd, name: herd, controller: true, uid: %s}]}`, herd["metadata"].(object)["uid"]))),
				apply("PodDisruptionBudget", "budget", parse("spec: {maxUnavailable: 1, selector: {matchLabels: {app: herd}}}"))))
			m.run(t, time.Minute)
			status := m.snapshot().find("PodDisruptionBudget", "budget").(*policyv1.PodDisruptionBudget).Status
			if status.ExpectedPods != want.expected || status.DisruptionsAllowed != 0 || status.Conditions[0].Message != want.message {
				t.Errorf("with the subresources %s the status is %+v", subresources, status)
			}
		})
	}
}
