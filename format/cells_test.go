package format

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
)

// testdata/hdf5.py wrote these files. Each holds cellCounts.
func h5(name string) string { return filepath.Join("testdata", "hdf5", name) }

var cellCounts = [][]float64{{1, 0, 2}, {0, 0, 0}, {3, 4, 0}, {0, 5, 6}, {0, 0, 7}}

func remarked(t *testing.T, r *Reader, code, text string) {
	t.Helper()
	if !slices.ContainsFunc(r.Remarks(), func(r matrix.Remark) bool { return r.Code == code && strings.Contains(r.Text, text) }) {
		t.Errorf("no remark %s has %q among %q", code, text, r.Remarks())
	}
}

func sameNames(t *testing.T, got []string, want string) {
	t.Helper()
	if strings.Join(got, " ") != want {
		t.Errorf("got the names %q, want %s", got, want)
	}
}

func TestGenesOfCELLxGENEHaveTheirSymbols(t *testing.T) {
	_, r := read(t, Options{}, h5("cellxgene.h5ad"))
	if sameNames(t, r.Schema().Names, "MT-A B B-1"); r.Schema().Genes.IDs["B-1"] != "ENSG03" {
		t.Errorf("the IDs are %v", r.Schema().Genes.IDs)
	}
	_, r = read(t, Options{Columns: []string{"ENSG03,MT-A"}}, h5("cellxgene.h5ad"))
	sameNames(t, r.Schema().Names, "MT-A B-1")
}

func TestAnnData(t *testing.T) {
	want := contents{rows: cellCounts, labels: [][]string{
		{"AA-1", "B", "10", "1", "0.1", "true", "-1"}, {"AC-1", "", "20", "2", "", "false", ""}, {"AG-1", "T é", "10", "3", "2", "true", "3"},
		{"AT-1", "B", "10", "4", "3", "true", "4"}, {"CA-1", "B", "20", "9223372036854775809", "4", "true", "5"},
	}}
	for _, layer := range []string{"", "X", "columns", "unsorted", "tiles"} {
		got, r := read(t, Options{Layer: layer}, h5("cells.h5ad"))
		same(t, layer, got, want)
		s := r.Schema()
		sameNames(t, s.Names, "A B A-1")
		sameNames(t, s.LabelNames, "barcode type dose reads mito alive age")
		if !s.Counts || s.Sparse == (layer == "tiles") || (s.Element == matrix.Float32) != (len(layer) < 2) || r.Abilities().Labels == nil {
			t.Errorf("%s: %+v", layer, s)
		}
	}
	got, r := read(t, Options{Layer: "raw", Exclude: []string{"D", "type:age"}}, h5("cells.h5ad"))
	sameRows(t, "raw", got.rows, cellCounts)
	sameNames(t, slices.Concat(r.Schema().Names, r.Schema().LabelNames), "A B C barcode")

	_, r = read(t, Options{Array: "raw/X"}, h5("cells.h5ad"))
	sameNames(t, r.Schema().Names, "A B C D")
	got, _ = read(t, Options{Array: "obsm/X_pca"}, h5("cells.h5ad"))
	same(t, "an embedding", got, contents{rows: [][]float64{{1, 0}, {0, 0}, {3, 4}, {0, 5}, {0, 0}}, labels: want.labels})
	got, _ = read(t, piped(packed(t, ".gz", get(t, h5("cells.h5ad")))), "-")
	same(t, "from a pipe", got, want)
	_, r = read(t, Options{Layer: "counts"}, h5("no_x.h5ad"))
	sameNames(t, r.Schema().Names, "A B")

	refused(t, "use Options.Layer counts", Options{}, h5("no_x.h5ad"))
	refused(t, `only "X", "columns", "tiles", "unsorted", "raw"`, Options{Layer: "spliced"}, h5("cells.h5ad"))
	refused(t, "leave out Options.Genome", Options{Genome: "mm10"}, h5("cells.h5ad"))
	refused(t, "Options.Layer does not apply", Options{Layer: "raw"}, h5("v3.h5"))
	refused(t, "Options.Layer does not apply", Options{Layer: "raw"}, put(t, "a.csv", "1,2\n"))
}

func TestCellRanger(t *testing.T) {
	barcodes := func(names string) (labels [][]string) {
		for name := range strings.FieldsSeq(names) {
			labels = append(labels, []string{name + "-1"})
		}
		return labels
	}
	dir := filepath.Dir(put(t, "matrix.mtx", banner+"3 5 8\n1 1 1\n3 1 2\n1 3 3\n2 3 4\n2 4 5\n3 4 6\n3 5 7\n1 2 0\n"))
	put(t, filepath.Join(dir, "barcodes.tsv"), "AA-1\nAC-1\nAG-1\nAT-1\nCA-1\n")
	put(t, filepath.Join(dir, "features.tsv"), "GRCh38_ENSG1\tA\tGene Expression\nmm10___ENSMUSG1\tB\tGene Expression\nC\tC\tAntibody Capture\n")
	for _, path := range []string{h5("v3.h5"), dir} {
		for _, c := range []struct {
			opts Options
			want contents
		}{
			{Options{}, contents{rows: [][]float64{{1, 0}, {3, 4}, {0, 5}}, labels: barcodes("AA AG AT")}},
			{Options{FeatureType: []string{"all"}}, contents{rows: slices.Delete(slices.Clone(cellCounts), 1, 2), labels: barcodes("AA AG AT CA")}},
			{Options{FeatureType: []string{"antibody capture"}}, contents{rows: [][]float64{{2}, {6}, {7}}, labels: barcodes("AA AT CA")}},
			{Options{Genome: "mm10"}, contents{rows: [][]float64{{4}, {5}}, labels: barcodes("AG AT")}},
			{Options{Expect: matrix.Contract{Cols: 1, Names: []string{"B"}}}, contents{rows: [][]float64{{4}, {5}}, labels: barcodes("AG AT")}},
			{Options{Columns: []string{"3"}}, contents{rows: [][]float64{{2}, {6}, {7}}, labels: barcodes("AA AT CA")}},
			{Options{Expect: matrix.Contract{Cols: 1, Names: []string{"C"}}}, contents{rows: [][]float64{{2}, {6}, {7}}, labels: barcodes("AA AT CA")}},
		} {
			got, r := read(t, c.opts, path)
			same(t, fmt.Sprintf("%s with %+v", path, c.opts), got, c.want)
			remarked(t, r, "empty-barcodes", fmt.Sprintf("left out %d of its 5", 5-len(got.rows)))
		}
		if _, r := read(t, Options{}, path); !strings.HasSuffix(r.Locate(1, 1), `row 3, column "B"`) {
			t.Error(r.Locate(1, 1))
		}
		refused(t, `only "Antibody Capture", "Gene Expression"`, Options{FeatureType: []string{"Peaks"}}, path)
		refused(t, `only "GRCh38", "mm10"`, Options{Genome: "hg19"}, path)
		refused(t, "none of the chosen columns", Options{Columns: []string{"C"}, FeatureType: []string{"Gene Expression"}}, path)
	}
}

func TestPickedGenesKeepTheOthersWithinReach(t *testing.T) {
	for _, names := range [][]string{{h5("cells.h5ad")}, {h5("cells.h5ad"), put(t, "b.h5ad", get(t, h5("cells.h5ad")))}} {
		got, r := read(t, Options{Columns: []string{"B:A-1"}}, names...)
		sameRows(t, "picked", got.rows, slices.Repeat([][]float64{{0, 2}, {0, 0}, {4, 0}, {5, 6}, {0, 7}}, len(names)))
		whole := r.Abilities().Whole
		if !r.Schema().Picked || whole == nil || whole.Schema().Picked || !slices.Equal(whole.Schema().Chosen, []int{1, 2}) {
			t.Fatalf("%+v", r.Schema())
		}
		all, err := dataset.Collect(t.Context(), whole)
		must(t, err)
		sameRows(t, "all", rowsOf(all.Values), slices.Repeat(cellCounts, len(names)))
		if r.Locate(2, 0) != whole.Locate(2, 1) {
			t.Error(r.Locate(2, 0), whole.Locate(2, 1))
		}
	}
	if _, r := read(t, Options{Exclude: []string{"type"}}, h5("cells.h5ad")); r.Schema().Picked || r.Abilities().Whole != nil {
		t.Error("leaving out a label picked genes")
	}
	got, _ := read(t, Options{Columns: []string{"B"}, Transpose: true}, h5("cells.h5ad"))
	sameRows(t, "turned", got.rows, [][]float64{{0, 0, 4, 5, 0}})
}

func TestPlainHDF5(t *testing.T) {
	got, _ := read(t, Options{}, put(t, "no extension", get(t, h5("one.h5"))))
	sameRows(t, "the only array", got.rows, [][]float64{{1.5, 2}, {0, 1}})
	for _, array := range []string{"/a b/counts", "cube"} {
		got, _ = read(t, Options{Array: array}, h5("several.h5"))
		sameRows(t, array, got.rows, cellCounts)
	}
	got, r := read(t, Options{Array: "filled", Columns: []string{"3"}}, h5("several.h5"))
	sameRows(t, "a fill value", got.rows, [][]float64{{1}, {math.NaN()}, {math.NaN()}, {3}, {3.5}})
	remarked(t, r, "unpacked", "0.5")
	for array, want := range map[string][][]float64{
		"kelvin": {{279, 280.5}, {math.NaN(), 280}}, "unsigned": {{254, 2}, {math.NaN(), 0}}, "shifted": {{0.5, 1}, {math.NaN(), -1}},
	} {
		got, _ = read(t, Options{Array: array}, h5("packed.h5"))
		sameRows(t, array, got.rows, want)
	}
	refused(t, "the scale_factor of /each is not one finite number", Options{Array: "each"}, h5("packed.h5"))
	refused(t, "use Options.Array matrix Options.Transpose", Options{}, h5("cells.loom"))
	got, _ = read(t, Options{Array: "matrix", Transpose: true}, h5("cells.loom"))
	sameRows(t, "loom", got.rows, cellCounts)

	for array, want := range map[string]string{
		"": "use Options.Array 'a b/counts'", "cub": `did you mean "cube"`, "words": "not numbers", "a b": "is a group",
		"broken/outside": "row 2 has an index outside 0 to 1", "broken/outside_columns": "damaged", "broken/falling": "do not rise", "broken/short": "do not make 2 lines",
	} {
		refused(t, want, Options{Array: array}, h5("several.h5"))
	}
}

func TestAColumnOfRecordsIsAnArray(t *testing.T) {
	got, _ := read(t, Options{Array: "records/counts"}, h5("odd.h5"))
	sameRows(t, "a column", got.rows, cellCounts)
}

func TestEachMissingValueOfAnArrayIsHeeded(t *testing.T) {
	got, r := read(t, Options{Array: "codes"}, h5("odd.h5"))
	sameRows(t, "two codes", got.rows, [][]float64{{1, math.NaN(), math.NaN()}})
	if text := fmt.Sprint(r.Remarks()); strings.Count(text, "means no value") != 2 {
		t.Errorf("the remarks are %s", text)
	}
}

func TestNetCDFSaysWhatIsMissing(t *testing.T) {
	gap := math.NaN()
	for array, want := range map[string][]float64{
		"default": {gap, 2}, "default_packed": {gap, 2}, "default_unsigned": {gap, 2}, "own_fill": {gap, -32767}, "bytes": {255, 2}, "text": {gap, 2},
		"range": {gap, 0.5, 50, gap}, "range_unsigned": {1, 250, gap}, "least": {gap, 0}, "greatest": {float64(float32(0.1)), gap}, "range_of_values": {276, 282},
	} {
		got, _ := read(t, Options{Array: array}, h5("gaps.h5"))
		sameRows(t, array, got.rows, [][]float64{want})
	}
	_, r := read(t, Options{Array: "range"}, h5("gaps.h5"))
	remarked(t, r, "code-from-file", "below 1 or above 100")
	if _, r = read(t, Options{Array: "greatest"}, h5("gaps.h5")); r.Schema().Element != matrix.Float32 {
		t.Errorf("a valid range made float32 into %v", r.Schema().Element)
	}
	got, _ := read(t, Options{Array: "range", Real: []string{"all"}}, h5("gaps.h5"))
	sameRows(t, "all are real", got.rows, [][]float64{{0, 0.5, 50, 50.5}})
	got, _ = read(t, Options{Array: "default_unsigned", Real: []string{"65535"}}, h5("gaps.h5"))
	sameRows(t, "the default is real", got.rows, [][]float64{{65535, 2}})
}

func TestALayerIsNotTakenForX(t *testing.T) {
	got, _ := read(t, Options{Array: "twice", Layer: "layers/X"}, h5("odd.h5"))
	sameRows(t, "a layer named X", got.rows, cellCounts)
	got, r := read(t, Options{Array: "twice"}, h5("odd.h5"))
	sameRows(t, "X itself", got.rows[:1], [][]float64{{2, 0, 4}})
	remarked(t, r, "layer-chosen", `"layers/X"`)
	refused(t, "use Options.Layer x", Options{Array: "none"}, h5("odd.h5"))
}

// putSample writes the files of one cell, with a count of n for each of the genes.
func putSample(t *testing.T, prefix string, n int, genes ...string) {
	counts, list := banner+fmt.Sprintln(len(genes), 1, len(genes)), ""
	for j, gene := range genes {
		counts, list = counts+fmt.Sprintln(j+1, 1, n+j), list+"E\t"+gene+"\n"
	}
	put(t, prefix+"matrix.mtx.gz", packed(t, ".gz", counts))
	put(t, prefix+"genes.tsv", list)
	put(t, prefix+"barcodes.tsv", "AA-1\n")
}

func TestSeveralSamples(t *testing.T) {
	want := contents{rows: [][]float64{{1, 2}, {5, 6}}, labels: [][]string{{"AA-1", "day2"}, {"AA-1", "day10"}}}
	for _, pattern := range []string{"%s_", "%s.", "%s/", "%s/outs/filtered_feature_bc_matrix/", "%s/filtered_gene_bc_matrices/hg19/", "%s_filtered_feature_bc_matrix/"} {
		dir := t.TempDir() + "/"
		first, second := dir+fmt.Sprintf(pattern, "day2"), dir+fmt.Sprintf(pattern, "day10")
		putSample(t, first, 1, "A", "B")
		putSample(t, second, 5, "A", "B")
		if raw := strings.Replace(first, "filtered", "raw", 1); raw != first {
			putSample(t, raw, 9, "A", "B")
		}
		for _, names := range [][]string{{dir}, {first + "matrix.mtx.gz", second + "matrix.mtx.gz"}} {
			got, r := read(t, Options{}, names...)
			same(t, pattern, got, want)
			sameNames(t, r.Schema().LabelNames, "barcode sample")
			if warnings := warnings(r); len(warnings) > 0 {
				t.Error(pattern, warnings)
			}
		}
		got, _ := read(t, Options{Exclude: []string{"sample"}}, dir)
		same(t, pattern, got, contents{rows: want.rows, labels: [][]string{{"AA-1"}, {"AA-1"}}})
	}
}

func TestSamplesAsFiles(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"a_filtered_feature_bc_matrix.h5", "a_raw_feature_bc_matrix.h5", "b/outs/filtered_feature_bc_matrix.h5"} {
		put(t, filepath.Join(dir, name), get(t, h5("v3.h5")))
	}
	put(t, filepath.Join(dir, "b/outs/molecule_info.h5"), get(t, h5("several.h5")))
	put(t, filepath.Join(dir, "b/outs/denoised.h5"), get(t, h5("v3.h5")))
	putSample(t, dir+"/b/outs/filtered_feature_bc_matrix/", 9, "A", "B")
	got, r := read(t, Options{}, dir)
	if len(got.rows) != 6 || got.labels[2][1] != "a" || got.labels[3][1] != "b" {
		t.Error(got)
	}
	remarked(t, r, "files-left-out", "a_raw_feature_bc_matrix.h5")
	remarked(t, r, "files-left-out", "denoised.h5")

	dir = filepath.Dir(put(t, "left.h5", get(t, h5("v3.h5"))))
	put(t, filepath.Join(dir, "right.h5"), get(t, h5("v3.h5")))
	if got, _ = read(t, Options{}, dir); len(got.rows) != 6 || got.labels[2][1] != "left" || got.labels[3][1] != "right" {
		t.Error(got)
	}
}

func TestSamplesWithOtherLists(t *testing.T) {
	dir := t.TempDir() + "/"
	putSample(t, dir+"a_", 1, "A", "B", "C")
	putSample(t, dir+"b_", 5, "C", "D", "A")
	got, r := read(t, Options{}, dir)
	sameRows(t, "shared genes", got.rows, [][]float64{{1, 3}, {7, 5}})
	remarked(t, r, "genes-not-shared", `"B", "D"`)
	got, _ = read(t, Options{Columns: []string{"C"}}, dir)
	sameRows(t, "one of them", got.rows, [][]float64{{3}, {5}})
	putSample(t, dir+"b_", 5, "C", "B", "A")
	got, r = read(t, Options{}, dir)
	sameRows(t, "another order", got.rows, [][]float64{{1, 2, 3}, {7, 6, 5}})
	if slices.ContainsFunc(r.Remarks(), func(r matrix.Remark) bool { return r.Code == "genes-not-shared" }) {
		t.Error(r.Remarks())
	}
	putSample(t, dir+"b_", 5, "x", "y", "A")
	refused(t, "only 1 of its 3 genes in common", Options{}, dir)

	must(t, os.Remove(dir+"b_genes.tsv"))
	refused(t, "needs b_features.tsv or b_genes.tsv", Options{}, dir)
	refused(t, "Options.Format mtx reads the matrix alone", Options{}, dir+"b_matrix.mtx.gz")
	must(t, os.Rename(dir+"a_genes.tsv", dir+"series_genes.tsv"))
	got, _ = read(t, Options{}, dir)
	sameRows(t, "one list for all", got.rows, [][]float64{{1, 2, 3}, {5, 6, 7}})

	alone := put(t, "counts.mtx", banner+"%metadata_json: {}\n2 1 1\n2 1 4\n")
	refused(t, "use Options.Transpose", Options{}, alone)
	got, _ = read(t, Options{Transpose: true}, alone)
	sameRows(t, "alone", got.rows, [][]float64{{0, 4}})
}

func TestListsSavedAgain(t *testing.T) {
	dir := t.TempDir() + "/"
	putSample(t, dir, 1, "A", "B", "C")
	put(t, dir+"barcodes.tsv", "\"AA-1\"\r\n")
	put(t, dir+"genes.tsv", "\"E1\"\t\"A\"\t\"Gene Expression\"\nE2\t\tgene expression \nE3\tC\t\n")
	got, r := read(t, Options{}, dir)
	same(t, "quoted", got, contents{rows: [][]float64{{1, 2}}, labels: [][]string{{"AA-1"}}})
	sameNames(t, r.Schema().Names, "A E2")
	remarked(t, r, "mixed-features", `not "untyped"`)
	put(t, dir+"genes.tsv", "E1,A,Gene Expression\nE2,B,Gene Expression\nE3,C,Peaks\n")
	refused(t, "save the file with tabs", Options{}, dir)
}

func TestAntibodyWithTheNameOfAModelsGene(t *testing.T) {
	dir := t.TempDir() + "/"
	putSample(t, dir, 1, "A", "CD4", "CD8a")
	put(t, dir+"genes.tsv", "E\tA\tGene Expression\nCD4\tCD4\tAntibody Capture\nCD8a\tCD8a\tAntibody Capture\n")
	for model, want := range map[string]string{"A B CD4": "A", "A CD4": "A CD4 CD8a", "A B CD4 CD8a": "A CD4 CD8a"} {
		names := strings.Fields(model)
		sameNames(t, open(t, Options{Expect: matrix.Contract{Cols: len(names), Names: names}}, dir).Schema().Names, want)
	}
}

func TestGenomesInFolders(t *testing.T) {
	dir := t.TempDir()
	putSample(t, dir+"/filtered_gene_bc_matrices/hg19/", 1, "A")
	putSample(t, dir+"/filtered_gene_bc_matrices/mm10/", 5, "a")
	refused(t, "use Options.Genome mm10", Options{}, dir)
	refused(t, `no genome "rn6"`, Options{Genome: "rn6"}, dir)
	got, _ := read(t, Options{Genome: "mm10"}, dir)
	same(t, "mouse", got, contents{rows: [][]float64{{5}}, labels: [][]string{{"AA-1"}}})
}

// The cells lie far apart, and together, among many empty droplets.
func TestRawBarcodes(t *testing.T) {
	const droplets = 40_000
	cells := []int{0, 63, 64, 65, 20_000, droplets - 2}
	var want contents
	counts := banner + fmt.Sprintln(1, droplets, len(cells))
	for _, cell := range cells {
		counts += fmt.Sprintln(1, cell+1, cell+1)
		want.rows, want.labels = append(want.rows, []float64{float64(cell + 1)}), append(want.labels, []string{fmt.Sprint(cell)})
	}
	var barcodes strings.Builder
	for i := range droplets {
		fmt.Fprintln(&barcodes, i)
	}
	dir := filepath.Dir(put(t, "matrix.mtx", counts))
	put(t, filepath.Join(dir, "genes.tsv"), "E\tA\n")
	put(t, filepath.Join(dir, "barcodes.tsv"), barcodes.String())
	got, _ := read(t, Options{}, dir)
	same(t, "cells", got, want)
	put(t, filepath.Join(dir, "matrix.mtx"), banner+fmt.Sprintln(1, droplets, 0))
	refused(t, "none of its 40,000 barcodes", Options{}, dir)
}

func TestPublicCells(t *testing.T) {
	data := func(name string) string { return testkit.Data(t, "biology/"+name) }
	// The first row's labels, as anndata and scanpy read them.
	for name, want := range map[string]string{
		"h5ad/anndata_v0.5.0.h5ad": "AAAGCCTGGCTAAC-1|CD14+ Monocyte|1003|0.023856081|2557|-0.1191598|-0.816889|G1|1",
		"h5ad/anndata_v0.7.0.h5ad": "cell0|S|w|-29|0.7738259729172262|226",
		"10x/v2.h5":                "AACACGTGTACGCTGC-1",
	} {
		b, err := open(t, Options{}, data(name)).Next(t.Context())
		must(t, err)
		var c contents
		if c.add(b.Slice(0, 1)); strings.Join(c.labels[0], "|") != want {
			t.Errorf("%s: %q", name, c.labels[0])
		}
	}
	h5, _ := read(t, Options{}, data("10x/v3.h5"))
	folder, _ := read(t, Options{}, testkit.Data(t, "sparse/10x_v3"))
	same(t, "the two forms of version 3", h5, folder)

	_, err := Open(t.Context(), Options{}, data("10x/v2_multiple_genomes.h5"))
	if stop, ok := errors.AsType[*matrix.AmbiguityError](err); !ok || len(stop.Readings) != 2 {
		t.Error(err)
	}
	one, _ := read(t, Options{}, data("10x/v2.h5"))
	chosen, _ := read(t, Options{Genome: "hg19_chr21"}, data("10x/v2_multiple_genomes.h5"))
	same(t, "a genome", chosen, one)
}

func FuzzCells(f *testing.F) {
	fuzzFormat(f, 600, "hdf5", get(f, h5("v3.h5")), get(f, h5("cells.h5ad")), get(f, h5("one.h5")))
}

func TestZarrAndAPLINKPrefixAreNamed(t *testing.T) {
	for _, mark := range []string{".zgroup", ".zarray", "zarr.json"} {
		refused(t, "is a Zarr store", Options{}, filepath.Dir(put(t, mark, "{}")))
	}
	prefix := filepath.Join(t.TempDir(), "cohort")
	for _, extension := range []string{".bed", ".bim", ".fam"} {
		must(t, os.WriteFile(prefix+extension, nil, 0o600))
	}
	refused(t, "name "+prefix+".bed", Options{}, prefix)
}
