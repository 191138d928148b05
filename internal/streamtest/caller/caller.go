// Package caller is a controller that talks to pods with client-go's usual code, as it is told.
//
// When it sees a ConfigMap with a "do" in its data, it does that, and writes what came of it to "did".
package caller

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/remotecommand"
	"k8s.io/client-go/util/exec"
	"k8s.io/streaming/pkg/httpstream"
)

// oldProtocol is what the clients of other languages speak over a WebSocket.
const oldProtocol = "v4.channel.k8s.io"

type caller struct {
	config    *rest.Config
	api       *rest.RESTClient
	namespace string
	pods      http.RoundTripper
}

// Run works until ctx ends or its watch breaks. pods carries its calls to their addresses.
func Run(ctx context.Context, config *rest.Config, namespace string, pods http.RoundTripper) error {
	scheme, config := runtime.NewScheme(), rest.CopyConfig(config)
	if err := corev1.AddToScheme(scheme); err != nil {
		return err
	}
	config.APIPath, config.GroupVersion, config.QPS = "/api", &corev1.SchemeGroupVersion, -1
	config.NegotiatedSerializer = serializer.NewCodecFactory(scheme).WithoutConversion()
	api, err := rest.RESTClientFor(config)
	if err != nil {
		return err
	}
	c := caller{config, api, namespace, pods}
	orders, err := api.Get().Namespace(namespace).Resource("configmaps").Param("watch", "true").Param("resourceVersion", "0").Watch(ctx)
	if err != nil {
		return err
	}
	defer orders.Stop()
	for event := range orders.ResultChan() {
		if order, ok := event.Object.(*corev1.ConfigMap); ok && order.Data["do"] != "" && len(order.Data) == 1 {
			go c.obey(ctx, order)
		}
	}
	return errors.New("the watch has ended")
}

// obey does the lines of an order side by side.
func (c caller) obey(ctx context.Context, order *corev1.ConfigMap) {
	deeds := strings.Split(order.Data["do"], "\n")
	var doing sync.WaitGroup
	for i, deed := range deeds {
		doing.Go(func() { deeds[i] = describe(c.do(ctx, deed)) })
	}
	doing.Wait()
	patch, _ := json.Marshal(corev1.ConfigMap{Data: map[string]string{"did": strings.Join(deeds, " & ")}})
	c.api.Patch(types.MergePatchType).Namespace(c.namespace).Resource("configmaps").Name(order.Name).Body(patch).Do(ctx)
}

func describe(output string, err error) string {
	if exit, ok := errors.AsType[exec.CodeExitError](err); ok {
		return fmt.Sprintf("%s<exit %d>", output, exit.Code)
	}
	if status, ok := errors.AsType[*apierrors.StatusError](err); ok {
		return fmt.Sprintf("%s<%d: %v>", output, status.ErrStatus.Code, err)
	}
	if err != nil {
		return fmt.Sprintf("%s<%v>", output, err)
	}
	return output
}

// do takes "HOW POD/SUBRESOURCE?QUERY", and then any input. In the query, patience is how long it waits.
func (c caller) do(ctx context.Context, deed string) (string, error) {
	how, deed, _ := strings.Cut(deed, " ")
	path, input, _ := strings.Cut(deed, " ")
	target, err := url.Parse(c.api.Get().Namespace(c.namespace).Resource("pods").URL().String() + "/" + path)
	if err != nil {
		return "", err
	}
	if patience, err := time.ParseDuration(target.Query().Get("patience")); err == nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, patience)
		defer cancel()
	}
	switch {
	case how == "logs":
		return c.logs(ctx, target)
	case how == "http":
		return c.call(ctx, path, input)
	case strings.HasSuffix(target.Path, "/portforward"):
		return c.forward(ctx, how, target, input)
	}
	return c.stream(ctx, how, target, input)
}

func (c caller) logs(ctx context.Context, target *url.URL) (string, error) {
	body, err := c.api.Get().RequestURI(target.RequestURI()).Stream(ctx)
	if err != nil {
		return "", err
	}
	defer body.Close()
	text, err := io.ReadAll(body)
	return string(text), err
}

// call takes a pod's name, and then ":PORT/PATH".
func (c caller) call(ctx context.Context, name, rest string) (string, error) {
	var pod corev1.Pod
	name, _, _ = strings.Cut(name, "?")
	if err := c.api.Get().Namespace(c.namespace).Resource("pods").Name(name).Do(ctx).Into(&pod); err != nil {
		return "", err
	}
	return get(ctx, c.pods, "http://"+pod.Status.PodIP+rest)
}

func get(ctx context.Context, transport http.RoundTripper, address string) (string, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return "", err
	}
	req.Close = true
	resp, err := transport.RoundTrip(req)
	if err != nil {
		return "", err
	}
	return summary(resp)
}

func summary(resp *http.Response) (string, error) {
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	return fmt.Sprint(resp.StatusCode, " ", string(body)), err
}

func (c caller) stream(ctx context.Context, how string, target *url.URL, input string) (string, error) {
	var stdout, stderr output
	options, query := remotecommand.StreamOptions{Stdout: &stdout, Stderr: &stderr}, target.Query()
	query["stdout"], query["stderr"], options.Tty = []string{"true"}, []string{"true"}, query.Has("tty")
	if input != "" {
		query["stdin"], options.Stdin = []string{"true"}, strings.NewReader(input)
	}
	target.RawQuery = query.Encode()
	spdy, spdyErr := remotecommand.NewSPDYExecutor(c.config, http.MethodPost, target)
	socket, socketErr := remotecommand.NewWebSocketExecutor(c.config, http.MethodGet, target.String())
	fallback, fallbackErr := remotecommand.NewFallbackExecutor(socket, spdy, httpstream.IsUpgradeFailure)
	old, oldErr := remotecommand.NewWebSocketExecutorForProtocols(c.config, http.MethodGet, target.String(), oldProtocol)
	if err := errors.Join(spdyErr, socketErr, fallbackErr, oldErr); err != nil {
		return "", err
	}
	executors := map[string]remotecommand.Executor{"spdy": spdy, "websocket": socket, "fallback": fallback, "channels": old}
	err := executors[how].StreamWithContext(ctx, options)
	return stdout.String() + "|" + stderr.String(), err
}

// An output may still be written to when a stream has been given up.
type output struct {
	mu   sync.Mutex
	text strings.Builder
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(p)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}
