package faults

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/podsim/podsim/internal/cluster/journal"
	"github.com/podsim/podsim/internal/cluster/rbac"
	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/sim/trace"
)

// A Denial is a rule for want of which the API server has forbidden the controller's requests.
type Denial struct {
	// Text is that of its entry in the trace.
	Text string
	// Times counts the requests since the last one of that sort that was allowed.
	Times int
	// StarvesCache says that they were an informer's lists, so it has not synced.
	StarvesCache bool
	// OnlyEvents says that no more than Events were lost.
	OnlyEvents bool

	request requestSort
}

type requestSort struct {
	verb                       runspec.Verb
	group, resource, namespace string
}

// denials reads the answers to the controller's requests, and records each missing rule once.
type denials struct {
	next      http.RoundTripper
	journal   *journal.Journal
	account   string // the controller's user
	namespace string // the scenario's

	some atomic.Bool
	mu   sync.Mutex
	all  []Denial
}

func (d *denials) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := d.next.RoundTrip(req)
	if err != nil || resp.StatusCode != http.StatusForbidden && !d.some.Load() {
		return resp, err
	}
	c, _ := parseCall(req)
	sort := requestSort{c.verb, c.group, c.fullResource(), c.namespace}
	if resp.StatusCode != http.StatusForbidden {
		if sort.verb != runspec.Watch || succeeded(resp) {
			d.noteAllowed(sort)
		}
		return resp, nil
	}
	body, err := io.ReadAll(resp.Body)
	_ = resp.Body.Close()
	if err != nil {
		return nil, err
	}
	resp.Body = io.NopCloser(bytes.NewReader(body))
	var status metav1.Status
	// What does not decode has no message, and so names no rule.
	_, _, _ = scheme.Codecs.UniversalDeserializer().Decode(body, nil, &status)
	if missing, denied := rbac.ReadDenial(status.Message); denied {
		d.note(Denial{
			Text: d.describe(missing, c), request: sort, OnlyEvents: c.resource == "events" && c.isWrite(),
			// Only an informer asks for a first page of this size.
			StarvesCache: c.verb == runspec.List && informerPage.MatchString(req.URL.RawQuery),
		})
	}
	return resp, nil
}

var informerPage = regexp.MustCompile(`(^|&)limit=500(&|$)`)

func (d *denials) describe(missing rbac.Missing, c call) string {
	who, where := "the controller", "for the cluster"
	if missing.User != d.account && missing.User != "" {
		who = fmt.Sprintf("the controller, as %s,", missing.User)
	}
	if missing.Granting {
		missing.Namespace = c.namespace
	}
	if missing.Namespace == d.namespace {
		where = "in the scenario's namespace"
	} else if missing.Namespace != "" {
		where = "in the namespace " + missing.Namespace
	}
	text := fmt.Sprintf("%s lacks the rule %s %s", who, strings.Join(missing.Rules, " and "), where)
	if missing.Granting {
		text += ", and so may not grant it"
	}
	if missing.Unresolved != "" {
		text += " (" + missing.Unresolved + ")"
	}
	return text
}

func (d *denials) note(denial Denial) {
	d.mu.Lock()
	defer d.mu.Unlock()
	i := slices.IndexFunc(d.all, func(known Denial) bool { return known.Text == denial.Text })
	if i < 0 {
		i, d.all = len(d.all), append(d.all, denial)
		d.some.Store(true)
		d.journal.Add(trace.Entry{Change: trace.Change{Type: trace.Refused}, Refusal: denial.Text})
	}
	d.all[i].Times++
	d.all[i].StarvesCache = d.all[i].StarvesCache || denial.StarvesCache
}

func (d *denials) noteAllowed(sort requestSort) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for i := range d.all {
		// A watch can take the place of an informer's list.
		if listed := d.all[i].request; listed == sort || listed == (requestSort{runspec.List, sort.group, sort.resource, sort.namespace}) &&
			sort.verb == runspec.Watch {
			d.all[i].Times = 0
		}
	}
}

// forgetSingle is for a controller that stops. One that asks once at each start does not keep asking.
func (d *denials) forgetSingle() {
	d.mu.Lock()
	defer d.mu.Unlock()
	for i := range d.all {
		if d.all[i].Times == 1 {
			d.all[i].Times = 0
		}
	}
}

// Denials returns the rules that the controller has lacked so far, those that matter most first.
func (f *Injector) Denials() []Denial {
	d := f.denials
	d.mu.Lock()
	defer d.mu.Unlock()
	rank := func(denial Denial) int {
		return slices.Index([]bool{denial.Times > 0 && denial.StarvesCache, denial.Times > 0 && !denial.OnlyEvents, true}, true)
	}
	return slices.SortedStableFunc(slices.Values(d.all), func(a, b Denial) int { return cmp.Compare(rank(a), rank(b)) })
}

// Explain adds denials to the text of a failure: the first to its first line, and the rest below.
func Explain(text string, denials []Denial) string {
	denials = slices.DeleteFunc(slices.Clone(denials), func(d Denial) bool { return strings.Contains(text, d.Text) })
	if len(denials) == 0 {
		return text
	}
	first, rest, more := strings.Cut(text, "\n")
	lines := []string{strings.TrimSuffix(first, ":") + "; " + denials[0].Text}
	for _, denial := range denials[1:] {
		lines = append(lines, denial.Text)
	}
	if more {
		lines = append(lines, rest)
	}
	return strings.Join(lines, "\n")
}
