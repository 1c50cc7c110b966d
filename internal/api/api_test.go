// Package api holds the listing of the exported Go API, and the tests of rules
// that span the whole module.
package api

import (
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/eckart-go/eckart/internal/testkit"
)

var update = flag.Bool("update", false, "write the listing anew")

// TestListing fails on any change to the exported API, so that the change shows
// in review. Accept one with go test ./internal/api -update.
func TestListing(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(testkit.Root(t), "*", "*.go"))
	var lines []string
	for _, path := range append(paths, filepath.Join(testkit.Root(t), "format", "options", "options.go")) {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		if strings.HasSuffix(path, "_test.go") || file.Name.Name == "main" {
			continue
		}
		ast.FileExports(file)
		for _, declaration := range file.Decls {
			for _, line := range describe(declaration) {
				lines = append(lines, file.Name.Name+": "+line+"\n")
			}
		}
	}
	slices.Sort(lines)
	if *update {
		if err := os.WriteFile("api.txt", []byte(strings.Join(lines, "")), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	text, err := os.ReadFile("api.txt")
	if err != nil {
		t.Fatal(err)
	}
	listed := slices.Collect(strings.Lines(strings.ReplaceAll(string(text), "\r", "")))
	for _, line := range listed {
		if !slices.Contains(lines, line) {
			t.Errorf("gone or changed: %s", line)
		}
	}
	for _, line := range lines {
		if !slices.Contains(listed, line) {
			t.Errorf("not listed: %s", line)
		}
	}
}

// describe gives one line for each thing that a declaration exports.
func describe(declaration ast.Decl) (lines []string) {
	if f, ok := declaration.(*ast.FuncDecl); ok {
		name := f.Name.Name
		if f.Recv != nil {
			receiver := types.ExprString(f.Recv.List[0].Type)
			if !ast.IsExported(strings.TrimPrefix(receiver, "*")) {
				return nil
			}
			name = "(" + receiver + ")." + name
		}
		return []string{"func " + name + typeParameters(f.Type.TypeParams) + strings.TrimPrefix(types.ExprString(f.Type), "func")}
	}
	group := declaration.(*ast.GenDecl)
	for position, spec := range group.Specs {
		switch spec := spec.(type) {
		case *ast.ValueSpec:
			value := fmt.Sprint("iota ", position)
			if spec.Values != nil {
				value = types.ExprString(spec.Values[0])
			}
			for _, name := range spec.Names {
				lines = append(lines, fmt.Sprintf("%s %s = %s", group.Tok, name.Name, value))
			}
		case *ast.TypeSpec:
			head := "type " + spec.Name.Name + typeParameters(spec.TypeParams)
			fields, ok := spec.Type.(*ast.StructType)
			if !ok {
				lines = append(lines, head+" "+types.ExprString(spec.Type))
				continue
			}
			lines = append(lines, head+" struct")
			for _, field := range fields.Fields.List {
				if field.Names == nil {
					lines = append(lines, fmt.Sprintf("%s struct, embeds %s", head, types.ExprString(field.Type)))
				}
				for _, name := range field.Names {
					lines = append(lines, fmt.Sprintf("%s struct, %s %s", head, name.Name, types.ExprString(field.Type)))
				}
			}
		}
	}
	return lines
}

func typeParameters(list *ast.FieldList) string {
	if list == nil {
		return ""
	}
	inside := types.ExprString(&ast.FuncType{Params: list})
	return "[" + inside[len("func("):len(inside)-1] + "]"
}
