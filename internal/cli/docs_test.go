package cli

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/spf13/cobra"

	"github.com/eckart-go/eckart/internal/testkit"
)

var (
	codeBlock    = regexp.MustCompile("(?ms)^```(\\w+)\n(.*?)^```")
	pythonImport = regexp.MustCompile(`(?m)^(?:import|from) (\w+)`)
	localLink    = regexp.MustCompile(`\]\(([^:)#]*)(?:#([^:)]*))?\)`)
	heading      = regexp.MustCompile(`(?m)^#+ (.*)`)
	punctuation  = regexp.MustCompile(`[^\pL\p{Nd} _-]`)
)

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// scratch returns an empty folder but for a copy of the examples.
func scratch(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.CopyFS(filepath.Join(dir, "examples"), os.DirFS(filepath.Join(testkit.Root(t), "examples"))); err != nil {
		t.Fatal(err)
	}
	return dir
}

func runIn(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil {
		testkit.Missing(t, program)
	}
	command := exec.CommandContext(t.Context(), program, args...)
	command.Dir = dir
	// The two are kept apart, as the programs of a pipeline would write them in any order.
	var remarks strings.Builder
	command.Stderr = &remarks
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%s\n%s%s%v", args[len(args)-1], &remarks, output, err)
	}
	return remarks.String() + string(output)
}

// prose returns a page without its blocks of code.
func prose(t *testing.T, page string) string {
	t.Helper()
	return codeBlock.ReplaceAllString(read(t, page), "")
}

// anchors lists the names that GitHub gives to the headings of a page.
func anchors(t *testing.T, page string) []string {
	t.Helper()
	var names []string
	for _, found := range heading.FindAllStringSubmatch(prose(t, page), -1) {
		names = append(names, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(found[1]), ""), " ", "-"))
	}
	return names
}

// checkLinks follows each link of a page to its file, and to the heading that it names.
func checkLinks(t *testing.T, page string) {
	t.Helper()
	for _, link := range localLink.FindAllStringSubmatch(prose(t, page), -1) {
		file, anchor := link[1], link[2]
		target := filepath.Join(filepath.Dir(page), cmp.Or(file, filepath.Base(page)))
		if _, err := os.Stat(target); err != nil {
			t.Error(err)
		} else if anchor != "" && !slices.Contains(anchors(t, target), anchor) {
			t.Errorf("the link to %s#%s names no heading", file, anchor)
		}
	}
}

// checkShown looks in what a command printed for the pieces of an output block, between its lines of dots.
func checkShown(t *testing.T, printed, block string) {
	t.Helper()
	rest := squeeze(printed)
	for piece := range strings.SplitSeq(block, "...\n") {
		var found bool
		if _, rest, found = strings.Cut(rest, squeeze(piece)); !found {
			t.Errorf("the page shows\n%s\nbut the command printed\n%s", piece, printed)
			return
		}
	}
}

// sparkScripts holds the scripts that have started Spark, which is too slow to
// do twice for the same one.
var sparkScripts sync.Map

// runShell keeps Spark on this machine, whatever cluster its configuration names.
func runShell(t *testing.T, dir, script string) string {
	t.Helper()
	if strings.Contains(script, "eckart spark") {
		if testing.Short() {
			t.Skip("starts Spark")
		}
		if _, err := exec.LookPath("spark-submit"); err != nil {
			testkit.Missing(t, "spark-submit")
		}
		if _, taken := sparkScripts.LoadOrStore(squeeze(script), true); taken {
			return ""
		}
		script = fmt.Sprintf("export SPARK_CONF_DIR=$PWD MASTER='local[1]' SPARK_LOCAL_IP=127.0.0.1 %q\n%s", testkit.BriefJVM, script)
	}
	return runIn(t, dir, "bash", "-e", "-o", "pipefail", "-c", script)
}

// TestDocs runs the sh and python blocks of each page in order, compares an
// output block with what the sh block before it printed, finds each go
// block in a runnable example, and follows the links. A console block builds or
// tests the checkout itself, and .ci/run runs it. The Python package's own tests
// run its page, and any other block that imports it.
func TestDocs(t *testing.T) {
	root := testkit.Root(t)
	pages, _ := filepath.Glob(filepath.Join(root, "docs", "*.md"))
	var examples strings.Builder
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && strings.HasPrefix(entry.Name(), "example") && strings.HasSuffix(path, "_test.go") {
			examples.WriteString(squeeze(read(t, path)))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, page := range append(pages, filepath.Join(root, "README.md"), filepath.Join(root, "CHANGELOG.md")) {
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			text, dir := read(t, page), scratch(t)
			checkLinks(t, page)
			var printed string
			for _, block := range codeBlock.FindAllStringSubmatch(text, -1) {
				if filepath.Base(page) == "python.md" || block[1] == "python" && slices.Contains(strings.Split(imports(block[2]), ", "), "eckart") {
					continue
				}
				switch code := block[2]; block[1] {
				case "sh":
					printed = runShell(t, dir, code)
				case "output":
					checkShown(t, printed, code)
				case "python":
					runIn(t, dir, testkit.Python(t, imports(code)), "-c", code)
				case "go":
					if !strings.Contains(examples.String(), squeeze(code)) {
						t.Errorf("no runnable example has this code:\n%s", code)
					}
				}
			}
		})
	}
}

// imports lists the modules that Python code needs.
func imports(code string) string {
	modules := "numpy"
	for _, found := range pythonImport.FindAllStringSubmatch(code, -1) {
		modules += ", " + found[1]
	}
	return modules
}

func squeeze(code string) string { return strings.Join(strings.Fields(code), " ") }

func TestEveryCommandHasAnExampleThatWorks(t *testing.T) {
	var visit func(command *cobra.Command)
	visit = func(command *cobra.Command) {
		if command.Hidden {
			return
		}
		t.Run(command.CommandPath(), func(t *testing.T) {
			t.Parallel()
			if command.Example == "" {
				t.Fatal("the help has no example")
			}
			runShell(t, scratch(t), command.Example)
		})
		for _, sub := range command.Commands() {
			visit(sub)
		}
	}
	visit((&app{}).rootCommand())
}
