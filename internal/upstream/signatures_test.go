package upstream

import (
	"fmt"
	"strings"
	"testing"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/events"
)

func TestEmbeddedObjectsAreValidated(t *testing.T) {
	embedding := &schema.Structural{Properties: map[string]schema.Structural{
		"template": {Extensions: schema.Extensions{XEmbeddedResource: true}},
	}}
	template := map[string]any{"apiVersion": "v1"}
	errs := ValidateEmbeddedObjects(map[string]any{"template": template}, embedding)
	if len(errs) != 1 || errs[0].Field != "template.kind" {
		t.Errorf("without a kind: %v", errs)
	}
	template["kind"] = "Pod"
	if errs := ValidateEmbeddedObjects(map[string]any{"template": template}, embedding); len(errs) > 0 {
		t.Errorf("with a kind: %v", errs)
	}
}

func TestTheStatusOfACRDIsValidated(t *testing.T) {
	old := &apiextensions.CustomResourceDefinition{ObjectMeta: metav1.ObjectMeta{Name: "cats.example.com", ResourceVersion: "1"}}
	crd := old.DeepCopy()
	crd.Status.AcceptedNames.Plural = "Not Plural"
	if errs := ValidateCRDStatusUpdate(crd, old); len(errs) != 1 || errs[0].Field != "status.acceptedNames.plural" {
		t.Errorf("with a bad name: %v", errs)
	}
	if errs := ValidateCRDStatusUpdate(old, crd); len(errs) > 0 {
		t.Errorf("with the name put right: %v", errs)
	}
}

func TestAManagersEventRecorderIsReplaced(t *testing.T) {
	recorders := map[string]events.EventRecorder{"mine": &events.FakeRecorder{}}
	mgr := WithEventRecorder(nil, func(name string) events.EventRecorder { return recorders[name] })
	if got := mgr.GetEventRecorder("mine"); any(got) != recorders["mine"] {
		t.Errorf("got the recorder %#v", got)
	}
}

func TestAnUnknownEventRecorderIsRefused(t *testing.T) {
	defer func() {
		if said := fmt.Sprint(recover()); !strings.Contains(said, "GetEventRecorder is a func(string) fmt.Stringer") {
			t.Errorf("the panic is %q", said)
		}
	}()
	mgr := recorderManager[fmt.Stringer]{get: func(string) events.EventRecorder { return &events.FakeRecorder{} }}
	mgr.GetEventRecorder("mine")
}
