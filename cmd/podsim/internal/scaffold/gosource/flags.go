package gosource

import (
	"go/ast"
	"go/parser"
	"go/token"
	"strconv"
)

// A Flag is a text or boolean flag of a program.
type Flag struct {
	Name   string
	IsBool bool
	// Default is nil unless the source spells it out.
	Default *string
}

// Flags returns those that the main package adds to the command line. Other sets of flags may belong to subcommands.
func (p *Program) Flags() (flags []Flag) {
	if p == nil {
		return nil
	}
	for _, source := range p.packages[0].sources {
		file, err := parser.ParseFile(token.NewFileSet(), "", source, parser.SkipObjectResolution)
		if err != nil {
			continue // the compiler will say why
		}
		for node := range ast.Preorder(file) {
			if call, ok := node.(*ast.CallExpr); ok {
				if flag, ok := flagOf(call); ok {
					flags = append(flags, flag)
				}
			}
		}
	}
	return flags
}

func flagOf(call *ast.CallExpr) (Flag, bool) {
	function, ok := call.Fun.(*ast.SelectorExpr)
	if !ok {
		return Flag{}, false
	}
	if owner, ok := function.X.(*ast.Ident); !ok || owner.Name != "flag" && owner.Name != "pflag" {
		return Flag{}, false
	}
	nameAt, declares := map[string]int{"String": 0, "Bool": 0, "StringVar": 1, "BoolVar": 1}[function.Sel.Name]
	if !declares || len(call.Args) < nameAt+2 || literal(call.Args[nameAt]) == nil {
		return Flag{}, false
	}
	return Flag{Name: *literal(call.Args[nameAt]), IsBool: function.Sel.Name[0] == 'B', Default: literal(call.Args[nameAt+1])}, true
}

func literal(e ast.Expr) *string {
	switch e := e.(type) {
	case *ast.BasicLit:
		if text, err := strconv.Unquote(e.Value); err == nil {
			return &text
		}
	case *ast.Ident:
		if e.Name == "true" || e.Name == "false" {
			return &e.Name
		}
	}
	return nil
}
