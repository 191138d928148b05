package scenarios

import (
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podsim/podsim/scenarios/internal/spell"
	"github.com/podsim/podsim/scenarios/internal/yamlfile"
)

// A document decodes one scenario or target, and knows the forms that json tags cannot express.
type document struct {
	yamlfile.Decoder
	files files
	bound map[string]bool // by the steps so far
}

func newDocument(f files, file string) *document {
	d := &document{Decoder: yamlfile.Decoder{File: file}, files: f, bound: map[string]bool{}}
	d.Special, d.Lenient = d.special, func(at yamlfile.Path) bool { return mayBeEmpty.MatchString(string(at)) }
	return d
}

// mayBeEmpty matches where an empty value means what it seems to: in whole objects,
// which are pasted from manifests, in a description, and after a phase that nothing follows.
var mayBeEmpty = regexp.MustCompile(`^sample\.|\.\d+\.apply\.|^description$|^transitions\.[^.]*$`)

func (d *document) special(n *yaml.Node, at yamlfile.Path, into any) bool {
	isWord := n.Kind == yaml.ScalarNode
	switch into := into.(type) {
	case *[]Step:
		if len(n.Content) <= MaxSteps {
			return false
		}
		d.Fail(at, "%d steps are over the limit of %d", len(n.Content), MaxSteps)
	case *Step:
		d.step(n, at, into)
	case *webhooks:
		into.decode(d, n, at)
	case *Apply:
		d.apply(n, at, into)
	case *Expect, *Predicate:
		d.refuseEmptyParts(n, at)
		return false
	case *Do:
		d.do(n, at, into)
	case *Selector:
		if isWord {
			d.selector(n.Value, at, into)
		}
		return isWord
	case *metav1.ConditionStatus:
		*into = metav1.ConditionStatus(yamlfile.ConditionStatus(n.Value))
		return isWord
	default:
		return false
	}
	return true
}

// refuseEmptyParts fails the parts of a predicate that are written, and yet would ask for nothing.
func (d *document) refuseEmptyParts(n *yaml.Node, at yamlfile.Path) {
	for _, key := range []string{"phase", "conditions", "match", "cel"} {
		part := yamlfile.Lookup(n, key)
		if part != nil && !yamlfile.IsNull(part) && part.Style&yaml.TaggedStyle == 0 && part.Value == "" && len(part.Content) == 0 {
			d.Fail(at.To(key), "%q is empty, and so checks nothing", key)
		}
	}
}

var (
	stepType = reflect.TypeFor[Step]()
	// takesAction lists the verbs for which a bare word is the action.
	takesAction = []string{"controller", "do", "node"}
)

func (d *document) step(n *yaml.Node, at yamlfile.Path, step *Step) {
	step.Pos = Pos{d.File, n.Line}
	if n.Kind == yaml.ScalarNode {
		n = mappingOf(n.Value, &yaml.Node{Kind: yaml.ScalarNode, Line: n.Line})
	}
	pairs, verbs := d.Pairs(n, at), yamlfile.Names(stepType)
	for i, pair := range pairs {
		verb := slices.Index(verbs, pair.Key)
		switch {
		case i > 0 && verb < 0 && step.Verb() != "":
			d.Fail(pair.Path, "%s stands beside the verb %q; indent it further to put it inside", spell.Quote(pair.Key), step.Verb())
		case verb < 0:
			d.Fail(pair.Path, "%s", spell.Unknown("verb", pair.Key, verbs))
		case step.Verb() != "":
			d.Fail(pair.Path, "a step has one verb; put a dash before %q to make it another step", pair.Key)
		default:
			field := reflect.ValueOf(step).Elem().FieldByIndex(yamlfile.FieldsOf(stepType)[verb].Index)
			field.Set(reflect.New(field.Type().Elem()))
			d.verb(pair, field.Interface())
		}
	}
	if step.Expect != nil && step.Expect.As != "" {
		d.bound[step.Expect.As] = true
	}
}

func (d *document) verb(pair yamlfile.Pair, into any) {
	_, isWait := into.(*time.Duration)
	switch n := pair.Value; {
	case yamlfile.IsNull(n) && isWait:
		d.Fail(pair.Path, `"wait" needs a duration, such as 30s`)
	case yamlfile.IsNull(n):
		d.Decode(&yaml.Node{Kind: yaml.MappingNode, Line: n.Line}, pair.Path, into)
	case n.Kind == yaml.ScalarNode && slices.Contains(takesAction, pair.Key):
		d.Decode(mappingOf("action", n), pair.Path, into)
	default:
		d.Decode(n, pair.Path, into)
	}
}

func mappingOf(key string, value *yaml.Node) *yaml.Node {
	keyNode := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: key, Line: value.Line}
	return &yaml.Node{Kind: yaml.MappingNode, Line: value.Line, Content: []*yaml.Node{keyNode, value}}
}

func (d *document) apply(n *yaml.Node, at yamlfile.Path, apply *Apply) {
	if yamlfile.Lookup(n, "file") == nil || yamlfile.Lookup(n, "kind") != nil {
		apply.Objects = decodeObjects(&d.Decoder, n, at)
		return
	}
	var source struct {
		File string `json:"file"`
	}
	if d.Decode(n, at, &source); source.File == "" {
		return
	}
	apply.File = source.File
	objects, err := readManifests(d.files.FS, []string{d.files.beside(d.File, source.File)})
	if err != nil {
		d.failEach(at.To("file"), err)
	}
	for _, object := range objects {
		apply.Objects = append(apply.Objects, object.Object)
	}
}

// failEach records each line of an error from another file.
func (d *document) failEach(at yamlfile.Path, err error) {
	for line := range strings.SplitSeq(err.Error(), "\n") {
		d.Fail(at, "%s", line)
	}
}

func (d *document) do(n *yaml.Node, at yamlfile.Path, do *Do) {
	for _, pair := range d.Pairs(n, at) {
		if slices.Contains(yamlfile.Names(reflect.TypeFor[Do]()), pair.Key) {
			d.Struct([]yamlfile.Pair{pair}, do)
			continue
		}
		var arg string
		if d.Decode(pair.Value, pair.Path, &arg); do.Args == nil {
			do.Args = map[string]string{}
		}
		do.Args[pair.Key] = arg
	}
}

// selector reads the spellings that are one word.
func (d *document) selector(word string, at yamlfile.Path, s *Selector) {
	kind, name, hasName := strings.Cut(word, "/")
	switch picksPod := at.Key() != "object"; {
	case d.bound[word]:
		s.Bound = word
	case kind == "" || hasName && (name == "" || strings.Contains(name, "/")):
		d.Fail(at, "%s is not Kind/name; for another namespace, write {kind: ..., name: ..., namespace: ...}", spell.Quote(word))
	case hasName || looksLikeKind(word):
		s.Kind, s.Name = kind, name
	case picksPod:
		s.Kind, s.Name = "Pod", word
	default:
		s.Bound = word // which the checks find unbound
	}
}

func looksLikeKind(word string) bool {
	first, _ := utf8.DecodeRuneInString(word)
	return unicode.IsUpper(first)
}

// place gives a scenario and its parts their positions.
func (d *document) place(s *Scenario) {
	s.Pos = Pos{d.File, d.Line("")}
	for i := range s.Pods {
		s.PodsPos = append(s.PodsPos, Pos{d.File, d.Line(yamlfile.Path("pods").At(i))})
	}
}

// report adds the problems that the checks found, but for those that follow from a decoding error nearby.
func (d *document) report(problems []problem) {
	problems = slices.DeleteFunc(problems, func(p problem) bool {
		return d.Failed(p.at) || p.lacking && (p.at == "steps" && len(d.Errors) > 0 || d.Failed(p.at.Parent()))
	})
	for _, p := range problems {
		d.Fail(p.at, "%s", p.cause)
	}
}
