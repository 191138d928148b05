// Command apirecord prints a Go file that compiles for as long as the documented API of a release stays as it is.
//
// The file uses each name that the release's documentation shows, and each field, method and constant that a user
// reaches from those. The compiler is the judge, so a type may move to another package and leave an alias behind.
//
// Usage:
//
//	apirecord FOLDER
package main

import (
	"errors"
	"fmt"
	"go/types"
	"log"
	"os"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: apirecord FOLDER, which holds the files of a release")
	}
	source, err := record(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(source)
}

func record(folder string) (string, error) {
	module, public, err := loadPublic(folder)
	if err != nil {
		return "", err
	}
	shown, err := shownNames(os.DirFS(folder))
	if err != nil {
		return "", err
	}
	p := newProgram(module, public)
	for _, pkg := range public {
		for _, name := range pkg.Scope().Names() {
			if object := pkg.Scope().Lookup(name); object.Exported() && (shown[name] || shown[qualified(object)]) {
				p.reach(object)
			}
		}
	}
	return p.source()
}

// loadPublic returns the path of the module in a folder, and the packages of it that another module can import.
func loadPublic(folder string) (module string, public []*types.Package, err error) {
	loaded, err := packages.Load(&packages.Config{Dir: folder, Mode: packages.NeedName | packages.NeedModule | packages.NeedTypes}, "./...")
	if err != nil {
		return "", nil, err
	}
	if packages.PrintErrors(loaded) > 0 {
		return "", nil, errors.New("the release does not compile")
	}
	for _, pkg := range loaded {
		module = pkg.Module.Path
		if pkg.Name != "main" && !slices.Contains(strings.Split(pkg.PkgPath, "/"), "internal") {
			public = append(public, pkg.Types)
		}
	}
	slices.SortFunc(public, func(a, b *types.Package) int { return strings.Compare(a.Path(), b.Path()) })
	return module, public, nil
}

func qualified(object types.Object) string { return object.Pkg().Name() + "." + object.Name() }
