package differential

import (
	"flag"
	"net/http"
	"testing"
)

func gadget(version, name, spec string) object {
	return merged(named(name), object{"apiVersion": "example.com/" + version, "kind": "Gadget", "spec": parse(spec)})
}

const oldGadgets, newGadgets = "/apis/example.com/v1/namespaces/$name/gadgets", "/apis/example.com/v2/namespaces/$name/gadgets"

func TestWhatAConversionWebhookMayAnswer(t *testing.T) {
	p := newPair(t)
	for _, paint := range []string{"unknown", "renamed", "mislabelled", "dropped"} {
		p.expect(500, post(newGadgets, gadget("v2", "a", "paint: "+paint)))
	}
	p.expect(201, post(newGadgets, gadget("v2", "a", "paint: labelled")))
	if got := text(p.expect(200, get(oldGadgets+"/a")), "spec", "color"); got != "labelled" {
		t.Errorf("the stored color is %q", got)
	}
	p.script(
		post(newGadgets, gadget("v2", "untidy", "paint: untidy")),
		get(oldGadgets+"/untidy"),
		get(newGadgets+"?labelSelector=as%3Dpaint"),
		get(newGadgets+"?labelSelector=as%3Dcolor"),
		patch(newGadgets+"/a/scale", parse("spec: {replicas: 5}")),
		get(newGadgets+"/a/scale"),
	)
	p.expect(500, patch(newGadgets+"/a", parse("spec: {paint: unknown}")))
	p.expect(201, apply(oldGadgets+"/b?fieldManager=old", gadget("v1", "b", "color: red")))
	p.expect(200, apply(newGadgets+"/b?fieldManager=new", gadget("v2", "b", "paint: red")))
	p.expect(409, apply(newGadgets+"/b?fieldManager=new", gadget("v2", "b", "paint: blue")))
	p.expect(200, remove(newGadgets+"?fieldSelector=spec.paint%3Dred"))
	p.expect(404, get(oldGadgets+"/b"))
}

var slow = flag.Bool("slow", false, "also compare what takes the real server half a minute")

func TestAnObjectThatCannotBeConverted(t *testing.T) {
	p := newPair(t)
	p.expect(201, post(newGadgets, gadget("v2", "fine", "paint: red")))
	watches := map[*side]*http.Response{}
	for _, s := range []*side{p.real, p.memory} {
		version := text(s.latest[p.expand(newGadgets+"/fine")], "metadata", "resourceVersion")
		watches[s] = s.open(t.Context(), get(p.expand(newGadgets+"?watch=true&resourceVersion="+version)))
		t.Cleanup(func() { _ = watches[s].Body.Close() })
	}
	hooks.colorBlind.Store(true)
	t.Cleanup(func() {
		hooks.colorBlind.Store(false)
		eventually(t, func() bool {
			return p.real.send(get(p.expand(newGadgets+"/a?resourceVersion=0"))).Code == http.StatusOK
		})
	})
	p.expect(201, post(oldGadgets, gadget("v1", "a", "color: ultraviolet")))
	p.expect(200, patch(oldGadgets+"/a", labelled("a", "needs", "nothing")))
	p.expect(200, get(oldGadgets))
	p.expect(200, get(newGadgets+"/fine"))
	p.expect(500, get(newGadgets+"/a"))
	p.expect(500, patch(newGadgets+"/a", object{}))
	p.expect(500, remove(newGadgets+"/a"))
	if *slow {
		p.compare(events(watches[p.real], ""), events(watches[p.memory], ""))
		p.expect(500, get(newGadgets))
		p.expect(500, get(newGadgets+"?resourceVersion=0&limit=500"))
		p.expect(429, get(newGadgets+"?resourceVersion=0"))
		p.expect(429, get(newGadgets+"?watch=true"))
	}
}
