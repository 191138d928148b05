package incident

import (
	"cmp"
	"maps"

	corev1 "k8s.io/api/core/v1"

	"github.com/podsim/podsim/scenarios"
)

// mountClaim gives the pod's first container a volume of a claim.
func (p *planner) mountClaim(name string) {
	source := corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: name}}
	p.pod.Spec.Volumes = []corev1.Volume{{Name: "data", VolumeSource: source}}
	p.pod.Spec.Containers[0].VolumeMounts = []corev1.VolumeMount{{Name: "data", MountPath: "/data"}}
}

// mountNewClaim first makes the claim, after what else it needs. No class is one that nothing provisions.
func (p *planner) mountNewClaim(name, class string, more scenarios.Fields, needs ...scenarios.Fields) {
	spec := scenarios.Fields{
		"storageClassName": class, "accessModes": []string{string(corev1.ReadWriteOnce)},
		"resources": scenarios.Fields{"requests": scenarios.Fields{"storage": "1Gi"}},
	}
	maps.Copy(spec, more)
	claim := scenarios.Fields{"apiVersion": "v1", "kind": claimKind, "metadata": scenarios.Fields{"name": name}, "spec": spec}
	p.before = append(p.before, scenarios.Step{Apply: &scenarios.Apply{Objects: append(needs, claim)}})
	p.mountClaim(name)
}

const claimKind = "PersistentVolumeClaim"

// withholdClaim has the claim that the scheduler names be missing, or be on its way out.
func (p *planner) withholdClaim(reason string) {
	found := append(namedClaim.FindStringSubmatch(reason), "", "", "")
	name := cmp.Or(found[1], "missing")
	if found[2] != "is being deleted" {
		p.mountClaim(name)
		return
	}
	p.mountNewClaim(name, "", nil)
	claim := &scenarios.Selector{Kind: claimKind, Name: name}
	hold := scenarios.Fields{"metadata": scenarios.Fields{"finalizers": []string{"example.com/hold"}}}
	p.before = append(p.before,
		scenarios.Step{Patch: &scenarios.Patch{Object: claim, Merge: hold}}, scenarios.Step{Delete: &scenarios.Delete{Object: claim}})
}

// claimElsewhere binds the pod's claim to a volume that no node can reach.
func (p *planner) claimElsewhere(string) {
	const name = "elsewhere"
	term := scenarios.Fields{"matchExpressions": []scenarios.Fields{{"key": absent, "operator": string(corev1.NodeSelectorOpExists)}}}
	p.mountNewClaim(name, name, scenarios.Fields{"volumeName": name}, scenarios.Fields{
		"apiVersion": "v1", "kind": "PersistentVolume", "metadata": scenarios.Fields{"name": name},
		"spec": scenarios.Fields{
			"storageClassName": name, "accessModes": []string{string(corev1.ReadWriteOnce)},
			"capacity": scenarios.Fields{"storage": "1Gi"}, "local": scenarios.Fields{"path": "/data"},
			"nodeAffinity": scenarios.Fields{"required": scenarios.Fields{"nodeSelectorTerms": []scenarios.Fields{term}}},
		},
	})
	p.before = append(p.before, expectStep(scenarios.Predicate{
		Object: &scenarios.Selector{Kind: claimKind, Name: name}, Phase: string(corev1.ClaimBound),
	}))
}
