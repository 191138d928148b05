package checks

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// masked stands for text that differs from run to run by chance.
const masked = "*"

// byChance matches times, UIDs, addresses, nodes, hashes and tokens.
var byChance = regexp.MustCompile(strings.Join([]string{
	`\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.+Z-]*`, `\b(\d+h)?(\d+m)?[\d.]+m?s\b`, `[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`,
	`\d+([.-]\d+){3}`, `\bnode-\d+`, `\d{7,}`, `\b[\w+/=]*\d[\w+/=]{7,}`, `\b[\w+/=]{7,}\d[\w+/=]*`,
}, "|"))

// A mask takes out of text what one run has by chance.
type mask struct{ generatedNames *strings.Replacer }

func (h *history) newMask() mask {
	var names []string
	for _, l := range h.lives {
		for _, o := range append(h.world.EverOwned(l.object.Meta().UID), l.object) {
			if o.Meta().GenerateName != "" {
				names = append(names, o.Meta().Name)
			}
		}
	}
	slices.SortFunc(names, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	var pairs []string
	for _, name := range names {
		pairs = append(pairs, name, masked)
	}
	return mask{strings.NewReplacer(pairs...)}
}

func (m mask) apply(text string) string {
	if m.generatedNames != nil {
		text = m.generatedNames.Replace(text)
	}
	if strings.ContainsAny(text, "0123456789") {
		return byChance.ReplaceAllLiteralString(text, masked)
	}
	return text
}
