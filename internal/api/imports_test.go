package api

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/eckart-go/eckart/internal/testkit"
)

// layers lists the folders from the top down, as docs/architecture.md does. A
// package belongs to the longest entry that begins its path, and imports only
// from its own layer and those below.
var layers = [][]string{
	{"cmd", "bench", "examples", "python", "internal/testkit"},
	{"internal/cli", "internal/bridge"},
	{"report"},
	{"internal/report", "internal/spark"},
	{"model"},
	{"pca", "kpca", "mds", "svd", "eigen", "cur", "concept", "autoencoder", "categorical", "nmf", "picture", "format"},
	{"internal/formats"},
	{"internal/fitted"},
	{"internal/analysis"},
	{"internal/solve"},
	{"internal/dataset"},
	{"internal/columns"},
	{"internal/run"},
	{"internal/blas"},
	{"internal/kernel", "internal/par"},
	{"format/options"},
	{"matrix"},
}

func within(pkg string, folders ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(pkg+"/", folder+"/") })
}

func layerOf(t *testing.T, pkg string) int {
	for ; pkg != "."; pkg = path.Dir(pkg) {
		if layer := slices.IndexFunc(layers, func(folders []string) bool { return slices.Contains(folders, pkg) }); layer >= 0 {
			return layer
		}
	}
	t.Fatal("a package has no layer; add it to the list")
	return 0
}

// sources calls visit with each Go file that is no test, and its package's folder.
func sources(t *testing.T, visit func(pkg, file string)) {
	root := testkit.Root(t)
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go") {
			visit(path.Dir(name), filepath.Join(root, name))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

// imports returns what each package imports of the module, on any platform.
func imports(t *testing.T) map[string][]string {
	all := map[string][]string{}
	sources(t, func(pkg, name string) {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ImportsOnly)
		if err != nil {
			t.Fatal(err)
		}
		for _, spec := range file.Imports {
			if other, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), "github.com/eckart-go/eckart/"); ours {
				all[pkg] = append(all[pkg], other)
			}
		}
	})
	return all
}

func TestImportsPointDown(t *testing.T) {
	all := imports(t)
	if len(all["internal/cli"]) == 0 {
		t.Fatal("found no imports")
	}
	for pkg, others := range all {
		for _, other := range others {
			if layerOf(t, other) < layerOf(t, pkg) {
				t.Errorf("%s imports %s, which is above it", pkg, other)
			}
			if pkg == "internal/cli" && within(other, "internal") && !within(other, "internal/report", "internal/spark", "internal/run") {
				t.Errorf("the command imports %s, which a Go program cannot", other)
			}
		}
	}
}

func TestMethodsLinkNoFormatFigureOrCommand(t *testing.T) {
	all := imports(t)
	for _, method := range []string{"pca", "kpca", "mds", "svd", "eigen", "cur", "concept", "nmf", "autoencoder", "categorical", "picture"} {
		for linked, i := []string{method}, 0; i < len(linked); i++ {
			for _, other := range all[linked[i]] {
				if other == "format" || within(other, "internal/formats", "internal/report", "internal/cli", "internal/spark", "report", "model") {
					t.Errorf("%s links %s, by way of %s", method, other, linked[i])
				}
				if !slices.Contains(linked, other) {
					linked = append(linked, other)
				}
			}
		}
	}
}
