package validate

import (
	"strings"

	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/internal/scenario/suggest"
	"github.com/podsim/podsim/internal/scenario/verbs"
	"github.com/podsim/podsim/internal/scenario/yamlfile"
)

// Handlers checks those of a target in Go.
func (p *Problems) Handlers(handlers []runspec.Handler) {
	for i, h := range handlers {
		at := yamlfile.Path("Handlers").At(i)
		p.Need(h.HTTP != nil || h.Conn != nil || h.Exec != nil, at, "give one of HTTP, Conn and Exec")
		p.Conflict(h.HTTP != nil && h.Conn != nil, at, "HTTP", "Conn")
		p.Conflict(h.HTTP != nil && h.Exec != nil, at, "HTTP", "Exec")
		p.Conflict(h.Conn != nil && h.Exec != nil, at, "Conn", "Exec")
		p.Conflict(h.Exec != nil && h.Port != 0, at, "Exec", "Port")
		p.Conflict(h.Host != "" && h.Exec != nil, at, "Host", "Exec")
		p.Conflict(h.Host != "" && h.Pod != "", at, "Host", "Pod")
		p.Conflict(h.Host != "" && h.Container != "", at, "Host", "Container")
		p.Conflict(h.Host != "" && h.Labels != nil, at, "Host", "Labels")
		if strings.Contains(h.Host, "/") || strings.Count(h.Host, ":") == 1 {
			p.Fail(at.To("Host"), "a host has no scheme, port or path, as %s has", suggest.Quote(h.Host))
		}
		p.Values(at.To("Port"), h.Port)
		verbs.CheckPort(p, at.To("Port"), h.Port)
		verbs.CheckGlob(p, at.To("Host"), h.Host)
		verbs.CheckGlob(p, at.To("Pod"), h.Pod)
		verbs.CheckGlob(p, at.To("Container"), h.Container)
	}
}
