package format

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/eckart-go/eckart/internal/testkit"
)

func descriptors() int {
	entries, _ := os.ReadDir("/dev/fd")
	return len(entries)
}

func TestManyFiles(t *testing.T) {
	const files = 40
	table := labelled(testkit.Normal[float64](1, 2, 3))
	contents := map[string]string{"a.jsonl": `{"x":1.5,"y":2}`, "a.svm": samples["a.libsvm"], "a.fvecs": samples["a.fvecs"]}
	for _, name := range []string{"a.csv", "a.csv.gz", "a.npy", "a.npz", "a.mtx", "a.mtx.gz", "a.parquet", "a.arrow", "a.xlsx"} {
		contents[name] = get(t, save(t, name, table))
	}
	for name, content := range contents {
		dir := t.TempDir()
		for i := range files {
			put(t, filepath.Join(dir, fmt.Sprint(i, name)), content)
		}
		one, _ := read(t, Options{}, put(t, name, content))
		// The runtime's own heap grows now and then, as for a new thread, but not in every try.
		each := math.MaxInt
		for try := 0; try < 5 && each > 2*bytesPerFile; try++ {
			bytes, opened := testkit.Live(), descriptors()
			r, err := Open(t.Context(), Options{Threads: 1}, dir)
			must(t, err)
			all, err := pass(t, r)
			must(t, err)
			sameRows(t, name, all.rows[(files-1)*len(one.rows):], one.rows)
			if each = int(testkit.Live()-bytes) / files; descriptors() > opened || len(r.Remarks()) > 3 {
				t.Errorf("%s: %d descriptors and the remarks %.300q", name, descriptors()-opened, r.Remarks())
			}
			must(t, r.Close())
		}
		if each > 2*bytesPerFile {
			t.Errorf("%s: %d bytes for each file", name, each)
		}
	}
}

func TestCrowdKeepsPlacesAndRemarks(t *testing.T) {
	dir := t.TempDir()
	for i := range 2 * few {
		put(t, filepath.Join(dir, fmt.Sprint(i, ".csv")), fmt.Sprintf("x,y,gap%d\n1.5,2,\n\n3,4,\n", min(i/10, 1)))
	}
	_, r := read(t, Options{}, dir)
	must(t, r.Close())
	if got, want := r.Locate(41, 1), filepath.Join(dir, "20.csv")+`, line 4, column "y"`; got != want {
		t.Errorf("got the place %s, want %s", got, want)
	}
	remarks := fmt.Sprint(r.Remarks())
	for _, want := range []string{"gap0", "(the same for 9 more files)", "gap1", "(the same for 21 more files)"} {
		if !strings.Contains(remarks, want) || len(r.Remarks()) > 4 {
			t.Errorf("the remarks %s lack %q, or are too many", remarks, want)
		}
	}
}
