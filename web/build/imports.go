package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"go/parser"
	"go/token"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// nativeOnly is the packages that need sockets or processes. Their own errors would not say which file of a game brought them in.
var nativeOnly = regexp.MustCompile(`^github.com/tickwire/tickwire/(match|rooms|netsys/wsnet)(/|$)`)

// checkImports finds the usual mistakes: a package that is not main, and a file that lacks its build tag.
func checkImports(pkg string) error {
	out, err := goForWasm("list", "-deps", "-json=ImportPath,Name,Dir,GoFiles,Imports,DepOnly", pkg).Output()
	if err != nil {
		return fmt.Errorf("go list %s: %w", pkg, err)
	}
	var files []string
	for packages := json.NewDecoder(bytes.NewReader(out)); packages.More(); {
		var p struct {
			ImportPath, Name, Dir string
			GoFiles, Imports      []string
			DepOnly               bool
		}
		if err := packages.Decode(&p); err != nil {
			return err
		}
		if !p.DepOnly && p.Name != "main" {
			return fmt.Errorf("%s is package %s: give the game's main package", pkg, p.Name)
		}
		if nativeOnly.MatchString(p.ImportPath) || !slices.ContainsFunc(p.Imports, nativeOnly.MatchString) {
			continue
		}
		for _, name := range p.GoFiles {
			if path := filepath.Join(p.Dir, name); importsNativeOnly(path) {
				files = append(files, path)
			}
		}
	}
	if len(files) > 0 {
		return fmt.Errorf("a browser cannot run match, match/cli, rooms or wsnet: put //go:build !js and a blank line at the top of %s, "+
			"and have a main_js.go call webnet.Expose", strings.Join(files, " and "))
	}
	return nil
}

func importsNativeOnly(path string) bool {
	file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ImportsOnly)
	if err != nil {
		return false // the compiler will say why
	}
	for _, spec := range file.Imports {
		if nativeOnly.MatchString(strings.Trim(spec.Path.Value, "\"`")) {
			return true
		}
	}
	return false
}
