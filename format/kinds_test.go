package format

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/eckart-go/eckart/internal/fitted/container"
	"github.com/eckart-go/eckart/internal/fitted/npyheader"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
)

const (
	banner    = "%%MatrixMarket matrix coordinate real general\n"
	symmetric = "%%MatrixMarket matrix coordinate real symmetric\n"
	one, two  = "\x00\x00\x80\x3f", "\x00\x00\x00\x40" // as float32
	length2   = "\x02\x00\x00\x00"
)

// samples all hold the rows (1, 2) and (0, 1).
var samples = map[string]string{
	"a.mtx":    banner + "2 2 3\n1 1 1\n2 2 1\n1 2 2\n",
	"b.mtx":    "\uFEFF%%matrixmarket MATRIX array real general\r% é\r2 2\r1\r0\r2\r1",
	"r.txt":    banner + "2 2 3\r\n1e+00\t1\t1\r\n\r\n2 2 1\r\n1 2 2",
	"a.libsvm": "+1 qid:3 2:2 1:1 # remark\n\n-1 qid:3 2:1",
	"zero.txt": "# from 0\n1,2 0:1 1:2\r\n3 1:1\r\n",
	"a.fvecs":  length2 + one + two + length2 + "\x00\x00\x00\x00" + one,
	"a.bvecs":  length2 + "\x01\x02" + length2 + "\x00\x01",
	"a-idx3":   "\x00\x00\x0b\x03\x00\x00\x00\x02\x00\x00\x00\x01\x00\x00\x00\x02\x00\x01\x00\x02\x00\x00\x00\x01",
	"a.npy":    npyheader.Magic + "\x01\x00\x38\x00{'shape': (2L, 2L), 'fortran_order': True, 'descr':'u1'}\x01\x00\x02\x01",
}

func TestSamples(t *testing.T) {
	for name, content := range samples {
		got, _ := read(t, Options{}, put(t, name, content))
		sameRows(t, name, got.rows, [][]float64{{1, 2}, {0, 1}})
		got, _ = read(t, Options{Transpose: true}, put(t, name, content))
		sameRows(t, name, got.rows, [][]float64{{1, 0}, {2, 1}})
	}
	got, _ := read(t, Options{Format: "f32", Width: 1, Stdin: strings.NewReader(one + two)}, "-")
	sameRows(t, "raw", got.rows, [][]float64{{1}, {2}})
	got, _ = read(t, Options{}, put(t, "a", "PAR1,PAR2\n1.5,2\n"))
	sameRows(t, "a table that begins as Parquet does", got.rows, [][]float64{{1.5, 2}})
}

func TestRefusals(t *testing.T) {
	for _, c := range [][3]string{
		{"a.mtx", banner + "2 2 1\n\n3 1 1\n", "a.mtx, line 4: the row index 3 is outside 1 to 2"},
		{"a.mtx", banner + "2 2 1\n1 0 1\n", "the column index 0 is outside"},
		{"a.mtx", banner + "2 2 1\n1 1 1,5\n", `"1,5" is not a number`},
		{"a.mtx", banner + "2 2 1\n1 1 1 2\n", "one field more"},
		{"a.mtx", banner + "2 2 2\n1 1 1\n", "announces 2 entries, but 1 follow"},
		{"a.mtx", banner + "2 2 1\n1 1 1\n2 2 2\n", "but more follow"},
		{"a.mtx", banner + "2 2 999999999999\n", "more than its"},
		{"a.mtx", banner + "99999999999 2 0\n", "the limit for each side"},
		{"a.mtx", symmetric + "2 3 0\n", "cannot be symmetric"},
		{"a.mtx", banner, "ends before"},
		{"a.svm", "1 1:1\n1 2:1 1:3 2:4\n", "line 2: the index 2 comes twice"},
		{"a.svm", "1 1:1 2\n", `"2" is not a pair`},
		{"a.svm", "1 99999999999:1\n", "past the limit"},
		{"a.svm", "1\n", "holds no numbers"},
		{"a.fvecs", length2 + one + two + "\x01\x00\x00\x00" + one + two, "vector 2 has 1 values"},
		{"a.fvecs", length2 + one, "not a whole number of rows"},
		{"a.fvecs", one + two, "does not begin with the length"},
		{"a.f32", one, "give Options.Width"},
		{"a.idx", "\x00\x00\x08\x02\x7f\xff\xff\xff\x00\x00\x10\x00", "cut short"},
		{"a.npy", string(npyheader.Encode("<f8", 1<<30, 1<<20)), "cut short"},
		{"a.npy", string(npyheader.Encode("<f8", 2, 1<<30)), "the limit is"},
		{"a.npy", string(npyheader.Encode("<f8", 0, 3)), "holds no numbers"},
	} {
		refused(t, c[2], Options{}, put(t, c[0], c[1]))
	}
	refused(t, "cut short", piped(banner+"9 9 999999999999\n"), "-")
}

func TestRepeatedCells(t *testing.T) {
	const twice, both = "2 2 3\n2 1 1\n2 2 4\n2 1 5\n", "2 2 3\n2 1 3\n2 2 4\n1 2 3\n"
	for rule, want := range map[string]float64{"": 6, "last": 5, "sum": 6, "mean": 3} {
		got, _ := read(t, Options{Repeats: rule}, put(t, "a.mtx", banner+twice))
		sameRows(t, rule, got.rows, [][]float64{{0, 0}, {want, 4}})
		got, _ = read(t, Options{Repeats: rule}, put(t, "a.mtx", symmetric+twice))
		sameRows(t, rule, got.rows, [][]float64{{0, want}, {want, 4}})
	}
	refused(t, "more than one value", Options{Repeats: "error"}, put(t, "a.mtx", banner+twice))
	refused(t, "both sides of the diagonal", piped(symmetric+both), "-")
	got, _ := read(t, Options{Repeats: "mean"}, put(t, "a.mtx", symmetric+both))
	sameRows(t, "both triangles", got.rows, [][]float64{{0, 3}, {3, 4}})
}

func TestForeignFiles(t *testing.T) {
	for _, c := range [][3]string{
		{"a.sav", "$FL2@(#) IBM SPSS STATISTICS", "SPSS"},
		{"a.orc", "ORC\x13\x00\x00\x0a\x07", "Spark"},
		{"part-0.csv.snappy", "\x00\x00\x00\x04\x00\x00\x00\x06\x04\x0c1,2\n", "Hadoop"},
		{"a.dta", "<stata_dta><header>", "Stata"},
		{"a.dta", "\x72\x02\x01\x00\x02\x00", "Stata"},
		{"a.sas7bdat", strings.Repeat("\x00", 12) + "\xc2\xea\x81\x60\xb3", "SAS"},
		{"a.ods", zipMagic + strings.Repeat("\x00", 22) + "\x08\x00\x00\x00mimetype", "OpenDocument"},
		{"a.tar", "a.csv" + strings.Repeat("\x00", 252) + "ustar\x0000", "tar -xf"},
		{"a.vec", "1 2\nking " + one + two, "binary=False"},
		{"a.txt", "##fileformat=VCFv4.2\n#CHROM\tPOS\n1\t5\n", "VCF"},
		{"a.bed", "\x6c\x1b\x01\xe8", "PLINK"},
		{"a.bim", "1\trs1\t0\t828418\tA\tC\n", "PLINK"},
	} {
		refused(t, c[2], Options{}, put(t, c[0], c[1]))
	}
	for _, text := range []string{"1.5 2 3\n4 5 7\n", "FID IID PAT MAT SEX PHENOTYPE a_A b_C c_G\n7 1 0 0 1 -9 1.5 2 3\n8 2 0 0 2 1 4 5 7\n"} {
		got, _ := read(t, Options{Width: 3}, put(t, "a.raw", text))
		sameRows(t, "text named .raw", got.rows, [][]float64{{1.5, 2, 3}, {4, 5, 7}})
	}
}

func TestBytesAfterAnArray(t *testing.T) {
	array := get(t, save(t, "a.npy", tableOf(matrix.NewDense(1, 2, []float64{1, 2}))))
	for _, tail := range []string{array, array[len(array)-16:]} {
		refused(t, "more follows", Options{}, put(t, "a.npy", array+tail))
		refused(t, "more follows", piped(array+tail), "-")
	}
	got, _ := read(t, piped(array+"\n"), "-")
	sameRows(t, "padded", got.rows, [][]float64{{1, 2}})
}

func TestModelIsNotData(t *testing.T) {
	var model strings.Builder
	must(t, container.Write(&model, struct{ container.Header }{container.Header{Kind: "pca", Version: 1}}, container.NewArray("mean", []float64{1})))
	_, err := Open(t.Context(), piped(model.String()), "-")
	if refusal, ok := errors.AsType[*ModelError](err); !ok || refusal.Kind != "pca" {
		t.Fatal(err)
	}
}

func TestLIBSVMWidths(t *testing.T) {
	short, long := put(t, "a.svm", "1 1:5\n"), put(t, "b.svm", "\n2 3:7\n")
	got, r := read(t, Options{}, short, long)
	same(t, "joined", got, contents{rows: [][]float64{{5, 0, 0}, {0, 0, 7}}, labels: [][]string{{"1"}, {"2"}}})
	if place := r.Locate(1, 2); place != long+", line 2, index 3" {
		t.Error(place)
	}
	got, _ = read(t, Options{Expect: matrix.Contract{Cols: 3}, Format: "libsvm0"}, short)
	sameRows(t, "for a model", got.rows, [][]float64{{0, 5, 0}})
	got, _ = read(t, Options{}, long, put(t, "c.csv", "0.5,0,1\n"))
	sameRows(t, "with dense rows", got.rows, [][]float64{{0, 0, 7}, {0.5, 0, 1}})
	refused(t, "past Options.Width 2", Options{Width: 2}, long)
}

func TestFaultFarDown(t *testing.T) {
	const lines = 100_000 // several chunks
	refused(t, fmt.Sprint("line ", lines+3), piped(banner+fmt.Sprintln(9, 9, lines+1)+strings.Repeat("1 2 3.25\r\n", lines)+"1 x 3\n"), "-")
	refused(t, fmt.Sprint("line ", lines+1), piped(strings.Repeat("1 2:3.25\r\n", lines)+"1 x:3\n"), "-")
}

func TestTenXVersion2(t *testing.T) {
	dir := filepath.Dir(put(t, "GSM1_matrix.mtx", banner+"3 2 2\n3 1 5\n1 2 7\n"))
	put(t, filepath.Join(dir, "GSM1_genes.tsv"), "E1\tA\r\nE2\tB\r\nE3\tA\r\n")
	refused(t, "needs GSM1_barcodes.tsv", Options{}, dir)
	put(t, filepath.Join(dir, "GSM1_barcodes.tsv"), "AC-1\n")
	refused(t, "it has 1 lines, but the matrix has 2 columns", Options{}, dir)
	put(t, filepath.Join(dir, "GSM1_barcodes.tsv"), "AC-1\nGT-1\n")
	got, r := read(t, Options{Exclude: []string{"B"}}, dir)
	same(t, "cells", got, contents{rows: [][]float64{{0, 5}, {7, 0}}, labels: [][]string{{"AC-1"}, {"GT-1"}}})
	if names := r.Schema().Names; !slices.Equal(names, []string{"A", "A-1"}) {
		t.Error(names)
	}
}

func TestFashionMNIST(t *testing.T) {
	r := open(t, Options{}, testkit.FashionMNIST(t, "t10k-labels-idx1-ubyte.gz"))
	labels, err := pass(t, r)
	must(t, err)
	var counts [10]int
	for _, row := range labels.rows {
		counts[int(row[0])]++
	}
	images := open(t, Options{}, testkit.FashionMNIST(t, "t10k-images-idx3-ubyte.gz")).Schema()
	if slices.Min(counts[:]) != 1000 || images.Rows != 10000 || images.Cols != 784 || images.Element != matrix.Uint8 {
		t.Error(counts, images)
	}
}

func TestSpoolLeavesNoFile(t *testing.T) {
	content := get(t, save(t, "a.npy", tableOf(matrix.NewDense[float64](1000, 200, nil))))
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	_, r := read(t, piped(content), "-")
	must(t, r.Close())
	if entries, _ := os.ReadDir(temporary); len(entries) > 0 {
		t.Errorf("the spool left %v", entries)
	}
	if t.Setenv("TMPDIR", filepath.Join(temporary, "absent")); strings.HasSuffix(os.TempDir(), "absent") {
		refused(t, "set TMPDIR", piped(content), "-")
	}
}

// Any bytes, in any format, give valid blocks or an error.
func FuzzReaders(f *testing.F) {
	formats := []string{"npy", "npz", "mtx", "libsvm", "fvecs", "bvecs", "ivecs", "f32", "idx", "parquet", "arrow", "arrows"}
	for name, content := range samples {
		if k, err := recognize(source.Bytes(name, []byte(content)), name, ""); err == nil {
			f.Add(uint8(slices.Index(formats, k.name)), []byte(content))
		}
	}
	sparse := &matrix.CSR[float64]{Rows: 2, Cols: 3, Offsets: []int{0, 1, 2}, Indices: []int32{2, 0}, Values: []float64{1, 2}}
	for _, format := range []string{"npy", "npz", "parquet", "arrow", "arrows"} {
		f.Add(uint8(slices.Index(formats, format)), []byte(get(f, save(f, "a."+format, labelled(sparse)))))
	}
	f.Fuzz(func(t *testing.T, format uint8, data []byte) {
		k := byFormat(formats[int(format)%len(formats)])
		ctx := run.Begin(t.Context(), 16<<20)
		defer run.End(ctx)
		r, err := k.open(ctx, source.Bytes("f", data), Options{Width: int(format) / 32, Threads: 1})
		if err != nil {
			return
		}
		defer r.Close()
		_ = each(t.Context(), r, func(b matrix.Block) error {
			must(t, b.Values.Validate())
			return nil
		})
	})
}
