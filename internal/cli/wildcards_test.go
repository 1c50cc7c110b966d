package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestExpandWildcards(t *testing.T) {
	dir := t.TempDir() + string(filepath.Separator)
	for _, name := range []string{"a.csv", "B.CSV", ".hidden.csv", "c.tsv", "run [1]/x[2].csv", "run [1]/x2.csv"} {
		if err := os.MkdirAll(filepath.Dir(dir+name), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(dir+name, nil, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	for pattern, want := range map[string]string{
		"*.csv": "B.CSV|a.csv", "?.tsv": "c.tsv", ".*": ".hidden.csv", "*.npy": "*.npy", "absent": "absent",
		"run [1]/x[2]*": "run [1]/x[2].csv", "R*/x?.csv": "run [1]/x2.csv",
	} {
		got := strings.Join(expandWildcards([]string{"-", dir + filepath.FromSlash(pattern)}), "|")
		if got = filepath.ToSlash(strings.ReplaceAll(got, dir, "")); got != "-|"+want {
			t.Errorf("%s gives %s, want %s", pattern, got, want)
		}
	}
}
