package intercept

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"sync"
	"time"

	reviewv1 "k8s.io/api/admission/v1"
	reviewv1beta1 "k8s.io/api/admission/v1beta1"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apiextensionsv1beta1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1beta1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/rest"
	"k8s.io/utils/ptr"

	"github.com/podsim/podsim/internal/webhooks"
)

// reviewCodec reads an answer as JSON whatever its content type says, as kube-apiserver does.
var reviewCodec = sync.OnceValue(func() runtime.NegotiatedSerializer {
	scheme := runtime.NewScheme()
	builder := runtime.NewSchemeBuilder(
		reviewv1.AddToScheme, reviewv1beta1.AddToScheme, apiextensionsv1.AddToScheme, apiextensionsv1beta1.AddToScheme)
	utilruntime.Must(builder.AddToScheme(scheme))
	return serializer.NegotiatedSerializerWrapper(runtime.SerializerInfo{Serializer: serializer.NewCodecFactory(scheme).LegacyCodec()})
})

// post sends a review, within the context's deadline. It uses client-go, as kube-apiserver does, and so fails in the same words.
func post(ctx context.Context, caller webhooks.Caller, to admissionv1.WebhookClientConfig, question, answer runtime.Object) error {
	callee, address, err := locate(to)
	if err != nil {
		return err
	}
	body, err := json.Marshal(question)
	if err != nil {
		return err
	}
	content := rest.ClientContentConfig{
		ContentType: runtime.ContentTypeJSON, Negotiator: runtime.NewClientNegotiator(reviewCodec(), reviewv1.SchemeGroupVersion),
	}
	base := &url.URL{Scheme: address.Scheme, Host: address.Host}
	client, err := rest.NewRESTClient(base, address.Path, content, nil, &http.Client{Transport: transport{caller, callee}})
	if err != nil {
		return err
	}
	deadline, _ := ctx.Deadline()
	seconds := (time.Until(deadline) + time.Second - 1).Truncate(time.Second)
	return client.Post().SetHeader("Content-Type", runtime.ContentTypeJSON).SetHeader("User-Agent", "kube-apiserver-admission").
		WarningHandler(rest.NoWarnings{}).Param("timeout", seconds.String()).Body(body).Do(ctx).Into(answer)
}

func locate(to admissionv1.WebhookClientConfig) (webhooks.Callee, *url.URL, error) {
	if s := to.Service; s != nil {
		host := net.JoinHostPort(s.Name+"."+s.Namespace+".svc", strconv.Itoa(int(*s.Port)))
		address := &url.URL{Scheme: "https", Host: host, Path: ptr.Deref(s.Path, "")}
		return webhooks.Callee{Namespace: s.Namespace, Service: s.Name}, address, nil
	}
	address, err := url.Parse(*to.URL)
	if err != nil {
		return webhooks.Callee{}, nil, err
	}
	return webhooks.Callee{Host: address.Hostname()}, address, nil
}

type transport struct {
	caller webhooks.Caller
	callee webhooks.Callee
}

func (t transport) RoundTrip(req *http.Request) (*http.Response, error) {
	if t.caller == nil {
		return nil, fmt.Errorf("dial tcp %s: connect: connection refused", req.URL.Host)
	}
	return t.caller.Call(t.callee, req)
}
