package caller

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"

	gorilla "github.com/gorilla/websocket"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/portforward"
	"k8s.io/client-go/transport/spdy"
	"k8s.io/client-go/transport/websocket"
	"k8s.io/streaming/pkg/httpstream"
)

// forward gets ":PORT/PATH" through a port-forward. With listen in the query it does so thrice at once, through a local port.
func (c caller) forward(ctx context.Context, how string, target *url.URL, address string) (string, error) {
	port, path, _ := strings.Cut(address[1:], "/")
	if how == "channels" {
		return c.throughChannels(ctx, target.String()+"?ports="+port, path)
	}
	transport, upgrader, err := spdy.RoundTripperFor(c.config)
	dialer := spdy.NewDialerForStreaming(upgrader, &http.Client{Transport: transport}, http.MethodPost, target)
	if how == "websocket" {
		dialer, err = portforward.NewSPDYOverWebsocketDialerForStreaming(target, c.config)
	}
	if err != nil {
		return "", err
	}
	if target.Query().Has("listen") {
		return throughLocalPort(ctx, dialer, port, path)
	}
	conn, _, err := dialer.Dial(portforward.PortForwardProtocolV1Name)
	if err != nil {
		return "", err
	}
	defer conn.Close()
	open := func(kind string) (httpstream.Stream, error) {
		headers := http.Header{}
		headers.Set(corev1.StreamType, kind)
		headers.Set(corev1.PortHeader, port)
		headers.Set(corev1.PortForwardRequestIDHeader, "0")
		return conn.CreateStream(headers)
	}
	failure, err := open(corev1.StreamTypeError)
	if err != nil {
		return "", err
	}
	why := make(chan []byte, 1)
	go func() {
		text, _ := io.ReadAll(failure) // A stream ends in no other way than with EOF.
		why <- text
	}()
	data, err := open(corev1.StreamTypeData)
	if err != nil {
		return "", err
	}
	fmt.Fprintf(data, "GET /%s HTTP/1.1\r\nHost: pod\r\n\r\n", path)
	resp, err := http.ReadResponse(bufio.NewReader(data), nil)
	if err != nil {
		return "", errors.New(string(<-why))
	}
	return summary(resp)
}

// throughChannels returns all that comes on the port's data channel: its number, and the answer.
func (c caller) throughChannels(ctx context.Context, address, path string) (string, error) {
	transport, holder, err := websocket.RoundTripperFor(c.config)
	if err != nil {
		return "", err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return "", err
	}
	conn, err := websocket.Negotiate(transport, holder, req, oldProtocol)
	if err != nil {
		return "", err
	}
	defer conn.Close()
	var data []byte
	for err = conn.WriteMessage(gorilla.BinaryMessage, []byte("\x00GET /"+path+" HTTP/1.0\r\n\r\n")); err == nil; {
		var message []byte
		if _, message, err = conn.ReadMessage(); len(message) > 0 && message[0] == 0 {
			data = append(data, message[1:]...)
		}
	}
	if len(data) < 2 {
		return "", err
	}
	return fmt.Sprint(binary.LittleEndian.Uint16(data), " ", string(data[2:])), nil
}

func throughLocalPort(ctx context.Context, dialer httpstream.Dialer, port, path string) (string, error) {
	stop, ready, ended := make(chan struct{}), make(chan struct{}), make(chan error, 1)
	defer close(stop)
	forwarder, err := portforward.NewOnAddressesForStreaming(dialer, []string{"127.0.0.1"}, []string{"0:" + port}, stop, ready, nil, nil)
	if err != nil {
		return "", err
	}
	go func() { ended <- forwarder.ForwardPorts() }()
	select {
	case err := <-ended:
		return "", err
	case <-ready:
	}
	ports, err := forwarder.GetPorts()
	if err != nil {
		return "", err
	}
	var getting sync.WaitGroup
	answers, address := make([]string, 3), fmt.Sprintf("http://127.0.0.1:%d/%s", ports[0].Local, path)
	for i := range answers {
		getting.Go(func() { answers[i] = describe(get(ctx, &http.Transport{}, address)) })
	}
	getting.Wait()
	return strings.Join(answers, ", "), nil
}
