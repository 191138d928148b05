package podstreams

import (
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/gorilla/websocket"
	corev1 "k8s.io/api/core/v1"
	protocols "k8s.io/apimachinery/pkg/util/portforward"
	"k8s.io/client-go/tools/portforward"
	"k8s.io/streaming/pkg/httpstream"
	"k8s.io/streaming/pkg/httpstream/spdy"
	"k8s.io/streaming/pkg/httpstream/wsstream"
)

// halfOpenLimit is how long containerd keeps a forwarded connection once the client has finished with it.
const halfOpenLimit = time.Second

func (s *session) portForward(w http.ResponseWriter, req *http.Request) {
	if err := s.checkSandbox(req.Context()); err != nil {
		refuseUpgrade(w, err)
		return
	}
	if wsstream.IsWebSocketRequest(req) && !wsstream.IsWebSocketRequestWithTunnelingProtocol(req) {
		s.forwardChannels(w, req)
		return
	}
	ctx, opened := req.Context(), make(chan httpstream.Stream)
	conn := openForwarding(w, req, func(stream httpstream.Stream, accepted <-chan struct{}) error {
		_ = s.turn(ctx, fmt.Sprint("accepts ", stream.Identifier())) // A client may open several at once.
		return announce(ctx, opened)(stream, accepted)
	})
	if conn == nil {
		return
	}
	defer conn.Close()
	// A client opens two streams for each of its connections.
	halves := map[string]httpstream.Stream{}
	for {
		select {
		case data := <-opened:
			id := data.Headers().Get(corev1.PortForwardRequestIDHeader)
			failure := halves[id]
			if halves[id] = data; failure == nil {
				continue
			}
			if delete(halves, id); data.Headers().Get(corev1.StreamType) == corev1.StreamTypeError {
				data, failure = failure, data
			}
			go func() {
				s.forward(ctx, id, data.Headers().Get(corev1.PortHeader), data, failure)
				_, _, _ = data.Close(), failure.Close(), data.Reset() // They fail only if the client has gone.
				conn.RemoveStreams(data, failure)
			}()
		case <-ctx.Done():
			return
		}
	}
}

func (s *session) checkSandbox(ctx context.Context) error {
	if err := s.reachKubelet(ctx); err != nil {
		return err
	}
	switch state := s.network.Inspect(s.pod); {
	case state.RuntimeDown:
		return kubeletError{http.StatusInternalServerError, errRuntimeDown.Error()}
	case state.IP == "":
		return kubeletError{http.StatusInternalServerError, fmt.Sprintf("pod not found (%q)", s.pod.Name+"_"+s.pod.Namespace)}
	}
	return nil
}

// openForwarding speaks SPDY, inside a WebSocket if the client asks for that. It returns nil if it has refused the request.
func openForwarding(w http.ResponseWriter, req *http.Request, accept httpstream.NewStreamHandler) httpstream.Connection {
	if !wsstream.IsWebSocketRequest(req) {
		if _, err := httpstream.Handshake(req, w, []string{protocols.PortForwardV1Name}); err != nil {
			return nil
		}
		return spdy.NewResponseUpgrader().UpgradeResponse(w, req, accept)
	}
	upgrader := websocket.Upgrader{Subprotocols: []string{protocols.WebsocketsSPDYTunnelingPortForwardV1}}
	socket, err := upgrader.Upgrade(w, req, nil)
	if err != nil {
		return nil
	}
	conn, err := spdy.NewServerConnection(portforward.NewTunnelingConnection("server", socket), accept)
	if err != nil {
		return nil
	}
	return conn
}

// forwardChannels serves the older WebSocket protocol, which has one connection to each port in the query.
func (s *session) forwardChannels(w http.ResponseWriter, req *http.Request) {
	ports := strings.Split(strings.Join(req.URL.Query()["ports"], ","), ",")
	var types []wsstream.ChannelType
	var greetings [][]byte
	for _, port := range ports {
		number, err := strconv.ParseUint(port, 10, 16)
		if err != nil || number == 0 {
			http.Error(w, fmt.Sprintf("unable to parse %q as a port", port), http.StatusBadRequest)
			return
		}
		greeting := binary.LittleEndian.AppendUint16(nil, uint16(number))
		types, greetings = append(types, wsstream.ReadWriteChannel, wsstream.WriteChannel), append(greetings, greeting, greeting)
	}
	_, channels, closeConn, err := openChannels(w, req, types)
	if err != nil {
		return
	}
	defer closeConn()
	for i, channel := range channels {
		_, _ = channel.Write(greetings[i]) // If the client has gone, what follows ends at once.
	}
	var forwarding sync.WaitGroup
	for i, port := range ports {
		forwarding.Go(func() { s.forward(req.Context(), strconv.Itoa(i), port, channels[2*i], channels[2*i+1]) })
	}
	forwarding.Wait()
}

// forward carries one of the client's connections, and tells failure if that goes wrong.
func (s *session) forward(ctx context.Context, id, port string, data io.ReadWriter, failure io.Writer) {
	err := s.carry(ctx, id, port, data)
	if s.turn(ctx, "ends "+id) == nil && err != nil {
		fmt.Fprintf(failure, "error forwarding port %s to pod %s: %v", port, s.pod.Name, err)
	}
}

func (s *session) carry(session context.Context, id, port string, data io.ReadWriter) error {
	ctx, cancel := context.WithCancel(session)
	defer cancel()
	turn := func(what string) func() error { return func() error { return s.turn(ctx, what+" "+id) } }
	number, err := strconv.ParseUint(port, 10, 16)
	if err != nil {
		return err
	}
	if err := s.reachKubelet(ctx); err != nil {
		return err
	}
	if err := turn("connects")(); err != nil {
		return err
	}
	conn, err := s.network.DialPod(ctx, s.pod, int32(number))
	if err != nil {
		return err
	}
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	go func() {
		defer cancel()
		_, _ = io.Copy(conn, inTurns{Reader: data, turn: turn("receives on")}) // The other direction reports what breaks.
		if half, ok := conn.(interface{ CloseWrite() error }); ok {
			_ = half.CloseWrite()
		}
		defer s.Gate.NoteTimer()()
		select {
		case <-time.After(halfOpenLimit):
			_ = turn("gives up")()
		case <-ctx.Done():
		}
	}()
	if _, err := io.Copy(inTurns{Writer: data, turn: turn("sends on")}, conn); ctx.Err() == nil {
		return err
	}
	return nil
}
