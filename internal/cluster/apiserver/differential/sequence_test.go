package differential

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"pgregory.net/rapid"

	"github.com/podsim/podsim/internal/cluster/apiserver"
)

var (
	// These count the sequences begun, cut short by a listed difference and compared to their end.
	begun, cutShort, completed int
	// codes counts the answers compared.
	codes = map[int]int{}
)

type failer interface {
	Fatalf(format string, args ...any)
}

// pair is a new memory server and the real one, with a namespace that is new on both.
type pair struct {
	t            failer
	real, memory *side
	namespace    string
	log          []string
	// blind says that some write was answered without its new resource version.
	blind bool
	// intercepted says that both sides have webhooks or policies.
	intercepted bool
}

// newPair takes the webhooks and policies that the real server has already.
func newPair(t failer, registered ...registration) *pair {
	begun++
	p := &pair{
		t: t, namespace: fmt.Sprintf("n%d", begun), real: newSide(realHost, realTransport),
		memory: newSide("http://memory", apiserver.New(apiserver.Options{Release: realRelease, Schemas: schemas, Webhooks: hooks})),
	}
	if len(registered) > 0 {
		p.intercept(registered)
	}
	p.create("/api/v1/namespaces", metadata(object{"name": p.namespace}))
	return p
}

// both sends each side the call that build makes for it, and fails unless they answer alike.
func (p *pair) both(build func(*side) call) answer {
	answers, interceptions := map[*side]answer{}, map[*side]answer{}
	if p.intercepted {
		p.awaitCache(build(p.real))
	}
	for _, s := range []*side{p.real, p.memory} {
		c := build(s)
		a := s.send(c)
		answers[s], interceptions[s] = a, s.interception(a)
		if s == p.memory {
			p.log = append(p.log,
				fmt.Sprintf("%s %s %s %s %s -> %d", c.method, c.path, c.contentType, c.accept, must(json.Marshal(c.body)), a.Code))
		}
		s.learn(c, a)
		p.blind = p.blind || c.method != http.MethodGet && a.Code < http.StatusMultipleChoices && text(a.Body, "metadata", "name") == ""
	}
	sent := build(p.real)
	if random, ok := p.t.(*rapid.T); ok && p.metAListedDifference(sent, answers[p.real], answers[p.memory]) {
		cutShort++
		random.SkipNow()
	}
	p.compare(answers[p.real], answers[p.memory])
	if p.intercepted {
		p.compare(interceptions[p.real], interceptions[p.memory])
		codes[answers[p.real].Code]--
	}
	return answers[p.memory]
}

func (p *pair) compare(want, got answer) {
	codes[want.Code]++
	if diff := difference(p.real, p.memory, want, got); diff != "" {
		p.t.Fatalf("after\n%s\nthe answers differ (-real +memory):\n%s\nreal said: %s\nmemory said: %s",
			strings.Join(p.log, "\n"), diff, text(want.Body, "message"), text(got.Body, "message"))
	}
}

func (p *pair) create(collection string, obj object) answer {
	return p.both(func(*side) call { return call{method: http.MethodPost, path: collection, body: obj} })
}

func (s *side) learn(c call, a answer) {
	path, query, _ := strings.Cut(c.path, "?")
	name, kind := text(a.Body, "metadata", "name"), text(a.Body, "kind")
	if strings.Contains(query, "limit=") {
		s.continued[path] = text(a.Body, "metadata", "continue")
	}
	if name == "" || kind == "Scale" || kind == "PartialObjectMetadata" || strings.Contains(query, "dryRun") ||
		c.method == http.MethodDelete {
		return
	}
	if c.method != http.MethodPost {
		path = path[:strings.LastIndex(path+"/", "/"+name+"/")]
	}
	s.remember(path+"/"+name, a.Body)
}

func runSequence(t *rapid.T, p *pair, main *subject) {
	if main.Kind == "Pod" {
		p.create("/api/v1/namespaces/"+p.namespace+"/serviceaccounts", metadata(object{"name": "default"}))
	}
	g := &generator{t: t, pair: p, subject: main}
	g.begin()
	for g.step = range 5 + g.draw(10) {
		if g.subject = main; main.companion != nil && g.chance(25) {
			g.subject = main.companion
		}
		p.both(g.next())
	}
	g.subject = main
	g.compareWatches()
	completed++
	if main.Kind == "Service" { // Node ports would run out.
		p.real.send(call{method: http.MethodDelete, path: g.collection()})
	}
}

// begin mostly starts with an object, and a pod mostly running, so that few requests go to waste.
func (g *generator) begin() {
	if g.chance(15) {
		return
	}
	g.name = g.qualified("a")
	g.pair.create(g.collection(), g.identified(g.subject.Sample))
	if g.subject.Kind == "Pod" && g.chance(60) {
		g.pair.create(g.path()+"/binding", object{"metadata": object{"name": g.name}, "target": object{"name": "node-1"}})
		g.pair.both(g.patchWith(mergePatch, "status", g.subject.Edits["status"][0], ""))
	}
	if other := g.subject.companion; other != nil && g.chance(50) {
		main := g.subject
		g.subject = other
		g.pair.create(g.collection(), g.identified(other.Sample))
		g.pair.both(g.patchWith(mergePatch, "status", pick(g, other.Edits["status"]...), ""))
		g.subject = main
	}
}

// compareWatches compares what is stored, and the whole sequence as a watch shows it.
func (g *generator) compareWatches() {
	p := g.pair
	g.name = g.qualified("last")
	if a := p.create(g.collection(), g.identified(g.subject.Sample)); a.Code != http.StatusCreated {
		g.t.Fatalf("the sample is not valid: %s", text(a.Body, "message"))
	}
	query := url.Values{"labelSelector": {"sequence=" + p.namespace + pick(g, "", "", ",tier!=web")}}
	p.both(func(*side) call { return call{method: http.MethodGet, path: g.collection() + "?" + query.Encode()} })

	query.Set("watch", "true")
	query.Set("fieldSelector", pick(g, "", "", "metadata.name!="+g.qualified("b")))
	p.log = append(p.log, "WATCH "+query.Encode())
	events := func(s *side) answer {
		query.Set("resourceVersion", text(s.first["/api/v1/namespaces/"+p.namespace], "metadata", "resourceVersion"))
		return s.watch(g.collection()+"?"+query.Encode(), g.name)
	}
	p.compare(events(p.real), events(p.memory))
}
