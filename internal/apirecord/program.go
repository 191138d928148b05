package main

import (
	"errors"
	"fmt"
	"go/format"
	"go/types"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// A program is the Go file being written: declarations that use the names which have been reached.
type program struct {
	module string
	// publicName is how a user writes each of the module's types: its own name, or that of an alias.
	publicName map[types.Type]types.Object
	constants  map[types.Type][]types.Object

	imports  map[string]*types.Package // by their names in the file
	reached  map[types.Object]string   // the declarations that use each
	problems []error
}

func newProgram(module string, public []*types.Package) *program {
	p := &program{
		module: module, publicName: map[types.Type]types.Object{}, constants: map[types.Type][]types.Object{},
		imports: map[string]*types.Package{}, reached: map[types.Object]string{},
	}
	for _, pkg := range public {
		for _, name := range pkg.Scope().Names() {
			object := pkg.Scope().Lookup(name)
			if !object.Exported() {
				continue
			}
			switch t := types.Unalias(object.Type()); object := object.(type) {
			case *types.Const:
				p.constants[t] = append(p.constants[t], object)
			case *types.TypeName:
				if p.publicName[t] == nil || !object.IsAlias() {
					p.publicName[t] = object
				}
			}
		}
	}
	return p
}

// reach writes the uses of a name, and of all that it leads to.
func (p *program) reach(object types.Object) {
	if _, done := p.reached[object]; done || slices.Contains(plumbing, qualified(object)) {
		return
	}
	p.reached[object] = ""
	name := p.name(object)
	switch object := object.(type) {
	case *types.Const:
		p.useConstant(object)
	case *types.Var:
		p.add(object, "var _ *%s = &%s", p.spell(object.Type()), name)
	case *types.Func:
		p.useFunction(object)
	case *types.TypeName:
		p.useType(object)
	}
}

func (p *program) add(user types.Object, format string, args ...any) {
	p.reached[user] += fmt.Sprintf(format+"\n", args...)
}

func (p *program) useConstant(c *types.Const) {
	if basic, ok := c.Type().(*types.Basic); !ok || basic.Info()&types.IsUntyped == 0 {
		p.add(c, "const _ %s = %s", p.spell(c.Type()), p.name(c))
	}
	// Another value makes a duplicate key.
	p.add(c, "var _ = map[bool]int{false: 0, %s == %s: 0}", p.name(c), c.Val().ExactString())
}

func (p *program) useFunction(f *types.Func) {
	if f.Signature().TypeParams() == nil {
		p.add(f, "var _ %s = %s", p.signature(f), p.name(f))
		return
	}
	var parameters, arguments []string
	for parameter := range f.Signature().TypeParams().TypeParams() {
		arguments = append(arguments, parameter.Obj().Name())
		parameters = append(parameters, parameter.Obj().Name()+" "+p.spell(parameter.Constraint()))
	}
	p.add(f, "func _[%s]() { var _ %s = %s[%s] }", strings.Join(parameters, ", "), p.signature(f), p.name(f), strings.Join(arguments, ", "))
}

func (p *program) useType(t *types.TypeName) {
	name, actual := p.name(t), types.Unalias(t.Type())
	if named, ok := actual.(*types.Named); !ok || !p.owns(named.Obj().Pkg()) || p.publicName[actual] != t {
		p.add(t, "var _ *%s = new(%s)", p.spell(actual), name) // an alias of a type that has another name
		return
	}
	switch underlying := actual.Underlying().(type) {
	case *types.Struct:
		p.add(t, "var _ = %s{}", name)
		for field := range underlying.Fields() {
			if promised(t, field) {
				p.add(t, "func _(v %s) { var _ *%s = &v.%s; _ = %[1]s{%[3]s: v.%[3]s} }", name, p.spell(field.Type()), field.Name())
			}
		}
	case *types.Interface:
		p.add(t, "var _ %s = nil", name)
		sealed := slices.ContainsFunc(slices.Collect(underlying.Methods()), func(m *types.Func) bool { return !m.Exported() })
		if !sealed && !slices.Contains(mayGrow, qualified(t)) {
			p.add(t, "var _ %s = (%s)(nil)", name, p.spell(underlying))
		}
	default:
		p.add(t, "var _ = (*%s)(new(%s))", p.spell(underlying), name)
	}
	p.useMethods(t)
	for _, constant := range p.constants[actual] {
		p.reach(constant)
	}
}

func (p *program) useMethods(t *types.TypeName) {
	ofValue := types.NewMethodSet(t.Type())
	all := types.NewMethodSet(types.NewPointer(t.Type()))
	if types.IsInterface(t.Type()) {
		all = ofValue
	}
	for selection := range all.Methods() {
		method := selection.Obj().(*types.Func)
		if !promised(t, method) || !p.owns(method.Pkg()) && !types.IsInterface(t.Type()) { // The embedded field is used already.
			continue
		}
		receiver := p.name(t)
		if ofValue.Lookup(method.Pkg(), method.Name()) == nil {
			receiver = "*" + receiver
		}
		// Unlike a variable, a function's result has no address, so a method of a value cannot come to need one.
		p.add(t, "func _(v func() %s) { var _ %s = v().%s }", receiver, p.signature(method), method.Name())
	}
}

// useImplementations keeps each type that implements one of the interfaces doing so.
func (p *program) useImplementations() {
	reached := slices.SortedFunc(maps.Keys(p.reached), byName)
	reached = slices.DeleteFunc(reached, func(object types.Object) bool { return p.publicName[types.Unalias(object.Type())] != object })
	for _, wanted := range reached {
		methods, ok := wanted.Type().Underlying().(*types.Interface)
		for _, t := range reached {
			switch {
			case !ok || t == wanted:
			case types.Implements(t.Type(), methods):
				p.add(wanted, "var _ %s = *new(%s)", p.name(wanted), p.name(t))
			case types.Implements(types.NewPointer(t.Type()), methods):
				p.add(wanted, "var _ %s = new(%s)", p.name(wanted), p.name(t))
			}
		}
	}
}

func (p *program) source() (string, error) {
	p.useImplementations()
	var file strings.Builder
	file.WriteString("package documented\n\nimport (\n")
	for name, pkg := range p.imports {
		fmt.Fprintf(&file, "%s %q\n", name, pkg.Path())
	}
	file.WriteString(")\n")
	for _, object := range slices.SortedFunc(maps.Keys(p.reached), byName) {
		file.WriteString(p.reached[object])
	}
	formatted, err := format.Source([]byte(file.String()))
	return string(formatted), errors.Join(append(p.problems, err)...)
}

func byName(a, b types.Object) int { return strings.Compare(qualified(a), qualified(b)) }

func (p *program) owns(pkg *types.Package) bool {
	return pkg != nil && strings.HasPrefix(pkg.Path()+"/", p.module+"/")
}

// name returns a name as the file writes it, and imports its package.
func (p *program) name(object types.Object) string {
	pkg := object.Pkg()
	name := pkg.Name()
	for n := 2; p.imports[name] != nil && p.imports[name].Path() != pkg.Path(); n++ {
		name = fmt.Sprint(pkg.Name(), "_", n)
	}
	p.imports[name] = pkg
	return name + "." + object.Name()
}

func (p *program) signature(f *types.Func) string {
	s := f.Signature()
	return p.spell(types.NewSignatureType(nil, nil, nil, s.Params(), s.Results(), s.Variadic()))
}

var markedName = regexp.MustCompile(`«([^»]+)»\.(\w+)`)

// spell writes a type as a user would, and reaches the module's types in it.
func (p *program) spell(t types.Type) string {
	byPath := map[string]*types.Package{}
	marked := types.TypeString(t, func(pkg *types.Package) string {
		byPath[pkg.Path()] = pkg
		return "«" + pkg.Path() + "»"
	})
	return markedName.ReplaceAllStringFunc(marked, func(text string) string {
		match := markedName.FindStringSubmatch(text)
		object := byPath[match[1]].Scope().Lookup(match[2])
		if !p.owns(object.Pkg()) {
			return p.name(object)
		}
		public := p.publicName[types.Unalias(object.Type())]
		if public == nil || slices.Contains(plumbing, qualified(public)) {
			p.problems = append(p.problems, fmt.Errorf("the documented API leads to %s, which is internal or plumbing: "+
				"give it a public name, or list what leads to it as plumbing", qualified(object)))
			return object.Name()
		}
		p.reach(public)
		return p.name(public)
	})
}
