package bench_test

import (
	"context"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/uuid"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/podsim/podsim/controller/workspace"
	"github.com/podsim/podsim/internal/upstream"
	"github.com/podsim/podsim/sim/trace"
)

var scheme = func() *runtime.Scheme {
	s := runtime.NewScheme()
	builder := runtime.NewSchemeBuilder(clientgoscheme.AddToScheme, workspace.AddToScheme)
	if err := builder.AddToScheme(s); err != nil {
		panic(err)
	}
	return s
}()

// othersWrites returns the writes that a test on the fake client must make by hand.
func othersWrites(run *trace.Trace) (script []trace.Change) {
	for _, entry := range run.Entries {
		if entry.Object == nil || entry.Actor == trace.ActorController {
			continue
		}
		switch kind := entry.Object.GroupKind().Kind; {
		case kind == "Node" && entry.Type == trace.Added, kind == "Pod", kind == workspace.Kind:
			script = append(script, entry.Change)
		}
	}
	return script
}

// onFakeClient makes each of those writes, and then reconciles until the controller writes no more.
func onFakeClient(b *testing.B, script []trace.Change) {
	ctx, wrote := b.Context(), false
	mgr := &byHand{Manager: upstream.WithEventRecorder(idleManager(), func(string) events.EventRecorder { return &events.FakeRecorder{} })}
	mgr.builder = fake.NewClientBuilder().WithScheme(scheme).WithStatusSubresource(&workspace.Workspace{}, &corev1.Pod{})
	reconciler := &workspace.Reconciler{Config: workspace.DefaultConfig()}
	check(b, reconciler.SetupWithManager(mgr))
	reached := workspace.Phase("")
	mgr.client.Client = mgr.builder.WithInterceptorFuncs(interceptor.Funcs{
		Create: func(ctx context.Context, c client.WithWatch, o client.Object, opts ...client.CreateOption) error {
			o.SetUID(uuid.NewUUID())
			o.SetCreationTimestamp(metav1.Now())
			wrote = true
			return c.Create(ctx, o, opts...)
		},
		SubResourceUpdate: func(ctx context.Context, c client.Client, name string, o client.Object,
			opts ...client.SubResourceUpdateOption,
		) error {
			if w, ok := o.(*workspace.Workspace); ok {
				reached, wrote = w.Status.Phase, true
			}
			return c.SubResource(name).Update(ctx, o, opts...)
		},
	}).Build()

	request := reconcile.Request{NamespacedName: client.ObjectKey{Namespace: "podsim", Name: "a"}}
	for _, change := range script {
		check(b, client.IgnoreNotFound(writeByHand(ctx, mgr.GetClient(), change)))
		for wrote = true; wrote && reached != workspace.Stopped; {
			wrote = false
			_, err := reconciler.Reconcile(ctx, request)
			check(b, err)
		}
	}
	if reached != workspace.Stopped {
		b.Fatalf("the workspace got as far as %s", reached)
	}
}

func writeByHand(ctx context.Context, c client.Client, change trace.Change) error {
	if written := change.Object.Pod(); written != nil {
		pod := &corev1.Pod{}
		if err := c.Get(ctx, change.Object.Key(), pod); err != nil {
			return err
		}
		if pod.Spec.NodeName != written.Spec.NodeName {
			pod.Spec.NodeName = written.Spec.NodeName
			return c.Update(ctx, pod)
		}
		pod.Status = written.Status
		return c.Status().Update(ctx, pod)
	}
	if change.Type == trace.Added {
		created := change.Object.Value().DeepCopyObject().(client.Object)
		created.SetResourceVersion("")
		return c.Create(ctx, created)
	}
	w := &workspace.Workspace{}
	if err := c.Get(ctx, change.Object.Key(), w); err != nil {
		return err
	}
	conditions := trace.As[workspace.Workspace](change.Object).Status.Conditions
	meta.SetStatusCondition(&w.Status.Conditions, conditions[len(conditions)-1]) // the node daemon's
	return c.Status().Update(ctx, w)
}

func check(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

// byHand is a manager that hands a reconciler the fake client, and never starts it.
type byHand struct {
	manager.Manager
	builder *fake.ClientBuilder
	client  struct{ client.Client } // built once the indexes are known
}

func (m *byHand) GetClient() client.Client             { return &m.client }
func (m *byHand) GetAPIReader() client.Reader          { return &m.client }
func (m *byHand) GetFieldIndexer() client.FieldIndexer { return m }
func (m *byHand) Add(manager.Runnable) error           { return nil }

func (m *byHand) IndexField(_ context.Context, o client.Object, field string, extract client.IndexerFunc) error {
	m.builder.WithIndex(o, field, extract)
	return nil
}
