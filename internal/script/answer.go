package script

import (
	"net/url"
	"slices"
	"strings"
	"time"
)

// Answer is what a running container replies to an HTTP call or to a command. Exactly one of HTTP and Exec is set.
type Answer struct {
	HTTP *HTTPMatch `json:"http,omitempty"`
	// Exec is a glob for a command, with a space between its words.
	Exec string `json:"exec,omitempty"`

	// Status, Headers and Body answer an HTTP call. The default status is 200.
	Status  int               `json:"status,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`
	Body    string            `json:"body,omitempty"`

	// Exit, Stdout and Stderr answer a command.
	Exit   int32  `json:"exit,omitempty"`
	Stdout string `json:"stdout,omitempty"`
	Stderr string `json:"stderr,omitempty"`

	// Takes is how long the caller waits for it.
	Takes time.Duration `json:"takes,omitempty"`
	// Times is how many calls it answers in one start of the container. Zero means all of them.
	Times int `json:"times,omitempty"`
	// From and Until are the ages of the container between which it applies. With Since, they count from that moment.
	From  time.Duration `json:"from,omitempty"`
	Until time.Duration `json:"until,omitempty"`
	// As names the moment at which this start of the container first gives the answer.
	As string `json:"as,omitempty"`
	// Since holds it back until the answer with that As has been given.
	Since string `json:"since,omitempty"`
}

// HTTPMatch selects HTTP calls to a port. Any other field that is empty matches all.
type HTTPMatch struct {
	Port   int32  `json:"port"`
	Method string `json:"method,omitempty"`
	// Path is a glob for the path, without the query.
	Path string `json:"path,omitempty"`
	// Query has a glob for each parameter that the call must have.
	Query map[string]string `json:"query,omitempty"`
	// Body is a glob for what the call sends.
	Body string `json:"body,omitempty"`
}

// Call is a command, if Command is not empty, or else an HTTP call.
type Call struct {
	Command []string

	Port         int32
	Method, Path string
	Query        url.Values
	Body         string
}

// History is what one start of a container has answered. The zero value is nothing. It is not safe for concurrent use.
type History struct {
	// given counts by an answer's index, and moments holds the age for each As.
	given   map[int]int
	moments map[string]time.Duration
}

// Pick returns the first answer that applies to a call when the container has run for age, and counts it as given.
func (h *History) Pick(answers []Answer, call Call, age time.Duration) (Answer, bool) {
	for i, a := range answers {
		if !a.matches(call) || !h.applies(i, a, age) {
			continue
		}
		if h.given == nil {
			h.given, h.moments = map[int]int{}, map[string]time.Duration{}
		}
		h.given[i]++
		if _, past := h.moments[a.As]; a.As != "" && !past {
			h.moments[a.As] = age
		}
		return a, true
	}
	return Answer{}, false
}

// Has reports whether Pick would find an answer. A nil History has answered nothing.
func (h *History) Has(answers []Answer, call Call, age time.Duration) bool {
	if h == nil {
		h = &History{}
	}
	for i, a := range answers {
		if a.matches(call) && h.applies(i, a, age) {
			return true
		}
	}
	return false
}

func (h *History) applies(index int, a Answer, age time.Duration) bool {
	moment, past := h.moments[a.Since]
	if a.Since != "" && !past {
		return false
	}
	age -= moment
	return age >= a.From && (a.Until == 0 || age < a.Until) && (a.Times == 0 || h.given[index] < a.Times)
}

func (a Answer) matches(call Call) bool {
	if len(call.Command) > 0 {
		return a.Exec != "" && GlobMatches(a.Exec, strings.Join(call.Command, " "))
	}
	m := a.HTTP
	if m == nil || m.Port != call.Port || m.Method != "" && m.Method != call.Method {
		return false
	}
	for name, glob := range m.Query {
		if !slices.ContainsFunc(call.Query[name], func(value string) bool { return GlobMatches(glob, value) }) {
			return false
		}
	}
	return (m.Path == "" || GlobMatches(m.Path, call.Path)) && (m.Body == "" || GlobMatches(m.Body, call.Body))
}

// HTTPStatus returns Status, or its default.
func (a Answer) HTTPStatus() int {
	if a.Status == 0 {
		return 200
	}
	return a.Status
}

// ContentType is what an HTTP answer says of its body, unless its Headers say otherwise.
func (a Answer) ContentType() string {
	if body := strings.TrimSpace(a.Body); strings.HasPrefix(body, "{") || strings.HasPrefix(body, "[") {
		return "application/json"
	}
	return "text/plain; charset=utf-8"
}

// Ports returns the ports that a container listens on, each with the age at which it opens: the least From of its answers.
// An answer with Since opens it at once.
func Ports(answers []Answer) map[int32]time.Duration {
	opens := map[int32]time.Duration{}
	for _, a := range answers {
		if a.HTTP == nil {
			continue
		}
		from := a.From
		if a.Since != "" {
			from = 0
		}
		if earlier, ok := opens[a.HTTP.Port]; !ok || from < earlier {
			opens[a.HTTP.Port] = from
		}
	}
	return opens
}
