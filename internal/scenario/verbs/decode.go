package verbs

import (
	"reflect"

	"go.yaml.in/yaml/v3"

	"github.com/podsim/podsim/internal/scenario/inputfs"
	"github.com/podsim/podsim/internal/scenario/selection"
	"github.com/podsim/podsim/internal/scenario/suggest"
	"github.com/podsim/podsim/internal/scenario/yamlfile"
)

// A Decoder decodes a document that has steps. Its user calls [Decoder.DecodeStepPart] from the embedded decoder's Special.
type Decoder struct {
	yamlfile.Decoder
	// Files is where a step's own files are read.
	Files inputfs.Files

	bound map[string]bool // the names that the steps so far bind
}

// A selfDecoding type has a form that json tags cannot express. decode reports whether it has done all the work.
type selfDecoding interface {
	decode(d *Decoder, n *yaml.Node, at yamlfile.Path) (done bool)
}

// DecodeStepPart decodes a step, or a part of one with a form of its own. It reports whether it has.
func (d *Decoder) DecodeStepPart(n *yaml.Node, at yamlfile.Path, into any) bool {
	switch into := into.(type) {
	case *Step:
		d.step(n, at, into)
		return true
	case *Selector:
		if n.Kind == yaml.ScalarNode {
			d.selector(n.Value, at, into)
		}
		return n.Kind == yaml.ScalarNode
	case selfDecoding:
		return into.decode(d, n, at)
	}
	return false
}

func (d *Decoder) step(n *yaml.Node, at yamlfile.Path, step *Step) {
	step.Pos = Pos{d.File, n.Line}
	if n.Kind == yaml.ScalarNode {
		n = mappingOf(n.Value, &yaml.Node{Kind: yaml.ScalarNode, Line: n.Line})
	}
	first := ""
	for _, pair := range d.Pairs(n, at) {
		switch index, known := search(pair.Key); {
		case !known && first != "":
			d.Fail(pair.Path, "%s stands beside the verb %q; indent it further to put it inside", suggest.Quote(pair.Key), first)
		case !known:
			d.Fail(pair.Path, "%s", suggest.Unknown("verb", pair.Key, names()))
		case first != "":
			d.Fail(pair.Path, "a step has one verb; put a dash before %q to make it another step", pair.Key)
		default:
			first, *step = pair.Key, table[index].step(d.args(table[index], pair), step.Pos)
		}
	}
}

func names() (all []string) {
	for _, v := range table {
		all = append(all, v.Name)
	}
	return all
}

// args returns a pointer to the decoded arguments of a verb.
func (d *Decoder) args(v *Verb, pair yamlfile.Pair) any {
	args := reflect.New(v.Args).Interface()
	switch n := pair.Value; {
	case yamlfile.IsNull(n) && v.Empty != "":
		d.Fail(pair.Path, "%s", v.Empty)
	case yamlfile.IsNull(n):
		d.Decode(&yaml.Node{Kind: yaml.MappingNode, Line: n.Line}, pair.Path, args)
	case n.Kind == yaml.ScalarNode && v.Word != "":
		d.Decode(mappingOf(v.Word, n), pair.Path, args)
	default:
		d.Decode(n, pair.Path, args)
	}
	return args
}

func mappingOf(key string, value *yaml.Node) *yaml.Node {
	keyNode := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: key, Line: value.Line}
	return &yaml.Node{Kind: yaml.MappingNode, Line: value.Line, Content: []*yaml.Node{keyNode, value}}
}

func (d *Decoder) selector(word string, at yamlfile.Path, s *Selector) {
	if d.bound[word] {
		s.Bound = word
		return
	}
	var err error
	if *s, err = selection.Parse(word, at.Key() != "object"); err != nil {
		d.Fail(at, "%v", err)
	}
}

// bind lets later steps use a name as a selector.
func (d *Decoder) bind(name string) {
	if d.bound == nil {
		d.bound = map[string]bool{}
	}
	d.bound[name] = true
}
