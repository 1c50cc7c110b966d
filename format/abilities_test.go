package format

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
)

// stated lists a reader's abilities.
func stated(r *Reader) string {
	can := r.Abilities()
	var names []string
	for i, has := range []bool{can.Rewind != nil, can.Index != nil, can.Load != nil, can.InMemory, can.Spools} {
		if has {
			names = append(names, []string{"rewind", "index", "load", "memory", "spools"}[i])
		}
	}
	return strings.Join(names, " ")
}

// everyFormat returns a file of each format, with two columns in two rows.
func everyFormat(t *testing.T) map[string]string {
	m := matrix.NewDense(2, 2, []float64{1.5, 2, 0, 1})
	paths := map[string]string{
		"jsonl": put(t, "a.jsonl", "[1.5,2]\n[0,1]\n"), "word2vec": put(t, "a.vec", "a 1.5 2\nb 0 1\n"),
		"libsvm": put(t, "a.svm", samples["a.libsvm"]), "libsvm0": put(t, "a", samples["zero.txt"]),
		"fvecs": put(t, "a", samples["a.fvecs"]), "ivecs": put(t, "a", samples["a.fvecs"]), "bvecs": put(t, "a", samples["a.bvecs"]),
		"arff":  put(t, "a.arff", "@relation r\n@attribute x real\n@attribute y real\n@data\n1.5,2\n0,1\n"),
		"geo":   put(t, "a.soft", "^DATASET = GDS1\n!dataset_table_begin\nID_REF\tGSM1\tGSM2\na\t1.5\t2\nb\t0\t1\n!dataset_table_end\n"),
		"plink": put(t, "a.raw", "FID IID PAT MAT SEX PHENOTYPE a_A b_C\n1 1 0 0 1 -9 1 2\n1 2 0 0 2 -9 0 1\n"),
		"vcf":   put(t, "a.vcf", "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\tx\ty\n1\t5\ta\tA\tC\t.\t.\t.\tGT\t0/1\t0/0\n1\t6\tb\tA\tC\t.\t.\t.\tGT\t1/1\t0/1\n"),
		"f32":   put(t, "a", one+two+two+one), "idx": put(t, "a", samples["a-idx3"]), "hdf5": h5("one.h5"),
		typedFormat: put(t, "a", "3/2 2; 0 1"),
	}
	for _, k := range kinds {
		if k.create != nil {
			paths[k.name] = save(t, "a."+k.name, matrix.Table{Block: matrix.Block{Values: m}, Names: []string{"x", "y"}})
		}
	}
	if len(paths) != len(kinds) {
		t.Fatalf("there are files of %d formats, not %d", len(paths), len(kinds))
	}
	return paths
}

func TestAbilities(t *testing.T) {
	const direct = "rewind index load"
	for format, path := range everyFormat(t) {
		file, pipe, onePass := "rewind", "rewind spools", ""
		switch format {
		case typedFormat:
			file, pipe, onePass = direct+" memory", direct+" memory", direct+" memory"
		case "vcf":
			file, pipe, onePass = "rewind index", "rewind index", "rewind index"
		case "npz", "hdf5", "mtx", "libsvm", "libsvm0":
			file, pipe, onePass = direct, direct, direct
		case "npy", "fvecs", "bvecs", "ivecs", "f32", "idx":
			file = direct
		}
		from := func(name string, once bool) *Reader {
			return open(t, Options{Format: format, Width: 2, Stdin: strings.NewReader(get(t, path)), OnePass: once}, name)
		}
		for _, c := range []struct {
			r    *Reader
			want string
		}{{from(path, false), file}, {from(path, true), file}, {from("-", false), pipe}, {from("-", true), onePass}} {
			if got := stated(c.r); got != c.want {
				t.Errorf("%s: got %q, want %q", format, got, c.want)
			}
			checkAbilities(t, format, c.r)
		}
	}
}

// checkAbilities uses all that a reader states after a pass.
func checkAbilities(t *testing.T, what string, r *Reader) {
	t.Helper()
	spools := r.Abilities().Spools
	first, err := pass(t, r)
	must(t, err)
	can := r.Abilities()
	if spools && can.Index == nil {
		t.Errorf("%s: spooling gave no index", what)
	}
	if can.Index != nil {
		b, err := can.Index.ReadRows(0, can.Index.Len(), new([]byte))
		must(t, err)
		sameRows(t, what+" by index", rowsOf(b.Values), first.rows)
	}
	if can.Load != nil {
		b, err := can.Load(t.Context(), 1<<20)
		must(t, err)
		sameRows(t, what+" loaded", rowsOf(b.Values), first.rows)
	}
	if can.Rewind != nil {
		must(t, can.Rewind())
		again, err := pass(t, r)
		must(t, err)
		same(t, what+" rewound", again, first)
	}
	schema, place, remarks := r.Schema(), r.Locate(1, 1), r.Remarks()
	must(t, r.Close())
	if !reflect.DeepEqual(r.Schema(), schema) || r.Locate(1, 1) != place || !slices.Equal(r.Remarks(), remarks) || stated(r) != "" || r.Rewind() == nil {
		t.Errorf("%s: once closed it has %+v, %q, %q and %q", what, r.Schema(), r.Locate(1, 1), r.Remarks(), stated(r))
	}
}

func TestAbilitiesOfReshapedFiles(t *testing.T) {
	paths := everyFormat(t)
	for _, c := range []struct {
		opts  Options
		names []string
		want  string
	}{
		{Options{Columns: []string{"1-2"}}, []string{paths["mtx"]}, "rewind index load"},
		{Options{Transpose: true}, []string{paths["mtx"]}, "rewind index load"},
		{Options{Transpose: true, OnePass: true}, []string{"-"}, "rewind load"},
		{Options{}, []string{paths["npy"], paths["mtx"]}, "rewind index"},
		{Options{}, []string{paths["npy"], paths["csv"]}, "rewind"},
		{Options{}, []string{paths["npy"], "-"}, "rewind spools"},
		{Options{OnePass: true}, []string{paths["npy"], "-"}, ""},
	} {
		c.opts.Stdin = strings.NewReader(get(t, paths["csv"]))
		r := open(t, c.opts, c.names...)
		if got := stated(r); got != c.want {
			t.Errorf("%v: got %q, want %q", c.names, got, c.want)
		}
		checkAbilities(t, fmt.Sprint(c.names), r)
	}
}

func TestRewindAtTheStartOpensNothing(t *testing.T) {
	path := put(t, "a.csv", "x,y\n1.5,2\n")
	r := open(t, Options{}, path)
	first := r.files[0].reader
	must(t, r.Abilities().Rewind())
	got, err := pass(t, r)
	if r.files[0].reader != first {
		t.Error("the file was opened again")
	}
	must(t, err)
	sameRows(t, "rewound", got.rows, [][]float64{{1.5, 2}})
}

func TestLoadText(t *testing.T) {
	m := testkit.Normal[float64](1, 30_000, 3) // several blocks
	path := save(t, "a.csv", tableOf(m))
	for _, name := range []string{path, "-"} {
		r := open(t, piped(get(t, path)), name)
		_, err := r.Next(t.Context())
		must(t, err)
		_, err = r.Load(t.Context(), 1000)
		if _, ok := errors.AsType[*matrix.MemoryError](err); !ok {
			t.Errorf("%s: got %v with too little memory", name, err)
		}
		for range 2 {
			b, err := r.Load(t.Context(), 0)
			must(t, err)
			sameRows(t, name, rowsOf(b.Values), rowsOf(m))
		}
	}
	r := open(t, Options{Stdin: strings.NewReader(get(t, path)), OnePass: true}, "-")
	_, err := r.Next(t.Context())
	must(t, err)
	if _, err := r.Load(t.Context(), 0); !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("the rest of a pipe was loaded with %v", err)
	}
}
