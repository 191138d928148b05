package scaffold_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/podsim/podsim/cmd/podsim/internal/scaffold"
)

const servedWebhook = `---
apiVersion: apps/v1
kind: Deployment
metadata: {name: op, namespace: ops}
spec:
  template:
    metadata: {labels: {app: op}}
    spec:
      containers:
        - name: manager
          image: op
          args: [%s]
          ports: [{name: hooks, containerPort: 9443}]
          volumeMounts: [{name: certs, mountPath: /tmp/k8s-webhook-server/serving-certs}]
      volumes: [{name: certs, secret: {secretName: serving-cert}}]
---
{apiVersion: v1, kind: Service, metadata: {name: hooks, namespace: ops}, spec: {selector: {app: %s}, ports: [{port: 443, targetPort: %s}]}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: op}
webhooks: [{name: a.example.com, admissionReviewVersions: [v1], sideEffects: None, clientConfig: {service: {namespace: ops, name: hooks}}}]
`

func TestWebhooksAreOnIfTheirServiceLeadsToTheController(t *testing.T) {
	const fixedFolder = "/tmp/k8s-webhook-server/serving-certs"
	for name, c := range map[string]struct {
		source, args, selects, targetPort string
		wantPorts                         map[string]string
		wantCertDirs                      []string
	}{
		"a fixed port":  {"", "", "op", "9443", map[string]string{"hooks": "9443"}, nil},
		"a flag":        {"", "--webhook-port=9443", "op", "hooks", map[string]string{"hooks": "webhooks"}, nil},
		"a fixed path":  {`_ = "` + fixedFolder + `"`, "", "op", "hooks", map[string]string{"hooks": "9443"}, []string{fixedFolder}},
		"another's pod": {"", "", "other", "9443", nil, nil},
		"no such port":  {"", "", "op", "absent", nil, nil},
	} {
		t.Run(name, func(t *testing.T) {
			inProject(t, "go.mod", goMod, "main.go", program(c.source))
			manifests := crd("Disc", "") + fmt.Sprintf(servedWebhook, c.args, c.selects, c.targetPort)
			target, _ := draft(t, scaffold.Request{Manifests: []string{"-"}, Stdin: strings.NewReader(manifests)})
			equal(t, target.Controller.Webhooks, c.wantPorts)
			equal(t, target.Controller.StripWebhooks, c.wantPorts == nil)
			equal(t, target.Controller.Processes[0].CertDirs, c.wantCertDirs)
		})
	}
}
