package gosource

import (
	"bytes"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A Program is a main package, with the packages of its module that it is built from. Nil is one whose source is unknown.
type Program struct {
	// Folder and ModuleRoot are absolute.
	Folder, ModuleRoot string
	ImportPath         string

	packages []*goPackage // main is the first
	imports  map[string]bool
}

func (p *Program) importsAny(pattern *regexp.Regexp) bool {
	return p != nil && slices.ContainsFunc(slices.Collect(maps.Keys(p.imports)), pattern.MatchString)
}

// hasLine reports whether a line of code that has a word matches a pattern. The word spares most lines the pattern.
func (p *Program) hasLine(word string, pattern *regexp.Regexp) bool {
	if p == nil {
		return false
	}
	for _, pkg := range p.packages {
		for _, source := range pkg.sources {
			for line := range bytes.Lines(source) {
				if bytes.Contains(line, []byte(word)) && !bytes.HasPrefix(bytes.TrimSpace(line), []byte("//")) && pattern.Match(line) {
					return true
				}
			}
		}
	}
	return false
}

// Reconciles reports whether it has a controller for a kind: controller-runtime's For, or a generated knative reconciler.
func (p *Program) Reconciles(kind string) bool { return p.reconciles(regexp.QuoteMeta(kind)) }

// ReconcilesAny reports whether it has such a controller for any kind.
func (p *Program) ReconcilesAny() bool { return p.reconciles(`\w+`) }

func (p *Program) reconciles(kind string) bool {
	return p.hasLine("For(", regexp.MustCompile(`\bFor\((&|new\()(\w+\.)?`+kind+`\b`)) ||
		p.importsAny(regexp.MustCompile(`/injection/reconciler/.*/`+strings.ToLower(kind)+`$`))
}

var (
	statusWrite       = regexp.MustCompile(`\.Status\(\)\.(Update|Patch|Apply)\(|\.(Update|Apply)Status\(`)
	knativeReconciler = regexp.MustCompile(`/injection/reconciler/`)
)

// WritesStatus reports whether it has code that writes the status of some object.
func (p *Program) WritesStatus() bool {
	return p.hasLine("Status(", statusWrite) || p.importsAny(knativeReconciler)
}

var ownerWrite = regexp.MustCompile(`\b(SetControllerReference|SetOwnerReference|NewControllerRef)\(`)

// SetsOwners reports whether it has code that gives some object an owner.
func (p *Program) SetsOwners() bool { return p.hasLine("Ref", ownerWrite) }

// NamesCondition reports whether it has a constant or a literal for a type of condition.
func (p *Program) NamesCondition(name string) bool {
	return p.hasLine(name, regexp.MustCompile(
		`(?i:condition|type)\w*(\s+[\w.]+)?\s*[=:]\s*"`+name+`"|\b`+name+`Condition(Type)?\b|\bCondition(Type)?`+name+`\b`))
}

// HasText reports whether it has a string literal.
func (p *Program) HasText(text string) bool {
	return p.hasLine(text, regexp.MustCompile(regexp.QuoteMeta(strconv.Quote(text))))
}

// HasField reports whether one of its types has a field with that name in JSON.
func (p *Program) HasField(name string) bool {
	return p.hasLine(`json:"`+name, regexp.MustCompile(`json:"`+name+`[,"]`))
}
