package machine

import (
	"context"
	"strings"
)

const (
	ctr = "ctr --namespace k8s.io "
	// mark labels the images that podsim put on a node, so that even a later run can tell them from the user's.
	mark     = "podsim.test/actor"
	hostsDir = "/etc/containerd/certs.d/"
)

// Provide puts an image on the node, once: now, or else as soon as its runtime is back.
func (m *Machine) Provide(ctx context.Context, name string, archive func() []byte) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if !m.imported[name] {
		m.owed[name] = archive
	}
	if m.noRuntime {
		return nil
	}
	return m.importOwed(ctx)
}

func (m *Machine) importOwed(ctx context.Context) error {
	for name, archive := range m.owed {
		if err := m.shell(ctx, archive(), ctr+`images import --all-platforms -; `+ctr+`images label "$1" `+mark+`=true`, name); err != nil {
			return err
		}
		m.imported[name] = true
		delete(m.owed, name)
	}
	return nil
}

// OwnImages lists the images that someone other than podsim put on the node.
func (m *Machine) OwnImages(ctx context.Context) ([]string, error) {
	names, err := m.Run(ctx, append(strings.Fields(ctr), "images", "list", "--quiet", `labels."`+mark+`"!=true`)...)
	return strings.Fields(names), err
}

// Trust lets the runtime pull over plain HTTP from the registry at host.
func (m *Machine) Trust(ctx context.Context, host string) error {
	hosts := "server = \"http://" + host + "\"\n[host]\n"
	return m.shell(ctx, []byte(hosts), `mkdir -p "$1"; cat >"$1/hosts.toml"`, hostsDir+host)
}

// Tidy undoes Provide and Trust, and removes what was pulled from host.
func (m *Machine) Tidy(ctx context.Context, host string) error {
	return m.shell(ctx, nil, `rm -rf "$1"; `+ctr+`images list --quiet "$2" "$3" | xargs -r `+ctr+`images remove`,
		hostsDir+host, `labels."`+mark+`"==true`, `name~="^`+host+`/"`)
}
