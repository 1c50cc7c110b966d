package api

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/eckart-go/eckart/internal/testkit"
)

func readFile(t *testing.T, name string) string {
	text, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestTheManualListsTheCodesOfRemarks(t *testing.T) {
	made, listed := map[string]bool{"unclassified": true}, map[string]bool{}
	sources(t, func(_, name string) {
		for _, found := range regexp.MustCompile(`(?:(?:Warning|Decision)\.Remark\(|Code += )\s*"([^"]*)"`).FindAllStringSubmatch(readFile(t, name), -1) {
			made[found[1]] = true
		}
	})
	manual := readFile(t, filepath.Join(testkit.Root(t), "docs", "remarks.md"))
	for _, found := range regexp.MustCompile("(?m)^\\| `([a-z-]+)` \\|").FindAllStringSubmatch(manual, -1) {
		if listed[found[1]] = true; !made[found[1]] {
			t.Errorf("nothing makes the remark %s", found[1])
		}
	}
	for code := range made {
		if !listed[code] {
			t.Errorf("docs/remarks.md lacks %s", code)
		}
	}
}

// The library names an option as Options.Scale, which the command turns into --scale.
func TestOnlyTheCommandNamesFlags(t *testing.T) {
	flag := regexp.MustCompile(`\s--[a-z]|^.--[a-z-]+[ :]`)
	sources(t, func(pkg, name string) {
		if within(pkg, "cmd", "bench", "internal/cli", "internal/report/summary", "internal/kernel/gen") {
			return
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		ast.Inspect(file, func(node ast.Node) bool {
			if text, ok := node.(*ast.BasicLit); ok && flag.MatchString(text.Value) {
				t.Errorf("%s names a flag: %s", strings.TrimPrefix(name, testkit.Root(t)), text.Value)
			}
			return true
		})
	})
}
