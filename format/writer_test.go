package format

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/eckart-go/eckart/internal/run/atomicfile"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
)

func TestOutputIsTheSameAtAnyThreadCount(t *testing.T) {
	m := testkit.Normal[float64](1, 100_000, 3)
	table := labelled(m)
	for _, format := range []string{"parquet", "arrow", "npy"} {
		var outputs [2]bytes.Buffer
		for i, threads := range []int{1, 7} {
			w, err := Create("-", table.Stream().Schema(), WriteOptions{Format: format, Stdout: &outputs[i], Threads: threads})
			must(t, err)
			must(t, w.Write(table.Block))
			must(t, w.Commit())
		}
		if !bytes.Equal(outputs[0].Bytes(), outputs[1].Bytes()) {
			t.Errorf("%s depends on the threads", format)
		}
		got, err := pass(t, open(t, Options{Stdin: &outputs[0], OnePass: true}, "-"))
		must(t, err)
		sameRows(t, format, got.rows, rowsOf(m))
	}
}

func TestFailedOutputLeavesTheOlderFile(t *testing.T) {
	table := labelled(testkit.Normal[float64](1, 4, 3))
	for _, extension := range append([]string{".csv"}, binaryOutputs...) {
		path := put(t, "out"+extension, "older")
		w, err := Create(path, table.Stream().Schema(), WriteOptions{})
		must(t, err)
		must(t, w.Write(table.Slice(0, 3)))
		if err := w.Commit(); err == nil || !strings.Contains(err.Error(), "4 rows were announced") {
			t.Errorf("%s: %v", extension, err)
		}
		must(t, w.Close())
		if entries, _ := os.ReadDir(filepath.Dir(path)); len(entries) != 1 || get(t, path) != "older" {
			t.Errorf("%s: the folder has %v", extension, entries)
		}
	}
}

func TestFullDisk(t *testing.T) {
	if _, err := os.Stat("/dev/full"); err != nil {
		t.Skip(err)
	}
	table := labelled(testkit.Normal[float64](1, 4000, 3))
	for _, format := range []string{"", "npy", "npz", "mtx", "parquet", "arrow"} {
		w, err := Create("/dev/full", table.Stream().Schema(), WriteOptions{Format: format})
		must(t, err)
		if err = w.Write(table.Block); err == nil {
			err = w.Commit()
		}
		if err == nil || err.Error() != "cannot write /dev/full: no space left on device" {
			t.Errorf("%s: %v", format, err)
		}
		must(t, w.Close())
	}
}

func TestOutputsRefusedBeforehand(t *testing.T) {
	dir := t.TempDir()
	for name, want := range map[string]string{"a.doc": "use one of .csv", "a": "no extension", "a.csv.bz2": "use one of", "no/a.csv": "folder does not exist"} {
		if err := CanCreate(filepath.Join(dir, name)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", name, err, want)
		}
	}
	must(t, CanCreate(filepath.Join(dir, "a.CSV.gz")))
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		t.Errorf("checking left %v", entries)
	}
	if _, err := Create("-", matrix.Schema{Cols: 1}, WriteOptions{Format: "npy", Stdout: io.Discard, Terminal: true}); err == nil {
		t.Error("binary output went to a terminal")
	}
}

func TestCloseWithoutCommitIsAnError(t *testing.T) {
	table := labelled(testkit.Normal[float64](1, 4, 3))
	file := filepath.Join(t.TempDir(), "out.csv")
	for _, c := range []struct {
		name  string
		flush bool
		want  error
	}{{file, true, ErrNotCommitted}, {file, false, ErrNotCommitted}, {"-", false, ErrNotCommitted}, {"-", true, nil}} {
		w, err := Create(c.name, table.Schema(), WriteOptions{Stdout: io.Discard})
		must(t, err)
		if must(t, w.Write(table.Block)); c.flush {
			must(t, w.Flush())
		}
		if closed, late := w.Close(), w.Commit(); !errors.Is(closed, c.want) || !errors.Is(late, c.want) {
			t.Errorf("%+v: Close gives %v, and then Commit %v", c, closed, late)
		}
	}
}

func TestNoModelTakesTheExtensionOfData(t *testing.T) {
	for _, k := range kinds {
		for _, extension := range k.extensions {
			if atomicfile.CheckExtension("m"+extension, ".own") == nil {
				t.Errorf("atomicfile does not know %s", extension)
			}
		}
	}
}

func TestALabelNamedLikeAVariableIsRenamed(t *testing.T) {
	table := tableOf(matrix.NewDense(1, 1, []float64{2}))
	table.Names, table.LabelNames, table.Labels = []string{"PC1"}, []string{"PC1", "PC1_label"}, [][]string{{"a"}, {"b"}}
	if got := get(t, save(t, "scores.csv", table)); got != "PC1_label_label,PC1_label,PC1\na,b,2\n" || table.LabelNames[0] != "PC1" {
		t.Errorf("the file is %q, and the table's labels are %q", got, table.LabelNames)
	}
}
