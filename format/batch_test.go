package format

import (
	"archive/zip"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
)

func manyRows(rows int) string {
	var text strings.Builder
	text.WriteString("x,y,z,site\n")
	for i := range rows {
		fmt.Fprintf(&text, "%d.5,%d.25,%d,\"north\"\n", i%7, i%11, i%13)
	}
	return text.String()
}

func TestUnfinishedTextGetsNoAdviceThatFails(t *testing.T) {
	zeros := strings.Repeat("\x00", 5000)
	for _, rows := range []int{5, 40_000} {
		for tail, want := range map[string]string{
			"1.5,2": "cut short", `1.5,2,3,"nor`: "cut short",
			zeros: "zero bytes", "1.5,2" + zeros: "zero bytes", "1.5,2,3,nor" + zeros: "zero bytes",
		} {
			_, err := Read(t.Context(), Options{}, put(t, "a.csv", manyRows(rows)+tail))
			if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "Options.") {
				t.Errorf("%d rows and %.15q: got %v, want %q and no option", rows, tail, err, want)
			}
		}
	}
	refused(t, "zero bytes", Options{}, put(t, "a.csv", zeros))
	refused(t, "Options.SkipFooter", Options{}, put(t, "a.csv", manyRows(40_000)+"Source: the lab"))
}

func TestDamageIsNotBlamedOnTheData(t *testing.T) {
	rest := manyRows(60_000)[len("x,y,z,site\n"):]
	for _, before := range []int{0, 40_000} { // in the sample, and after it
		for extension, sum := range map[string]int{".gz": 8, ".zst": 4} {
			content := []byte(packed(t, extension, manyRows(before+5)+"1,?!,3,a\n"+rest))
			if _, err := Read(t.Context(), Options{}, put(t, "a.csv"+extension, string(content))); err == nil || errors.Is(err, errDamaged) {
				t.Errorf("a whole %s with a bad cell gave %v", extension, err)
			}
			content[len(content)-sum] ^= 1
			if _, err := Read(t.Context(), Options{}, put(t, "a.csv"+extension, string(content))); !errors.Is(err, errDamaged) {
				t.Errorf("a damaged %s gave %v", extension, err)
			}
		}
	}
	book := zipped(t, zip.Store, unzipped(t, get(t, save(t, "a.xlsx", labelled(testkit.Normal[float64](1, 500, 3)))))...)
	refused(t, "is damaged", Options{}, put(t, "a.xlsx", strings.Replace(book, "</v>", "</w>", 1)))
}

func TestRefusalAllowsForLaterFiles(t *testing.T) {
	dir := t.TempDir()
	for i := range 2 * few {
		put(t, filepath.Join(dir, fmt.Sprint(i, ".csv")), manyRows(1+i*i/4))
	}
	_, err := Open(t.Context(), Options{Memory: 2*few*bytesPerFile + 100}, dir)
	refusal, ok := errors.AsType[*matrix.MemoryError](err)
	if !ok {
		t.Fatalf("got %v, want a refusal", err)
	}
	read(t, Options{Memory: refusal.Need}, dir)
}
