package differential

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
)

const (
	rbacAPI          = "/apis/rbac.authorization.k8s.io/v1"
	defaultRolesFile = "../../rbac/defaults.json"
)

var record = flag.Bool("record", false, "write the real server's default roles to "+defaultRolesFile)

// defaultRoles gives a server's default roles and bindings in the form of the file, with a line for each rule.
func defaultRoles(s *side) []byte {
	var sections []string
	for _, kind := range []string{"ClusterRoles", "ClusterRoleBindings", "Roles", "RoleBindings"} {
		list := s.send(get(rbacAPI + "/" + strings.ToLower(kind) + "?labelSelector=kubernetes.io/bootstrapping=rbac-defaults"))
		var lines []string
		for _, item := range list.Body["items"].([]any) {
			o := item.(object)
			meta := o["metadata"].(object)
			delete(meta["labels"].(object), "kubernetes.io/bootstrapping")
			if len(meta["labels"].(object)) == 0 {
				delete(meta, "labels")
			}
			for _, field := range []string{"annotations", "creationTimestamp", "managedFields", "resourceVersion", "uid"} {
				delete(meta, field)
			}
			if delete(o, "kind"); o["aggregationRule"] != nil {
				delete(o, "rules")
			}
			delete(o, "apiVersion")
			lines = append(lines, string(must(json.Marshal(o))))
		}
		sections = append(sections, fmt.Sprintf("%q: [\n%s\n]", kind, strings.Join(lines, ",\n")))
	}
	text := []byte("{\n" + strings.Join(sections, ",\n") + "\n}\n")
	return bytes.ReplaceAll(text, []byte(`{"apiGroups"`), []byte("\n  {\"apiGroups\""))
}

func TestDefaultRolesAgree(t *testing.T) {
	p := newPair(t)
	want := defaultRoles(p.real)
	if *record {
		must(0, os.WriteFile(defaultRolesFile, want, 0o600))
		return
	}
	if diff := gocmp.Diff(string(want), string(defaultRoles(p.memory))); diff != "" {
		t.Errorf("(-real +memory):\n%s", diff)
	}
}
