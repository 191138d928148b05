package dockernode

import (
	"context"
	"strings"

	"github.com/podsim/podsim/kind/internal/stub/protocol"
)

const (
	ctr = "ctr --namespace k8s.io "
	// imageLabel labels the images that podsim put on a node, so that even a later run can tell them from the user's.
	// Kept clusters hold this key, so it cannot change.
	imageLabel = "podsim.test/actor"
	hostsDir   = "/etc/containerd/certs.d/"
)

// Provide puts an image on the node, once: now, or else as soon as its runtime is back.
func (n *Node) Provide(ctx context.Context, name string, archive func() []byte) error {
	n.mu.Lock()
	defer n.mu.Unlock()
	if !n.imported[name] {
		n.pending[name] = archive
	}
	if n.noRuntime {
		return nil
	}
	return n.importPending(ctx)
}

func (n *Node) importPending(ctx context.Context) error {
	for name, archive := range n.pending {
		const load = ctr + `images import --all-platforms -; ` + ctr + `images label "$1" ` + imageLabel + `=true`
		if err := n.shell(ctx, archive(), load, name); err != nil {
			return err
		}
		n.imported[name] = true
		delete(n.pending, name)
	}
	return nil
}

// OwnImages lists the images that someone other than podsim put on the node.
func (n *Node) OwnImages(ctx context.Context) ([]string, error) {
	names, err := n.Run(ctx, append(strings.Fields(ctr), "images", "list", "--quiet", `labels."`+imageLabel+`"!=true`)...)
	return strings.Fields(names), err
}

// Trust lets the runtime pull over plain HTTP from the registry at host, and has the agent ask there.
func (n *Node) Trust(ctx context.Context, host string) error {
	hosts := "server = \"http://" + host + "\"\n[host]\n"
	return n.shell(ctx, []byte(hosts), `mkdir -p "$1" "$2"; cat >"$1/hosts.toml"; touch "$2/$3"`, hostsDir+host, protocol.ServersDir, host)
}

// CleanUp undoes Provide and Trust, and removes what was pulled from host.
func (n *Node) CleanUp(ctx context.Context, host string) error {
	return n.shell(ctx, nil, `rm -rf "$1" "$4"; `+ctr+`images list --quiet "$2" "$3" | xargs -r `+ctr+`images remove`,
		hostsDir+host, `labels."`+imageLabel+`"==true`, `name~="^`+host+`/"`, protocol.ServersDir+"/"+host)
}
