package memory

import (
	"fmt"
	"strings"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/podsim/podsim/internal/cluster/apiserver"
)

var compiledSchemas sync.Map

// compiled compiles each set of CRDs once. The entry keeps the CRDs alive, so their addresses stay theirs.
func compiled(crds []*apiextensionsv1.CustomResourceDefinition) (*apiserver.Schemas, error) {
	var key strings.Builder
	for _, crd := range crds {
		fmt.Fprintf(&key, "%p,", crd)
	}
	type entry struct {
		crds    []*apiextensionsv1.CustomResourceDefinition
		compile func() (*apiserver.Schemas, error)
	}
	compile := sync.OnceValues(func() (*apiserver.Schemas, error) { return apiserver.Compile(crds) })
	stored, _ := compiledSchemas.LoadOrStore(key.String(), entry{crds, compile})
	return stored.(entry).compile()
}
