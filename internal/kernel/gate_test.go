//go:build !purego && (amd64 || arm64)

package kernel

import (
	"fmt"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/cpu"
)

// flags gives the flag for each extension, as the generators name it. Every
// CPU of the architecture has those that are nil.
var flags = map[string]*bool{
	"CMOV": nil, "CPUID": nil, "MMX+": nil, "SSE": nil, "SSE2": nil,
	"AVX": &cpu.X86.HasAVX, "AVX2": &cpu.X86.HasAVX2, "FMA3": &cpu.X86.HasFMA, "BMI": &cpu.X86.HasBMI1, "BMI2": &cpu.X86.HasBMI2,
	"AVX512F": &cpu.X86.HasAVX512F, "AVX512DQ": &cpu.X86.HasAVX512DQ, "AVX512BW": &cpu.X86.HasAVX512BW,
	"AVX512VL": &cpu.X86.HasAVX512VL, "AVX512VNNI": &cpu.X86.HasAVX512VNNI,
	"ASIMDDP": &cpu.ARM64.HasASIMDDP,
}

// source is this package as built for this architecture.
type source struct {
	requires map[string][]string // the extensions of each function in assembly
	mentions map[string][]string // the identifiers in each function in Go
}

func readSource(t *testing.T) source {
	pkg, err := build.ImportDir(".", 0)
	if err != nil {
		t.Fatal(err)
	}
	s := source{map[string][]string{}, map[string][]string{}}
	for _, path := range pkg.SFiles {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		var extensions []string
		for line := range strings.Lines(string(text)) {
			if list, ok := strings.CutPrefix(line, "// Requires: "); ok {
				extensions = strings.Split(strings.TrimSpace(list), ", ")
			} else if rest, ok := strings.CutPrefix(line, "TEXT ·"); ok {
				name, _, _ := strings.Cut(rest, "(")
				s.requires[name], extensions = extensions, nil
			}
		}
	}
	for _, path := range pkg.GoFiles {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		for _, declaration := range file.Decls {
			if f, ok := declaration.(*ast.FuncDecl); ok && f.Body != nil {
				for node := range ast.Preorder(f.Body) {
					if id, ok := node.(*ast.Ident); ok {
						s.mentions[f.Name.Name] = append(s.mentions[f.Name.Name], id.Name)
					}
				}
			}
		}
	}
	return s
}

// reached returns every name that p's own entries lead to, through any wrappers.
func (s source) reached(p *processor) []string {
	fill := runtime.FuncForPC(reflect.ValueOf(p.fill).Pointer()).Name()
	names := []string{filepath.Ext(fill)[1:]}
	for i := 0; i < len(names); i++ {
		for _, name := range s.mentions[names[i]] {
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// lacking gives the entries that a vector table may leave empty.
var lacking = []string{
	"Float32.centre",     // rows are centred in float64
	"Factor.symmetric.1", // no pass makes one update
	// Integer products are only for a CPU that does them faster than float32 ones.
	"Narrow.Shorts", "Narrow.Folded", "Narrow.quantize",
}

// No CPU with vectors may be left with a portable twin, or with nothing, where
// another has a kernel. An entry must be assembly, or one of its own wrappers.
func TestVectorTablesAreComplete(t *testing.T) {
	s := readSource(t)
	var check func(table, path string, v reflect.Value)
	check = func(table, path string, v reflect.Value) {
		switch v.Kind() {
		case reflect.Struct:
			for field, value := range v.Fields() {
				check(table, path+"."+field.Name, value)
			}
		case reflect.Array:
			for i := range v.Len() {
				check(table, fmt.Sprint(path, ".", i), v.Index(i))
			}
		case reflect.Func:
			if v.IsNil() {
				if !slices.Contains(lacking, path[1:]) {
					t.Errorf("%s has no %s", table, path[1:])
				}
				return
			}
			f := runtime.FuncForPC(v.Pointer())
			file, _ := f.FileLine(v.Pointer())
			if _, assembly := s.requires[filepath.Ext(f.Name())[1:]]; !assembly && !strings.HasSuffix(file, "_"+runtime.GOARCH+".go") {
				t.Errorf("%s takes %s from portable code: %s", table, path[1:], f.Name())
			}
		}
	}
	for _, p := range processors[1:] {
		check(p.name, "", reflect.ValueOf(*p.table()))
	}
}

// Each table must refuse a CPU that has every extension but one that it uses.
func TestGatesCoverTheAssembly(t *testing.T) {
	for _, has := range flags {
		if has != nil {
			defer func(was bool) { *has = was }(*has)
			*has = true
		}
	}
	s, used := readSource(t), map[string]bool{}
	for _, p := range processors {
		if !p.runs() {
			t.Fatalf("%s needs an extension that flags lacks", p.name)
		}
		for _, name := range s.reached(p) {
			used[name] = true
			for _, extension := range s.requires[name] {
				has, known := flags[extension]
				if !known {
					t.Errorf("%s uses %s, which flags lacks", name, extension)
				} else if has != nil {
					if *has = false; p.runs() {
						t.Errorf("%s runs without %s, which %s uses", p.name, extension, name)
					}
					*has = true
				}
			}
		}
	}
	noted := false
	for name, extensions := range s.requires {
		if noted = noted || len(extensions) > 0; !used[name] {
			t.Errorf("no table holds %s", name)
		}
	}
	if !noted {
		t.Error("the assembly notes no extensions")
	}
}
