package differential

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
)

// awaitLimits waits for the real server's admission, which reads quotas and limit ranges from caches.
func (p *pair) awaitLimits() {
	marks++
	const ns = "/api/v1/namespaces/marks"
	mark := fmt.Sprint(marks)
	full := object{"secrets": mark}
	claim := merged(named("a"), claimOf("1Ei", ""))
	p.real.send(post("/api/v1/namespaces", named("marks")))
	p.real.send(post(ns+"/resourcequotas", named("mark")))
	p.real.send(patch(ns+"/resourcequotas/mark/status", object{"status": object{"hard": full, "used": full}}))
	p.real.send(put(ns+"/limitranges/mark", merged(named("mark"),
		object{"spec": object{"limits": []object{{"type": "PersistentVolumeClaim", "max": object{"storage": mark + "1"}}}}})))
	p.awaitReal("quotas and limits", func() bool {
		return strings.Contains(text(p.real.send(post(ns+"/persistentvolumeclaims?dryRun=All", claim)).Body, "message"), " "+mark+"1,") &&
			regexp.MustCompile(`limited: secrets=(`+mark+`|\d+k)$`).
				MatchString(text(p.real.send(post(ns+"/secrets?dryRun=All", named("a"))).Body, "message"))
	})
}

func claimOf(size, class string) object {
	return object{"spec": object{
		"accessModes": []string{"ReadWriteOnce"}, "storageClassName": class, "resources": object{"requests": object{"storage": size}},
	}}
}

func (d dice) amounts() object {
	all := object{}
	for name, values := range [][]string{{"100m", "500m", "1", "2"}, {"64Mi", "100M", "1Gi"}, {"1Gi", "3Gi"}} {
		if d.chance([]int{75, 60, 15}[name]) {
			all[[]string{"cpu", "memory", "ephemeral-storage"}[name]] = oneOf(d, values...)
		}
	}
	return all
}

func (d dice) resources() object {
	switch d.IntN(8) {
	case 0, 1:
		return object{}
	case 2:
		return object{"requests": d.amounts()}
	case 3:
		return object{"limits": merged(d.amounts(), oneOf(d, object{"example.com/gpu": "1"}, object{"hugepages-2Mi": "4Mi", "cpu": "1"}))}
	case 4:
		return object{"limits": d.amounts()}
	}
	return object{"requests": object{"cpu": oneOf(d, "0", "100m", "500m"), "memory": "64Mi"}, "limits": object{"cpu": "1", "memory": "1Gi"}}
}

func (d dice) podSpec() object {
	container := func(name string) object { return object{"name": name, "image": "app:1", "resources": d.resources()} }
	spec := object{"containers": []object{container("app"), container("b")}[:1+d.IntN(2)]}
	if d.chance(30) {
		spec["initContainers"] = []object{merged(container("init"), oneOf(d, object{}, object{"restartPolicy": "Always"}))}
	}
	elsewhere := object{"topologyKey": "zone", "namespaces": []string{"other"}, "labelSelector": object{}}
	return merged(spec, oneOf(d, object{}, object{}, object{"activeDeadlineSeconds": 60},
		object{"priorityClassName": "system-node-critical"},
		object{"affinity": object{"podAffinity": object{"requiredDuringSchedulingIgnoredDuringExecution": []object{elsewhere}}}}))
}

func (d dice) quota() (spec, status object) {
	hard, used := object{}, object{}
	compute := []string{"pods", "cpu", "requests.cpu", "requests.memory", "limits.cpu", "limits.memory", "count/pods",
		"requests.example.com/gpu"}
	others := []string{
		"requests.ephemeral-storage", "limits.ephemeral-storage", "hugepages-2Mi", "requests.storage", "persistentvolumeclaims",
		"fast.storageclass.storage.k8s.io/requests.storage", "fast.storageclass.storage.k8s.io/persistentvolumeclaims", "services",
		"services.nodeports", "services.loadbalancers", "configmaps", "count/configmaps", "count/widgets.example.com",
		"limits.example.com/gpu",
	}
	spec, names := object{"hard": hard}, someOf(d, 3, compute...)
	scopes := []string{"Terminating", "NotTerminating", "BestEffort", "NotBestEffort", "PriorityClass", "CrossNamespacePodAffinity"}
	switch d.IntN(6) {
	case 0:
		spec["scopes"] = someOf(d, 2, scopes...)
	case 1:
		term := oneOf(d, object{"operator": "Exists"}, object{"operator": "DoesNotExist"}, object{"operator": "In"},
			object{"operator": oneOf(d, "In", "NotIn"), "values": []string{"system-node-critical"}})
		term["scopeName"] = oneOf(d, "PriorityClass", "PriorityClass", oneOf(d, scopes...), oneOf(d, "VolumeAttributesClass", "Other"))
		spec["scopeSelector"] = object{"matchExpressions": []object{term}}
	default:
		names = append(names, someOf(d, 7, others...)...)
	}
	for _, name := range names {
		hard[name] = oneOf(d, "1", "2", "3")
		if strings.Contains(name, "memory") || strings.HasSuffix(name, "storage") || strings.Contains(name, "hugepages") {
			hard[name] = oneOf(d, "6Mi", "2Gi", "5G")
		}
		if d.chance(97) {
			used[name] = "0"
		}
	}
	if d.chance(8) {
		hard[oneOf(d, "pods", "gpus", "count/pods")] = oneOf(d, "-1", "500m")
	}
	return spec, object{"hard": hard, "used": used}
}

func (d dice) limits() (items []object) {
	for _, kind := range someOf(d, 3, "Container", "Container", "Pod", "PersistentVolumeClaim") {
		item := object{"type": kind}
		for _, figure := range someOf(d, 2, "min", "max", "default", "defaultRequest", "maxLimitRequestRatio") {
			switch {
			case kind == "PersistentVolumeClaim":
				item[oneOf(d, "min", "max")] = object{"storage": oneOf(d, "1Gi", "2Gi")}
			case figure == "maxLimitRequestRatio":
				item[figure] = object{oneOf(d, "cpu", "memory"): oneOf(d, "2", "2500m", "20", "500m")}
			case kind == "Container" || !strings.HasPrefix(figure, "default") || d.chance(10):
				item[figure] = d.amounts()
			}
		}
		items = append(items, item)
	}
	return items
}

func (d dice) use(namespace string) call {
	ns, name, dry := "/api/v1/namespaces/"+namespace, oneOf(d, "a", "b", "c", "d"), oneOf(d, "", "", "", "", "?dryRun=All")
	service := object{"spec": object{
		"type":  oneOf(d, "ClusterIP", "NodePort", "LoadBalancer"),
		"ports": []object{{"name": "a", "port": 1}, {"name": "b", "port": 2}}[:1+d.IntN(2)],
	}}
	resize := patch(ns+"/pods/"+name+"/resize", object{"spec": object{"containers": []object{{
		"name": "app", "resources": object{"requests": object{"cpu": oneOf(d, "200m", "900m")},
			"limits": object{"cpu": oneOf(d, "1", "3")}},
	}}}})
	resize.contentType = "application/strategic-merge-patch+json"
	if d.chance(45) {
		return post(ns+"/pods"+dry, pod(name, d.podSpec()))
	}
	return oneOf(d,
		resize, patch(ns+"/pods/"+name, object{"spec": object{"activeDeadlineSeconds": 30}}),
		post(ns+"/persistentvolumeclaims"+dry, merged(named(name), claimOf(oneOf(d, "500Mi", "1Gi", "3Gi"), oneOf(d, "fast", "slow")))),
		post(ns+"/services"+dry, merged(named(name), service)), patch(ns+"/services/"+name, service),
		post(ns+"/configmaps"+dry, metadata(oneOf(d, object{"name": name}, object{"generateName": "generated-1-"}))),
		post("/apis/example.com/v1/namespaces/"+namespace+"/widgets", merged(named(name), widgetSample())),
	)
}

var widgetSample = sync.OnceValue(func() object {
	subjects := loadSubjects()
	widget := subjects[slices.IndexFunc(subjects, func(s *subject) bool { return s.Kind == "Widget" })]
	return merged(widget.Sample, object{"apiVersion": "example.com/v1", "kind": "Widget"})
})

// breachesInAnyOrder forgives the order in which the real server finds what lies outside a LimitRange.
func breachesInAnyOrder(a *answer) {
	if lead, list, several := strings.Cut(text(a.Body, "message"), "is forbidden: ["); several {
		breaches := strings.Split(strings.ReplaceAll(strings.TrimSuffix(list, "]"), ", but", " but"), ", ")
		a.Body["message"] = lead + strings.Join(slices.Sorted(slices.Values(breaches)), "\n")
	}
}

func TestRandomQuotasAndLimitsAdmitTheSame(t *testing.T) {
	eachPolicySet(t, func(p *pair, d dice) {
		p.script(post("$ns/serviceaccounts", named("default")))
		// Of two quotas that a request exceeds, the real server names either. So a second one only counts.
		spec, status := d.quota()
		roomy := object{"count/pods": "99", "count/services": "99", "requests.storage": "1Ti"}
		p.script(
			post("$ns/resourcequotas", merged(named("a"), object{"spec": spec})),
			patch("$ns/resourcequotas/a/status", object{"status": status}),
			post("$ns/resourcequotas", merged(named("b"), object{"spec": object{"hard": roomy}})),
			patch("$ns/resourcequotas/b/status", object{"status": object{
				"hard": roomy, "used": object{"count/pods": "0", "count/services": "0", "requests.storage": "0"},
			}}),
		)
		if d.chance(60) {
			p.script(post("$ns/limitranges", merged(named("a"), object{"spec": object{"limits": d.limits()}})))
		}
		p.awaitLimits()
		for range 25 {
			p.alike(fixed(d.use(p.namespace)), breachesInAnyOrder)
		}
		p.script(get("$ns/resourcequotas"))
		p.real.send(call{method: http.MethodDelete, path: "/api/v1/namespaces/" + p.namespace + "/services"}) // Node ports would run out.
	})
}
