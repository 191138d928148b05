package scenarios_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/podsim/podsim/scenarios"
)

const (
	webService = "apply: {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: d}, ports: [{port: 80}]}}\n"
	dataVolume = "volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]"
)

func applyPod(name, spec string) string {
	return fmt.Sprintf("apply: {apiVersion: v1, kind: Pod, metadata: {name: %s}, spec: {%s, containers: [{name: app, image: app}]}}\n",
		name, spec)
}

func applyClaim(spec string) string {
	return "apply: {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, " +
		"spec: {" + spec + "accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}\n"
}

func applyClass(metadata string) string {
	return "apply: {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {" + metadata + "}, provisioner: example.com/disks}\n"
}

func applyVolume(spec string) string {
	return "apply: {apiVersion: v1, kind: PersistentVolume, metadata: {name: v}, " +
		"spec: {" + spec + "capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], hostPath: {path: /v}}}\n"
}

func TestWhatAClusterKeepsIsNotInTheWay(t *testing.T) {
	const (
		ownMap       = "apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: own}}\n"
		ownEndpoints = "apply: {apiVersion: v1, kind: Endpoints, metadata: {name: own}}\n"
		// The scenario plays the controller, which gives its subject a Service.
		adopt = `patch: {object: Service/web, merge: {metadata: ` +
			`{ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: own, uid: UID}]}}}`
	)
	checkAll(t, []runCase{
		{name: "no ConfigMap has been made", steps: "expect: {object: ConfigMap, absent: true}\nnever: {object: StorageClass}"},
		{name: "the first ConfigMap", steps: ownMap + "expect: {object: {kind: ConfigMap, nth: 1}, match: {metadata: {name: own}}}\n" +
			`expect: {object: {kind: ConfigMap, name: "*", nth: 2}, absent: true, for: 1s}`},
		{name: "nor does it satisfy an expect", steps: "expect: {object: ConfigMap}", want: scenarios.Failed, says: "none"},
		{name: "nor is it a subject", steps: "create: {}", target: mustLoadTarget(t, "apiVersion: podsim/v1\nkind: Target\n"+
			"sample: {apiVersion: v1, kind: ConfigMap, metadata: {name: own}}\n"+
			"invariants: [{name: own, always: object.metadata.name == 'own'}]"),
			more: "settle: 0s"},
		{name: "the only Endpoints", steps: webService + ownEndpoints + "expect: {object: Endpoints/web}\ndelete: {object: Endpoints}\n" +
			"expect: {object: Endpoints, absent: true}\nexpect: {object: Endpoints/web, for: 1s}"},
		{name: "the control plane's, if there are no others", steps: webService + "never: {object: EndpointSlice}",
			want: scenarios.Failed, says: "never"},
		{name: "a pod in one of the server's own namespaces",
			steps: strings.Replace(applyPod("p", "volumes: [{name: ca, configMap: {name: kube-root-ca.crt}}]"),
				"p}", "p, namespace: kube-system}", 1) +
				"expect: {object: {kind: ConfigMap, name: kube-root-ca.crt, namespace: kube-system}}"},
	})
	t.Run("owned", func(t *testing.T) {
		first := scenarios.Run(t.Context(), script(t, nil, ownMap+"wait: 1s", ""), scenarios.RunOptions{})
		var uid string
		for _, entry := range first.Trace.Entries {
			if entry.Object != nil && entry.Object.String() == "ConfigMap/own" {
				uid = string(entry.Object.Meta().UID) // The same seed gives it again.
			}
		}
		runCase{steps: ownMap + webService + strings.Replace(adopt, "UID", uid, 1) + "\n" +
			`expect: {cel: "size(owned.ofKind('EndpointSlice')) == 1"}` + "\n" +
			`expect: {cel: "owned.map(o, o.kind) == ['Service'] && size(allOwned) == 1", for: 1s}`}.check(t)
	})
}

func TestTheDefaultClass(t *testing.T) {
	const ownDefault = `name: own, annotations: {storageclass.kubernetes.io/is-default-class: "true"}`
	classless, bound := applyClaim(""), "expect: {object: PersistentVolumeClaim, phase: Bound, match: {spec: {storageClassName: %s}}}"
	class := filepath.Join(t.TempDir(), "class.yaml")
	if err := os.WriteFile(class, []byte(strings.TrimPrefix(applyClass(ownDefault), "apply: ")), 0o600); err != nil {
		t.Fatal(err)
	}
	withSetup := mustLoadTarget(t, deploymentHead)
	withSetup.Setup, withSetup.FS = []string{class}, nil
	checkAll(t, []runCase{
		{name: "to wait for Bound is to wait for ever", steps: classless + "expect: {phase: Bound, within: 1h}",
			want: scenarios.Failed, says: "Pending"},
		{name: "a step's own wins", steps: applyClass(ownDefault) + classless + fmt.Sprintf(bound, "own")},
		{name: "the set-up's own wins", target: withSetup, steps: classless + fmt.Sprintf(bound, "own")},
		{name: "its name is free", steps: applyClass("name: standard") + applyClaim("storageClassName: standard, ") +
			fmt.Sprintf(bound, "standard")},
		{name: "a volume with no class", steps: applyVolume("") + classless + fmt.Sprintf(bound, "null")},
		{name: "turned off", more: "without: [default-storage-class]",
			steps: classless + "expect: {object: Event, match: {reason: FailedBinding}}"},
		{name: "the scheduler's patience", more: "without: [provisioner]", steps: classless + applyPod("p", dataVolume) +
			`expect: {object: Pod, cel: "!has(object.status.conditions)", for: 9m}` + "\n" +
			"expect: {object: Pod, match: {status: {conditions: [{type: PodScheduled, reason: SchedulerError}]}}, within: 2m}"},
		{name: "a volume that is lost with its node", more: "nodes: 2", steps: classless + applyPod("p", dataVolume) +
			"expect: {object: Pod, phase: Running}\nnode: {action: delete, of: p}\nexpect: {object: Pod/p, absent: true, within: 5m}\n" +
			applyPod("q", dataVolume) + "expect: {object: Pod/q, conditions: {PodScheduled: False}, for: 1h}"},
	})
}

func TestSchedulingByRelease(t *testing.T) {
	const (
		pod = "apply: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {resources: {requests: {cpu: '64'}}, " +
			"containers: [{name: app, image: app, resources: {limits: {cpu: '1', memory: 1Gi}}}]}}\n"
		message = `expect: {cel: "object.status.conditions[0].message.contains('1 Insufficient cpu. %spreemption: ')"}` + "\n"
	)
	checkAll(t, []runCase{
		{name: "1.34", steps: pod + fmt.Sprintf(message, "no new claims to deallocate, ") +
			"expect: {match: {spec: {resources: {limits: null, requests: {memory: null}}}}}"},
		{name: "1.37", more: `kubernetes: "1.37"`, steps: pod + fmt.Sprintf(message, "") +
			"expect: {match: {spec: {resources: {limits: {cpu: '64', memory: 1Gi}, requests: {memory: 1Gi}}}}}"},
	})
}

func TestALargeServiceHasSeveralSlices(t *testing.T) {
	const sizes = `expect: {object: Service/web, cel: "owned.ofKind('EndpointSlice').map(s, size(s.endpoints)) == %s"}` + "\n"
	runCase{target: mustLoadTarget(t, deploymentHead), more: "nodes: 2", steps: "create: {spec: {replicas: 105}}\n" +
		"expect: {match: {status: {readyReplicas: 105}}}\n" + webService + fmt.Sprintf(sizes, "[100, 5]") +
		"patch: {merge: {spec: {replicas: 0}}}\n" +
		`expect: {object: Service/web, cel: "size(owned) == 1 && owned[0].?endpoints.orValue(null) == null"}`}.check(t)
}

func TestWhatTheStandInsDoNotModelSkipsARun(t *testing.T) {
	const (
		resources = "apply: {apiVersion: resource.k8s.io/v1, "
		devices   = resources + "kind: DeviceClass, metadata: {name: gpu}, spec: {}}\n" +
			resources + "kind: ResourceClaim, metadata: {name: gpu}, " +
			"spec: {devices: {requests: [{name: a, exactly: {deviceClassName: gpu}}]}}}\n" +
			resources + "kind: ResourceSlice, metadata: {name: s}, spec: {driver: gpu.example.com, nodeName: node-1, " +
			"pool: {name: p, generation: 1, resourceSliceCount: 1}, devices: [{name: a}]}}\n"
		limit = "apply: {apiVersion: storage.k8s.io/v1, kind: CSINode, metadata: {name: node-1}, " +
			"spec: {drivers: [{name: example.com, nodeID: a, allocatable: {count: 1}}]}}\n"
		wait = "wait: 10s"
	)
	on := func(node string) string { return dataVolume + ", nodeSelector: {kubernetes.io/hostname: " + node + "}" }
	disk := applyClass("name: disks") + applyClaim("storageClassName: disks, ") + applyPod("p", on("node-1")) + wait + "\n"
	checkAll(t, []runCase{
		{name: "devices", steps: devices + applyPod("p", "resourceClaims: [{name: gpu, resourceClaimName: gpu}]") + wait,
			want: scenarios.Skipped, says: "allocation of devices, on which Pod/p depends"},
		{name: "devices that no pod wants", steps: devices + applyPod("p", "hostname: p") + "expect: {object: Pod, phase: Running}"},
		{name: "a limit on volumes", steps: limit + applyClaim("") + applyPod("p", dataVolume) + wait,
			want: scenarios.Skipped, says: "CSINode/node-1"},
		{name: "a disk on two nodes", more: "nodes: 2", steps: disk + applyPod("q", on("node-2")) + wait,
			want: scenarios.Skipped, says: "ReadWriteOnce claim data"},
		{name: "a disk that moves", more: "nodes: 2", steps: disk + "delete: {object: Pod/p}\n" + applyPod("q", on("node-2")) +
			"expect: {object: Pod/q, phase: Running}"},
		{name: "recycling", steps: applyVolume("persistentVolumeReclaimPolicy: Recycle, ") + applyClaim("") +
			"expect: {phase: Bound}\ndelete: {object: PersistentVolumeClaim}\n" + wait, want: scenarios.Skipped, says: "recycling"},
	})
}

func TestWhatNothingActsOnIsNoted(t *testing.T) {
	const (
		balancer = "apply: {apiVersion: v1, kind: Service, metadata: {name: lb}, spec: {type: LoadBalancer, ports: [{port: 80}]}}\n"
		policy   = "apply: {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: %s}, spec: {podSelector: {}}}\n"
		job      = "apply: {apiVersion: batch/v1, kind: %s, metadata: {name: j}, spec: %s}\n"
		jobSpec  = "{template: {spec: {restartPolicy: Never, containers: [{name: app, image: app}]}}}"
	)
	for name, c := range map[string]struct {
		steps, more string
		want        []string
	}{
		"nothing":    {steps: webService + applyClaim("") + applyPod("p", dataVolume) + fmt.Sprintf(job, "Job", jobSpec)},
		"a balancer": {steps: balancer, want: []string{"Service/lb: no cloud provider runs, so a LoadBalancer gets no outside address"}},
		"a balancer that a step serves": {steps: balancer +
			"patch: {subresource: status, merge: {status: {loadBalancer: {ingress: [{ip: 192.0.2.1}]}}}}\n"},
		"a Service that becomes one": {steps: webService + "patch: {merge: {spec: {type: LoadBalancer}}}\n",
			want: []string{"Service/web: no cloud provider runs, so a LoadBalancer gets no outside address"}},
		"each counts once, also if it has gone": {
			steps: fmt.Sprintf(policy, "a") + fmt.Sprintf(policy, "b") + "patch: {merge: {metadata: {labels: {a: b}}}}\ndelete: {}\n",
			want:  []string{"NetworkPolicy/a and 1 more: no traffic is filtered"}},
		"another scheduler": {steps: applyPod("p", "schedulerName: volcano"),
			want: []string{"Pod/p: the scheduler volcano does not run, so it stays Pending"}},
		"no provisioner": {steps: applyClass("name: disks") + applyClaim("storageClassName: disks, "), more: "without: [provisioner]",
			want: []string{"PersistentVolumeClaim/data: the provisioner example.com/disks does not run, so it stays Pending"}},
		"stand-ins that are off": {more: "without: [job, cronjob, endpoints]",
			steps: fmt.Sprintf(job, "Job", jobSpec) +
				fmt.Sprintf(job, "CronJob", "{schedule: '@daily', jobTemplate: {spec: "+jobSpec+"}}") + webService,
			want: []string{
				"Job/j: the job stand-in is turned off", "CronJob/j: the cronjob stand-in is turned off",
				"Service/web: the endpoints stand-in is turned off",
			}},
		"a token": {steps: "apply: {apiVersion: v1, kind: Secret, type: kubernetes.io/service-account-token, " +
			"metadata: {name: s, annotations: {kubernetes.io/service-account.name: default}}}\n",
			want: []string{"Secret/s: no token is written into it"}},
	} {
		t.Run(name, func(t *testing.T) {
			result := scenarios.Run(t.Context(), script(t, nil, c.steps+"wait: 5s", c.more), scenarios.RunOptions{})
			var got []string
			for _, note := range result.Unserved {
				got = append(got, strings.TrimPrefix(note.String(), "nothing acts on "))
			}
			if result.Verdict != scenarios.Passed || !slices.Equal(got, c.want) {
				t.Errorf("%swant the notes %q", result.Report(""), c.want)
			}
		})
	}
}
