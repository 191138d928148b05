package podstreams

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/remotecommand"
	"k8s.io/streaming/pkg/httpstream"
	"k8s.io/streaming/pkg/httpstream/spdy"
	"k8s.io/streaming/pkg/httpstream/wsstream"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/podsim/podsim/internal/cluster/route"
)

// wanted says which streams an exec or an attach asks for.
type wanted struct{ stdin, stdout, stderr, tty bool }

func wantedBy(query url.Values) wanted {
	w := wanted{stdin: route.Flag(query, "stdin"), stdout: route.Flag(query, "stdout"), tty: route.Flag(query, "tty")}
	w.stderr = route.Flag(query, "stderr") && !w.tty
	return w
}

// A terminal is the client's side of an exec or an attach.
type terminal struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	tty            bool
	// outcome takes how the command ended: as a Status if the protocol has that, or else as text.
	outcome   io.Writer
	hasStatus bool
	close     func()
}

// end tells the client how the command ended.
func (t *terminal) end(code int, err error) {
	status := metav1.Status{Status: metav1.StatusSuccess}
	switch {
	case err != nil:
		status = apierrors.NewInternalError(err).ErrStatus
	case code != 0:
		status = metav1.Status{
			Status: metav1.StatusFailure, Reason: remotecommand.NonZeroExitCodeReason,
			Message: fmt.Sprint("command terminated with non-zero exit code: ", code),
			Details: &metav1.StatusDetails{
				Causes: []metav1.StatusCause{{Type: remotecommand.ExitCodeCauseType, Message: strconv.Itoa(code)}},
			},
		}
	}
	message := []byte(status.Message)
	if t.hasStatus {
		message, _ = json.Marshal(status) // A Status always encodes.
	}
	if len(message) > 0 {
		_, _ = t.outcome.Write(message) // It fails only if the client has gone.
	}
	t.close()
}

// openTerminal returns nil if it has refused the request, or the client has gone.
func openTerminal(w http.ResponseWriter, req *http.Request, want wanted) *terminal {
	if wsstream.IsWebSocketRequest(req) {
		return openWebSocket(w, req, want)
	}
	return openSPDY(w, req, want)
}

const base64V4 = "v4." + wsstream.Base64ChannelWebSocketProtocol

// openChannels returns the protocol that it has agreed on, and a function that closes the connection.
func openChannels(w http.ResponseWriter, req *http.Request, types []wsstream.ChannelType) (string, []io.ReadWriteCloser, func(), error) {
	protocols := wsstream.NewDefaultChannelProtocols(types)
	for _, name := range []string{remotecommand.StreamProtocolV4Name, remotecommand.StreamProtocolV5Name, base64V4} {
		protocols[name] = wsstream.ChannelProtocolConfig{Binary: name != base64V4, Channels: types}
	}
	conn := wsstream.NewConn(protocols)
	// The library logs the end of a connection as an error, which would pass for the controller's.
	quiet := logr.NewContext(req.Context(), logr.New(ctrllog.NullLogSink{}))
	protocol, channels, err := conn.Open(w, req.WithContext(quiet))
	return protocol, channels, func() { _ = conn.Close() }, err
}

func openWebSocket(w http.ResponseWriter, req *http.Request, want wanted) *terminal {
	types := []wsstream.ChannelType{
		remotecommand.StreamStdIn: wsstream.IgnoreChannel, remotecommand.StreamResize: wsstream.IgnoreChannel,
		remotecommand.StreamStdOut: wsstream.WriteChannel, remotecommand.StreamStdErr: wsstream.WriteChannel,
		remotecommand.StreamErr: wsstream.WriteChannel,
	}
	if want.stdin {
		types[remotecommand.StreamStdIn] = wsstream.ReadChannel
	}
	protocol, channels, closeConn, err := openChannels(w, req, types)
	if err != nil {
		return nil
	}
	t := &terminal{
		outcome: channels[remotecommand.StreamErr], close: closeConn,
		hasStatus: protocol == remotecommand.StreamProtocolV4Name || protocol == remotecommand.StreamProtocolV5Name || protocol == base64V4,
	}
	first := t.outcome
	if want.stdin {
		t.stdin = channels[remotecommand.StreamStdIn]
	}
	if want.stderr {
		t.stderr, first = channels[remotecommand.StreamStdErr], channels[remotecommand.StreamStdErr]
	}
	if want.stdout {
		t.stdout, first = channels[remotecommand.StreamStdOut], channels[remotecommand.StreamStdOut]
	}
	_, _ = first.Write(nil) // Some clients wait for this before they send anything.
	return t
}

func openSPDY(w http.ResponseWriter, req *http.Request, want wanted) *terminal {
	protocol, err := httpstream.Handshake(req, w, remotecommand.SupportedStreamingProtocols)
	if err != nil {
		return nil
	}
	opened := make(chan httpstream.Stream)
	conn := spdy.NewResponseUpgrader().UpgradeResponse(w, req, announce(req.Context(), opened))
	if conn == nil {
		return nil
	}
	hasStatus := protocol == remotecommand.StreamProtocolV4Name
	resizes := want.tty && (hasStatus || protocol == remotecommand.StreamProtocolV3Name)
	missing := map[string]bool{
		corev1.StreamTypeError: true, corev1.StreamTypeStdin: want.stdin, corev1.StreamTypeStdout: want.stdout,
		corev1.StreamTypeStderr: want.stderr, corev1.StreamTypeResize: resizes,
	}
	var streams []httpstream.Stream
	t := &terminal{hasStatus: hasStatus, close: func() {
		for _, stream := range streams { // Close would go by the order of a map.
			_ = stream.Reset()
		}
		_ = conn.Close()
	}}
	for anyOf(missing) {
		select {
		case stream := <-opened:
			kind := stream.Headers().Get(corev1.StreamType)
			streams, missing[kind] = append(streams, stream), false
			t.use(kind, stream)
		case <-req.Context().Done():
			t.close()
			return nil
		}
	}
	return t
}

func anyOf(set map[string]bool) bool {
	for _, in := range set {
		if in {
			return true
		}
	}
	return false
}

func (t *terminal) use(kind string, stream httpstream.Stream) {
	switch kind {
	case corev1.StreamTypeError:
		t.outcome = stream
	case corev1.StreamTypeStdin:
		t.stdin = stream
	case corev1.StreamTypeStdout:
		t.stdout = stream
	case corev1.StreamTypeStderr:
		t.stderr = stream
	default:
		go io.Copy(io.Discard, stream) //nolint:errcheck // A stream that nobody reads would hold up the others.
	}
}

// announce passes on each stream that the client opens, once it has been accepted.
func announce(ctx context.Context, opened chan<- httpstream.Stream) httpstream.NewStreamHandler {
	return func(stream httpstream.Stream, accepted <-chan struct{}) error {
		go func() {
			<-accepted
			select {
			case opened <- stream:
			case <-ctx.Done():
			}
		}()
		return nil
	}
}
