package webhooks

import "net/http"

// UnreachableFault is the kind of a trace's fault that says that a call of a webhook has failed.
const UnreachableFault = "webhook/unreachable"

// A Callee is the server that a webhook's clientConfig names.
type Callee struct {
	// Namespace and Service are "" for a webhook with a URL, and Host for one with a Service.
	Namespace, Service string
	Host               string
}

// A Caller is the network between the memory API server and the servers of admission and conversion webhooks.
type Caller interface {
	// Call sends one request, and gives up when its context ends. It may be called from several goroutines.
	Call(callee Callee, req *http.Request) (*http.Response, error)
	// Await runs calls, which makes Calls on behalf of a request by actor, and returns once that has. The API server
	// makes no Call outside it, and holds no lock meanwhile. calls may run on another goroutine.
	Await(actor string, calls func())
}
