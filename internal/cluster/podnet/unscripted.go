package podnet

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/podsim/podsim/internal/script"
	"github.com/podsim/podsim/sim/trace"
)

// shortestSecret is the length from which a Secret's value is kept out of the trace. A shorter one could be any word.
const shortestSecret = 6

// noteUnscripted records a call that nothing answers, with the entry that would.
func (n *Network) noteUnscripted(c callee, call script.Call) {
	n.mu.Lock()
	entry := fmt.Sprintf("{exec: %q, exit: 0}", n.globFor(strings.Join(call.Command, " ")))
	if len(call.Command) == 0 {
		entry = fmt.Sprintf("{http: {port: %d, method: %s, path: %q}, status: 200}", c.port, call.Method, n.globFor(call.Path))
	}
	n.mu.Unlock()
	n.note(fmt.Sprintf("container %s needs the answer %s", c.container, entry))
}

// noteUnspoken records a connection on which the caller does not speak HTTP/1.
func (n *Network) noteUnspoken(c callee) {
	n.note(fmt.Sprintf("%s needs a Handler with Conn for port %d, since the controller sent no HTTP/1 there", c.role(), c.port))
}

// role names a callee alike for all of its pods.
func (c callee) role() string {
	if c.pod == nil {
		return c.host
	}
	return "container " + c.container
}

// note records a refusal once in a run, since controllers try again and again.
func (n *Network) note(text string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if !n.noted[text] {
		n.noted[text] = true
		n.o.Journal.Add(trace.Entry{Change: trace.Change{Type: trace.Refused}, Refusal: text})
	}
}

// globFor returns a glob that matches text, with a star for each value of a Secret in it. It needs the mutex.
func (n *Network) globFor(text string) string {
	var values []string
	for _, secret := range n.secrets {
		for _, data := range secret.Data {
			if value := strings.TrimSpace(string(data)); len(value) >= shortestSecret && strings.Contains(text, value) {
				values = append(values, value)
			}
		}
	}
	slices.SortFunc(values, func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) })
	glob := script.GlobOf(text)
	for _, value := range values {
		glob = strings.ReplaceAll(glob, script.GlobOf(value), "*")
	}
	return glob
}
