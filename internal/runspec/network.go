package runspec

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"net/http"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// A Handler answers in Go what the controller asks of pods, or of a host outside the cluster. Exactly one of HTTP, Conn
// and Exec is set. A container's scripted answers come first, and then the first handler that matches.
//
// All runs share a handler, so it should keep what it remembers in outside state.
type Handler struct {
	// Host is the name or IP address of an outside host, or a glob. Without it, the handler answers for pods.
	Host string
	// Pod and Container are names or globs, and Labels must all be on the pod. What is empty matches all.
	Pod, Container string
	Labels         map[string]string
	// Port is the one that HTTP or Conn listens on. Zero means all.
	Port int32

	// HTTP returns the handler of one request. podsim has dealt with TLS.
	HTTP func(Callee) http.Handler
	// Conn speaks any protocol over one TCP connection, which is closed when it returns.
	Conn func(Callee, net.Conn)
	// Exec runs a command in a container, and returns its exit code.
	Exec func(Callee, Command) int
}

// A Callee is whom a [Handler] speaks for.
type Callee struct {
	// Env has a Context that ends with the connection or the command, as it does when the container ends.
	Env
	// Pod is nil for an outside host. It is shared, and must not be changed.
	Pod       *corev1.Pod
	Container string
	// Host is the name or address that the controller connected to. It and Port are empty for a command.
	Host string
	Port int32
	// TLS is for a Conn that speaks TLS. It has the certificate that HTTP would show.
	TLS *tls.Config
}

// A Command is what the controller runs in a container. No stream is nil.
type Command struct {
	Args           []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// A Network leads one start of the controller to pods, Services and outside hosts.
type Network interface {
	DialContext(ctx context.Context, network, address string) (net.Conn, error)
	// Roots trust the certificates that podsim makes for them.
	Roots() *x509.CertPool
}

// WithNetwork returns env with a network. It and [NetworkOf] are not methods, so that users do not see them on Env.
func WithNetwork(env Env, network Network) Env {
	env.network = network
	return env
}

// NetworkOf returns what [WithNetwork] gave, or nil.
func NetworkOf(env Env) Network { return env.network }

// DialContext connects the controller to a pod, a Service, or an outside host that has a handler. It reaches nothing else.
func (e Env) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	if e.network == nil {
		return nil, errors.New("only the Env of the controller under test can connect to " + address)
	}
	return e.network.DialContext(ctx, network, address)
}

// HTTPTransport returns a new transport that connects by [Env.DialContext], and trusts podsim's certificates.
// It has no time-out: give it to the client that the controller has in production.
func (e Env) HTTPTransport() *http.Transport {
	transport := &http.Transport{DialContext: e.DialContext}
	if e.network != nil {
		transport.TLSClientConfig = &tls.Config{RootCAs: e.network.Roots(), MinVersion: tls.VersionTLS12}
	}
	return transport
}

// Calls selects calls of the controller to containers and outside hosts. An empty field matches any.
type Calls struct {
	Container string `json:"container,omitempty"`
	// Host is an outside host or a glob.
	Host string `json:"host,omitempty"`
	Port int32  `json:"port,omitempty"`
	// Path is a glob for the path of an HTTP call, and Exec one for a command.
	Path string `json:"path,omitempty"`
	Exec string `json:"exec,omitempty"`
}

// An AnswerFault fails calls to containers and outside hosts.
type AnswerFault struct {
	Calls
	Fault CallFailure `json:"fault,omitempty"` // default CallError
	// Times is how many calls fail. Zero means all, until the fault is cleared.
	Times int `json:"times,omitempty"`
}

// A CallFailure is a way for a call to fail.
type CallFailure string

// The ways in which a call can fail.
const (
	// CallError is a 500, or the exit code 1. A connection that is not HTTP is reset.
	CallError CallFailure = "error"
	// CallRefused closes open connections and refuses new ones. A command does not start.
	CallRefused CallFailure = "refused"
	// CallReset breaks the connection once the call has been sent. The call has no effect.
	CallReset CallFailure = "reset"
	// CallHang never answers. The call waits until the controller gives it up or the container ends.
	CallHang CallFailure = "hang"
)

// LongestHang is for how long a call that hangs excuses the controller. It outlasts the ten minutes after which a
// reconcile counts as hung.
const LongestHang = 11 * time.Minute

// Values lists the valid values.
func (CallFailure) Values() []string { return []string{"error", "refused", "reset", "hang"} }
