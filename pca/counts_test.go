package pca_test

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/pca"
	"github.com/eckart-go/eckart/svd"
)

// cells returns counts of two kinds of cell and of several depths. The first three genes
// are mitochondrial, the next is in nearly every cell, and the last six are rare.
func cells(n, genes int) (*matrix.Dense[float64], []string) {
	random, x, names := rand.New(rand.NewPCG(1, 2)), matrix.NewDense[float64](n, genes, nil), make([]string, genes)
	for j := range genes {
		names[j] = fmt.Sprint(map[bool]string{true: "MT-", false: "G"}[j < 3], j)
		means := [2]float64{2 * random.ExpFloat64(), 2 * random.ExpFloat64()}
		for i := range n {
			count := distuv.Poisson{Lambda: means[i%2] * (.2 + float64(i%7)/3), Src: random}.Rand()
			switch {
			case j == 3 && i%50 != 2:
				count = 40*(.2+float64(i%7)/3) + count
			case j == 3 || j >= genes-6 && i/2 != j:
				count = 0
			}
			x.Row(i)[j] = math.Round(count)
		}
	}
	return x, names
}

func named(x matrix.Matrix, names []string) matrix.Table {
	return matrix.Table{Block: matrix.Block{Values: x}, Names: names}
}

func columnOf(rows [][]float64, j int) (column []float64) {
	for _, row := range rows {
		column = append(column, row[j])
	}
	return column
}

// byDefinition applies one step after another to dense rows, and returns those that
// remain, ready for a PCA that does not scale, with their places and their columns.
func byDefinition(x *matrix.Dense[float64], o pca.Options) (out *matrix.Dense[float64], places, kept []int) {
	p, detected := o.Preprocess, func(v []float64) int { return floats.Count(func(v float64) bool { return v > 0 }, v) }
	var rows [][]float64
	for i := range x.Rows {
		if detected(x.Row(i)) >= p.MinGenes {
			rows, places = append(rows, slices.Clone(x.Row(i))), append(places, i)
		}
	}
	for j := range x.Cols {
		kept = append(kept, j)
	}
	keep := func(wanted func(at int) bool) {
		for at := len(kept) - 1; at >= 0; at-- {
			if !wanted(at) {
				kept = slices.Delete(kept, at, at+1)
				for i := range rows {
					rows[i] = slices.Delete(rows[i], at, at+1)
				}
			}
		}
	}
	keep(func(at int) bool { return detected(columnOf(rows, at)) >= p.MinCells })
	for i := len(rows) - 1; i >= 0; i-- {
		row := rows[i]
		total := floats.Sum(row)
		if p.MaxGenes > 0 && detected(row) >= p.MaxGenes || p.MaxMito > 0 && floats.Sum(row[:3])/total >= p.MaxMito {
			rows, places = slices.Delete(rows, i, i+1), slices.Delete(places, i, i+1)
		}
		for j, v := range row {
			switch {
			case p.Normalize == matrix.NormTotal:
				v *= 1e4 / total
			case p.Hellinger:
				v = math.Sqrt(v / total)
			}
			if row[j] = v; p.Log1p || p.CLR {
				row[j] = math.Log(1 + v)
			}
		}
		if p.CLR {
			floats.AddConst(-stat.Mean(row, nil), row)
		}
	}
	if p.TopVariable > 0 {
		var variances []float64
		for at := range kept {
			variances = append(variances, stat.Variance(columnOf(rows, at), nil))
		}
		least := slices.Sorted(slices.Values(variances))[len(kept)-p.TopVariable]
		keep(func(at int) bool { return variances[at] >= least })
	}
	out = preprocessed(dense(len(kept), slices.Concat(rows...)...), matrix.Preprocess{TFIDF: p.TFIDF, Normalize: map[bool]matrix.Norm{true: matrix.NormL2}[p.Normalize == matrix.NormL2]})
	for j := range kept {
		column := out.Transpose().Row(j)
		mean, deviation := stat.MeanStdDev(column, nil)
		for i, v := range column {
			if v -= mean; p.Clip > 0 {
				v = max(-p.Clip*deviation, min(p.Clip*deviation, v))
			}
			if out.Row(i)[j] = v; o.Scale && deviation > 0 {
				out.Row(i)[j] /= deviation
			}
		}
	}
	return out, places, kept
}

func TestStepsFollowTheirDefinitions(t *testing.T) {
	x, names := cells(200, 40)
	type steps = matrix.Preprocess
	for name, opts := range map[string]pca.Options{
		"filters":       {Preprocess: steps{MinGenes: 15, MaxGenes: 31, MaxMito: .06, MinCells: 3}},
		"recipe":        {Scale: true, Preprocess: steps{MinGenes: 15, MinCells: 3, MaxMito: .08, Normalize: matrix.NormTotal, Log1p: true, TopVariable: 34, Clip: 2}},
		"clipped":       {Preprocess: steps{Log1p: true, Clip: 1.5}},
		"clipped last":  {Scale: true, Preprocess: steps{MinGenes: 15, TopVariable: 12, TFIDF: true, Normalize: matrix.NormL2, Clip: 2}},
		"hellinger":     {Preprocess: steps{Hellinger: true}},
		"log-ratios":    {Preprocess: steps{CLR: true}},
		"common ratios": {Scale: true, Preprocess: steps{MinGenes: 15, MinCells: 3, CLR: true, TopVariable: 9, Clip: 2}},
	} {
		t.Run(name, func(t *testing.T) {
			opts.K = 3
			want, places, kept := byDefinition(x, opts)
			truth := fit(t, want, pca.Options{K: 3})
			scores := transform(t, truth, want)
			if filters := opts.Preprocess.MinGenes > 0; filters == (len(places) == x.Rows) {
				t.Fatalf("%d rows remain", len(places))
			}
			for form, rows := range map[string]matrix.Matrix{"dense": x, "sparse": sparse(t, x), "float32": mapped[float32](x, same)} {
				m := must(pca.FitStream(t.Context(), &pipe{table: named(rows, names), batch: 17}, opts))(t)
				m = must(pca.Load(bytes.NewReader(testkit.Saved(m))))(t)
				testkit.Near(t, form, m.SingularValues(), truth.SingularValues(), 1e-6*truth.SingularValues()[0])
				if n, cols := m.Dims(); n != len(places) || cols != len(kept) || m.Names()[cols-1] != names[kept[cols-1]] {
					t.Fatalf("%s: %d rows and the variables %v, want %d and %v", form, n, m.Names(), len(places), kept)
				}
				got, one := transform(t, m, rows), make([]float64, 3)
				distances := must(must(m.Monitor(pca.MonitorOptions{Training: true}))(t).Score(t.Context(), rows))(t)
				for i := range x.Rows {
					if err := m.TransformRow(one, x.Row(i)); err != nil {
						t.Fatal(err)
					}
					if at, used := slices.BinarySearch(places, i); used {
						testkit.Near(t, form+" scores", slices.Concat(got.Row(i), one), slices.Repeat(scores.Row(at), 2), 1e-5*truth.SingularValues()[0])
					} else if !math.IsNaN(got.Row(i)[0]) || !math.IsNaN(one[0]) || !math.IsNaN(distances[i].T2) {
						t.Fatalf("%s: row %d is filtered out, but has the scores %v and %v", form, i, got.Row(i), one)
					}
				}
				if back := must(m.Inverse(t.Context(), got, pca.TransformOptions{}))(t); back.Cols != len(kept) {
					t.Errorf("%s: decoded rows have %d columns", form, back.Cols)
				}
			}
		})
	}
}

func smallRecipe() pca.Options {
	opts := pca.CellRecipe()
	opts.Preprocess.MinGenes, opts.Preprocess.TopVariable, opts.Preprocess.Clip = 15, 20, 3
	return opts
}

// A pass for the rare genes, and none more for the spreads unless these change the totals.
func TestRecipeTakesFewPasses(t *testing.T) {
	x, names := cells(200, 40)
	for genes, want := range map[int]int{34: 2, 40: 3} {
		stream := &tape{pipe{table: named(sparse(t, x.Slice(0, x.Rows, 0, genes).Clone()), names[:genes]), batch: 50}}
		if m := must(pca.FitStream(t.Context(), stream, smallRecipe()))(t); stream.passes > want || m.K() != 20 {
			t.Errorf("%d genes: %d passes and %d components", genes, stream.passes, m.K())
		}
	}
}

func TestRecipeIsTheSameOnAnyThreadsAndInLittleMemory(t *testing.T) {
	x, names := cells(4000, 40)
	opts := smallRecipe()
	opts.Threads = 1
	one := testkit.Saved(fit(t, named(x, names), opts))
	if opts.Threads = 5; !bytes.Equal(one, testkit.Saved(fit(t, named(x, names), opts))) {
		t.Error("the model depends on the threads")
	}
	rows := named(sparse(t, x), names)
	testkit.Suffices(t, "recipe", func(ctx context.Context, memory int64) error {
		opts.Memory = memory
		_, err := pca.FitStream(ctx, &tape{pipe{table: rows, batch: 500}}, opts)
		return err
	})
}

func TestStepsWeighRowsAsRepeats(t *testing.T) {
	x, names := cells(120, 40)
	weighted, repeated := named(sparse(t, x), names), []float64{}
	for i := range x.Rows {
		weighted.Weights, repeated = append(weighted.Weights, float64(1+i%3)), append(repeated, slices.Repeat(x.Row(i), 1+i%3)...)
	}
	opts := smallRecipe()
	opts.K = 3
	testkit.Near(t, "values", fit(t, weighted, opts).SingularValues(), fit(t, named(dense(40, repeated...), names), opts).SingularValues(), 1e-4)
}

func TestSpreadsSurviveALargeMean(t *testing.T) {
	x, _ := cells(200, 20)
	opts := pca.Options{K: 3, Scale: true, Preprocess: matrix.Preprocess{TopVariable: 8, Clip: 2}}
	want, far := fit(t, x, opts), mapped[float64](x, func(v float64) float64 { return v + 1.7e9 })
	for _, rows := range []matrix.Matrix{far, sparse(t, far)} {
		got := fit(t, rows, opts)
		if testkit.Near(t, "values", got.SingularValues(), want.SingularValues(), 1e-4); !slices.Equal(got.Contract().Kept, want.Contract().Kept) {
			t.Errorf("kept %v, want %v", got.Contract().Kept, want.Contract().Kept)
		}
	}
}

// sample is a table that says that it is of cells by genes.
type sample struct{ matrix.Dataset }

func (s sample) Schema() matrix.Schema {
	schema := s.Dataset.Schema()
	schema.Counts = true
	return schema
}

func asCounts(x matrix.Matrix, names []string) matrix.Table {
	table := named(x, names)
	table.From = sample{table.Stream()}
	return table
}

func TestNewSampleWithOtherGenes(t *testing.T) {
	x, names := cells(200, 40)
	opts := smallRecipe()
	opts.K, opts.Preprocess.MinGenes = 3, 0
	m := fit(t, asCounts(x, names), opts)
	// One variable is renamed. It then counts towards the totals alone, as does a gene that is no variable.
	kept := m.Contract().Kept
	other := slices.IndexFunc(names, func(name string) bool { return !slices.Contains(m.Names(), name) })
	moved, renamed := x.Clone(), slices.Clone(names)
	for i := range moved.Rows {
		moved.Row(i)[other], moved.Row(i)[kept[0]] = x.At(i, other)+x.At(i, kept[0]), 0
	}
	renamed[kept[0]] = "new"
	for _, rows := range []matrix.Matrix{x, sparse(t, x)} {
		testkit.Near(t, "scores", transform(t, m, asCounts(rows, renamed)).Data, transform(t, m, moved).Data, 1e-10)
	}
	for _, j := range kept[:11] {
		renamed[j] = fmt.Sprint("new", j)
	}
	_, err := m.Transform(t.Context(), asCounts(x, renamed), pca.TransformOptions{})
	if problem := errorOf[*matrix.ShapeError](t, err).Problem; !strings.Contains(problem, "11 of the model's 20 genes") {
		t.Error(problem)
	}
}

func TestStepsThatCannotWork(t *testing.T) {
	x, _ := cells(60, 20)
	for option, p := range map[string]matrix.Preprocess{
		"MinGenes": {MinGenes: 21}, "MaxGenes": {MinGenes: 5, MaxGenes: 5}, "MinCells": {MinCells: 61}, "MaxMito": {MaxMito: .05},
		"Clip": {Clip: math.NaN()}, "Hellinger": {Hellinger: true, Log1p: true}, "VST": {VST: true}, "Pseudocount": {Pseudocount: 1},
		"VariableBy": {TopVariable: 3, VariableBy: "range"}, "CLR": {CLR: true},
	} {
		_, err := pca.Fit(t.Context(), mapped[float64](x, func(v float64) float64 { return v / 2 }), pca.Options{Preprocess: p})
		if got := errorOf[*matrix.OptionError](t, err); got.Option != option {
			t.Errorf("%s: %v", option, err)
		}
	}
	top := matrix.Preprocess{TopVariable: 3}
	_, err := pca.Summarize(t.Context(), tableOf(x).Stream(), pca.Options{Preprocess: top})
	wantError[*matrix.OptionError](t, err)
	_, err = svd.Decompose(t.Context(), x, svd.Options{Preprocess: top})
	wantError[*matrix.OptionError](t, err)

	positive := fit(t, mapped[float64](x, func(v float64) float64 { return v + 1 }), pca.Options{K: 2, Preprocess: matrix.Preprocess{CLR: true}})
	_, err = positive.Transform(t.Context(), x, pca.TransformOptions{})
	wantError[*matrix.CellError](t, err)
}

func TestRecipeGivesScanpysResult(t *testing.T) {
	if testing.Short() {
		t.Skip("decomposes 2,000 genes")
	}
	opts := pca.CellRecipe()
	opts.K, opts.Preprocess.MaxGenes, opts.Preprocess.MaxMito = 3, 2500, .05
	all := must(open(t, testkit.Data(t, "biology/h5ad/pbmc3k.h5ad")).Table())(t)
	genes := strings.Fields(string(must(os.ReadFile(testkit.Data(t, "biology/h5ad/pbmc3k_variable_genes.txt")))(t)))
	m := fit(t, all, opts)
	if rows, _ := m.Dims(); rows != 2638 || !slices.Equal(m.Names(), genes) {
		t.Errorf("%d cells, or other genes than scanpy's", rows)
	}
	testkit.Near(t, "clipped", m.ExplainedVariance(), []float64{41.653689, 20.651607, 16.607979}, 1e-6)
	opts.Preprocess.Clip = 0
	testkit.Near(t, "unclipped", fit(t, all, opts).ExplainedVariance()[:2], []float64{42.527266, 33.013705}, 1e-6)

	// Genes that are picked by name are measured against the totals of all.
	picked := must(format.Open(t.Context(), format.Options{Columns: genes}, testkit.Data(t, "biology/h5ad/pbmc3k.h5ad")))(t)
	defer picked.Close()
	opts.Scale, opts.Preprocess.TopVariable = false, 0
	testkit.Near(t, "unscaled", must(pca.FitStream(t.Context(), picked, opts))(t).ExplainedVariance()[:2], []float64{48.01, 16.77}, .005)
}

func TestRecipeGoesWithRecallCodesAndAlignment(t *testing.T) {
	x, names := cells(200, 40)
	opts, rows := smallRecipe(), named(sparse(t, x), names)
	opts.Preprocess.Values = matrix.ValuesCounts
	m := fit(t, rows, opts)
	used, _ := m.Dims()
	// Every component is kept, so distances are too.
	recall := must(m.Recall(t.Context(), rows.Stream(), pca.RecallOptions{Metric: pca.MetricEuclidean}))(t)
	if share := recall.Share[len(recall.Share)-1]; recall.Sample != used || used == x.Rows || share != 1 {
		t.Errorf("%d of %d rows keep %g of their neighbours", recall.Sample, used, share)
	}
	coded := must(m.Quantize(t.Context(), rows.Stream(), pca.QuantizeOptions{Codes: matrix.CodesInt8}))(t)
	if n := coded.Quantization().Sample; n != used {
		t.Errorf("%d rows calibrated the codes, not %d", n, used)
	}
	like, _, err := opts.Like(m)
	if err != nil {
		t.Fatal(err)
	}
	if drift := must(fit(t, rows, like).Align(t.Context(), m))(t).Alignment().Drift; drift > 1e-6 {
		t.Errorf("the same fit drifts by %g", drift)
	}
	_, err = fit(t, named(x.Slice(0, 150, 0, 40), names), like).Align(t.Context(), m)
	wantError[*matrix.OptionError](t, err)
}

func TestVSTGivesDESeq2sResult(t *testing.T) {
	all := must(format.Read(t.Context(), format.Options{Transpose: true}, testkit.Data(t, "biology/bulk/pasilla_gene_counts.tsv")))(t)
	m := fit(t, all, pca.Options{Preprocess: matrix.Preprocess{VST: true, TopVariable: 500}})
	m = must(pca.Load(bytes.NewReader(testkit.Saved(m))))(t)
	scores := transform(t, m, all)
	if r := stat.Correlation(scores.Transpose().Row(0), []float64{-9.008, -8.849, -6.591, -6.427, 8.416, 11.208, 11.251}, nil); math.Abs(r) < .9999 {
		t.Errorf("PC1 has a correlation of %g with DESeq2's", r)
	}
	testkit.Near(t, "variances", m.ExplainedVariance()[:2], []float64{94.538, 50.709}, .01*50)

	// Every component is kept, so decoding gives the counts over their sample's size.
	back, kept := must(m.Inverse(t.Context(), scores, pca.TransformOptions{}))(t), m.Contract().Kept
	size := all.At(0, kept[0]) / back.At(0, 0)
	for v, j := range kept {
		testkit.Near(t, "count", []float64{back.At(0, v) * size}, []float64{all.At(0, j)}, 1e-6*(1+all.At(0, j)))
	}
	// A gene that a sample lacks is given its mean, and so pulls it nowhere.
	lacking := all
	lacking.Names = slices.Clone(all.Names)
	lacking.Names[kept[0]] = "another"
	moved := transform(t, m, lacking)
	testkit.Near(t, "mean score", []float64{stat.Mean(moved.Transpose().Row(0), nil)}, []float64{0}, .002)
}

func TestAnEmptySampleHasNoComposition(t *testing.T) {
	x, names := cells(12, 30)
	clear(x.Row(5))
	for _, p := range []matrix.Preprocess{{CLR: true}, {Hellinger: true}, {Hellinger: true, TopVariable: 9}} {
		_, err := pca.Fit(t.Context(), named(x, names), pca.Options{Preprocess: p})
		if got := fmt.Sprint(err); !strings.Contains(got, "row 6") || !strings.Contains(got, "no count at all") {
			t.Errorf("%+v: %v", p, err)
		}
		p.MinGenes = 1
		if m, err := pca.Fit(t.Context(), named(x, names), pca.Options{Preprocess: p}); err != nil || !strings.Contains(fmt.Sprint(m.Remarks()), "left out 1 of 12") {
			t.Errorf("%+v: %v", p, err)
		}
	}
}

func TestRawCellsAreAnalysedAsStoredAndSaySo(t *testing.T) {
	x, names := cells(40, 30)
	for name, c := range map[string]struct {
		x    matrix.Matrix
		opts pca.Options
		want bool
	}{
		"sparse counts":    {asCounts(sparse(t, x), names), pca.Options{}, true},
		"dense counts":     {asCounts(x, names), pca.Options{Scale: true}, true},
		"logarithms":       {asCounts(sparse(t, mapped[float64](x, math.Log1p)), names), pca.Options{}, false},
		"uncentred ones":   {asCounts(mapped[float64](x, math.Log1p), names), pca.Options{NoCenter: true}, false},
		"with a step":      {asCounts(x, names), pca.Options{Preprocess: matrix.Preprocess{Log1p: true}}, false},
		"said to be meant": {asCounts(x, names), pca.Options{Preprocess: matrix.Preprocess{Values: matrix.ValuesCounts}}, false},
		"no cells":         {named(x, names), pca.Options{}, false},
	} {
		c.opts.K = 2
		remarks := fit(t, c.x, c.opts).Remarks()
		if said := slices.ContainsFunc(remarks, func(r matrix.Remark) bool { return r.Code == "cells-as-stored" && r.Level == matrix.Decision }); said != c.want {
			t.Errorf("%s: the remarks are %v", name, remarks)
		}
	}
}

func TestRecallOfAModelOfCountsStopsAtLoggedRows(t *testing.T) {
	x, names := cells(60, 30)
	m := fit(t, asCounts(x, names), pca.Options{K: 2, Preprocess: matrix.Preprocess{Log1p: true}})
	logged := asCounts(mapped[float64](x, math.Log1p), names)
	_, err := pca.RecallOf(t.Context(), m, logged.Stream(), pca.RecallOptions{})
	wantError[*matrix.AmbiguityError](t, err)
	must(m.Recall(t.Context(), logged.Stream(), pca.RecallOptions{Values: matrix.ValuesCounts}))(t)
	must(m.Recall(t.Context(), asCounts(x, names).Stream(), pca.RecallOptions{}))(t)
}

func TestLoggedRowsCannotCalibrateAModelOfCounts(t *testing.T) {
	x, names := cells(60, 30)
	m := fit(t, asCounts(x.Slice(0, 30, 0, 30), names), pca.Options{K: 2, Preprocess: matrix.Preprocess{Log1p: true}})
	normal := x.Slice(30, 60, 0, 30).Clone()
	logged := asCounts(mapped[float64](normal, math.Log1p), names)
	_, err := m.Calibrate(t.Context(), logged.Stream(), pca.MonitorOptions{})
	wantError[*matrix.AmbiguityError](t, err)
	must(m.Calibrate(t.Context(), logged.Stream(), pca.MonitorOptions{Values: matrix.ValuesCounts}))(t)
	must(m.Calibrate(t.Context(), asCounts(normal, names).Stream(), pca.MonitorOptions{}))(t)
}

func TestDispersionsAreOfCounts(t *testing.T) {
	x, _ := cells(60, 20)
	for option, c := range map[string]struct {
		values matrix.Values
		first  float64
	}{"Values": {matrix.ValuesLogged, 1000}, "VariableBy": {"", -1000}} {
		x.Row(0)[0] = c.first
		_, err := pca.Fit(t.Context(), x, pca.Options{Preprocess: matrix.Preprocess{TopVariable: 5, VariableBy: matrix.ByDispersion, Values: c.values}})
		if got := errorOf[*matrix.OptionError](t, err); got.Option != option {
			t.Errorf("%s: %v", option, err)
		}
	}
}

func TestTheZerosOfARareGeneNeedNoLogarithm(t *testing.T) {
	x := matrix.NewDense(4, 4, []float64{1, 2, 9, 0, 4, 2, 3, 0, 7, 1, 3, 1, 2, 8, 5, 0})
	got := fit(t, x, pca.Options{K: 1, Preprocess: matrix.Preprocess{CLR: true, MinCells: 2, TopVariable: 2}})
	want := fit(t, x.Slice(0, 4, 0, 3), pca.Options{K: 1, Preprocess: matrix.Preprocess{CLR: true, TopVariable: 2}})
	if a, b := got.ExplainedVariance()[0], want.ExplainedVariance()[0]; !(math.Abs(a-b) <= 1e-12*b) {
		t.Errorf("the variance is %g, and %g without the gene", a, b)
	}
}

func TestOneHeavyRowHasNoVST(t *testing.T) {
	row := matrix.Table{Block: matrix.Block{Values: matrix.NewDense(1, 3, []float64{3, 4, 2}), Weights: []float64{5}}}
	_, err := pca.Fit(t.Context(), row, pca.Options{Preprocess: matrix.Preprocess{VST: true, MinCells: 1}})
	wantError[*matrix.OptionError](t, err)
}
