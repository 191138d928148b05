// Package upgrade carries requests that turn their connection into a stream, as exec, attach and port-forward do,
// over an [net/http.RoundTripper]. The stream is the body of a response with status 101, as net/http has it.
package upgrade
