package live

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	nodev1 "k8s.io/api/node/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/yaml"

	"github.com/podsim/podsim/internal/cluster/changes"
	"github.com/podsim/podsim/sim/trace"
)

const (
	// markerPrefix begins the names of markers, which no run sees. It sorts first, so no other mutating webhook is called before one.
	markerPrefix = "0-podsim-marker-"
	markerPoll   = 10 * time.Millisecond
	markerLimit  = 30 * time.Second
)

// A marker refuses the RuntimeClasses that have its name as a label. That of a webhook names no Service that exists.
const (
	markerRules   = `[{apiGroups: [node.k8s.io], apiVersions: [v1], resources: [runtimeclasses], operations: [CREATE]}]`
	webhookMarker = `webhooks: [{name: NAME.podsim.test, admissionReviewVersions: [v1], sideEffects: None, rules: ` + markerRules + `,
  objectSelector: {matchLabels: {marker: NAME}}, clientConfig: {service: {namespace: default, name: podsim-absent}}}]`
	policyMarker = `spec: {validations: [{expression: "false"}],
  matchConstraints: {resourceRules: ` + markerRules + `, objectSelector: {matchLabels: {marker: NAME}}}}`
	bindingMarker = `spec: {policyName: NAME, validationActions: [Deny]}`
)

// A markerPart is one object of a marker.
type markerPart struct{ kind, resource, fields string }

var (
	policyParts = []markerPart{
		{"ValidatingAdmissionPolicy", "validatingadmissionpolicies", policyMarker},
		{"ValidatingAdmissionPolicyBinding", "validatingadmissionpolicybindings", bindingMarker},
	}
	markers = map[string][]markerPart{
		"MutatingWebhookConfiguration":     {{"MutatingWebhookConfiguration", "mutatingwebhookconfigurations", webhookMarker}},
		"ValidatingWebhookConfiguration":   {{"ValidatingWebhookConfiguration", "validatingwebhookconfigurations", webhookMarker}},
		"ValidatingAdmissionPolicy":        policyParts,
		"ValidatingAdmissionPolicyBinding": policyParts,
	}
)

func isMarker(o *trace.Object) bool { return strings.HasPrefix(o.Meta().Name, markerPrefix) }

func (c *connection) awaitAdmissionOf(ctx context.Context, objects []changes.Stored) error {
	kinds := map[string]bool{}
	for _, o := range objects {
		if kind := o.GroupKind().Kind; !isMarker(o.Object) && !kinds[kind] {
			kinds[kind] = true
			if err := c.awaitAdmission(ctx, kind); err != nil {
				return err
			}
		}
	}
	return nil
}

// awaitAdmission waits until the API server enforces all that has been stored of a kind of webhook or policy. It learns of
// them by a watch, and says nothing when it has. So podsim stores one more, and waits until a dry run trips over that.
func (c *connection) awaitAdmission(ctx context.Context, kind string) (err error) {
	if markers[kind] == nil {
		return nil
	}
	name := fmt.Sprintf("%s%08x", markerPrefix, rand.Uint32())
	for _, part := range markers[kind] {
		object := &unstructured.Unstructured{}
		if err := yaml.Unmarshal([]byte(strings.ReplaceAll(part.fields, "NAME", name)), &object.Object); err != nil {
			return err
		}
		object.SetGroupVersionKind(admissionv1.SchemeGroupVersion.WithKind(part.kind))
		object.SetName(name)
		client := c.clients.Dynamic(cleanUpActor).Resource(admissionv1.SchemeGroupVersion.WithResource(part.resource))
		if _, err := client.Create(ctx, object, metav1.CreateOptions{}); err != nil {
			return err
		}
		defer func() {
			err = errors.Join(err, client.Delete(context.WithoutCancel(ctx), name, metav1.DeleteOptions{}))
		}()
	}
	probe := &nodev1.RuntimeClass{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{"marker": name}}, Handler: "none"}
	classes, dryRun := c.clients.Typed(cleanUpActor).NodeV1().RuntimeClasses(), metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}}
	return wait.PollUntilContextTimeout(ctx, markerPoll, markerLimit, true, func(ctx context.Context) (bool, error) {
		_, refusal := classes.Create(ctx, probe, dryRun)
		// A refusal by anything else would keep the probe from the marker for ever.
		return refusal != nil, ctx.Err()
	})
}
