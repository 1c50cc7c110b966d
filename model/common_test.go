package model_test

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/eckart-go/eckart/autoencoder"
	"github.com/eckart-go/eckart/categorical"
	"github.com/eckart-go/eckart/concept"
	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/kpca"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/mds"
	"github.com/eckart-go/eckart/model"
	"github.com/eckart-go/eckart/nmf"
	"github.com/eckart-go/eckart/pca"
	"github.com/eckart-go/eckart/svd"
)

type fitter func(ctx context.Context, s matrix.Stream, threads int) (model.Model, error)

// kind is one way to get a model of three components.
type kind struct {
	name, saved string // saved is the kind that its file gives
	fit         fitter
	fills       bool // it can fill gaps
	drops       bool // its fit leaves out incomplete rows
	unordered   bool // its scores cannot be cut
	prefers     bool // it decodes to 1 for a positive value
	averages    bool // it can take a gap for the mean, though it cannot predict one
	answers     bool // it takes whole numbers as categories, and decodes to their indicators
}

// A new kind of model gets every common check by a row here.
var kinds = []kind{
	{name: "pca", saved: "pca", fills: true, drops: true, fit: fitPCA(pca.Options{})},
	{name: "pca with steps", saved: "pca", fills: true, drops: true,
		fit: fitPCA(pca.Options{Scale: true, Whiten: true, Preprocess: matrix.Preprocess{Log1p: true, TFIDF: true}})},
	{name: "pca of a summary", saved: "pca", fills: true, drops: true, fit: fitSummary},
	// The landmarks serve only the check of many rows.
	{name: "kpca", saved: "kpca", drops: true, fit: func(ctx context.Context, s matrix.Stream, threads int) (model.Model, error) {
		return kpca.FitStream(ctx, s, kpca.Options{K: 3, Gamma: .05, Scale: true, Landmarks: 64, Missing: matrix.MissingDrop, Threads: threads})
	}},
	{name: "mds", saved: "mds", drops: true, fit: func(ctx context.Context, s matrix.Stream, threads int) (model.Model, error) {
		return mds.FitStream(ctx, s, mds.Options{K: 3, Distance: mds.Euclidean, Scale: true, Missing: matrix.MissingDrop, Threads: threads})
	}},
	{name: "svd", saved: "svd", fit: fitSVD},
	{name: "concepts", saved: "concepts", fit: fitConcepts(concept.Options{})},
	{name: "implicit", saved: "concepts", prefers: true, fit: fitConcepts(concept.Options{Implicit: true, Regularization: 1, Confidence: 1, Tol: .05})},
	{name: "ratings", saved: "concepts", fit: fitConcepts(concept.Options{PredictRatings: true, Regularization: 1, Tol: .05})},
	{name: "nmf", saved: "nmf", unordered: true, fit: fitNMF},
	{name: "ca", saved: "ca", drops: true, fit: fitCategorical(categorical.CA)},
	{name: "mca", saved: "mca", drops: true, averages: true, answers: true, fit: fitCategorical(categorical.MCA)},
	{name: "famd", saved: "famd", drops: true, averages: true, fit: fitCategorical(categorical.FAMD)},
	{name: "linear autoencoder", saved: "autoencoder", unordered: true, fit: fitAutoencoder()},
	{name: "deep autoencoder", saved: "autoencoder", unordered: true, fit: fitAutoencoder(8)},
}

func fitPCA(opts pca.Options) fitter {
	return func(ctx context.Context, s matrix.Stream, threads int) (model.Model, error) {
		opts.K, opts.Missing, opts.Threads = 3, matrix.MissingDrop, threads
		return pca.FitStream(ctx, s, opts)
	}
}

func fitSummary(ctx context.Context, s matrix.Stream, threads int) (model.Model, error) {
	summary, err := pca.Summarize(ctx, s, pca.Options{Missing: matrix.MissingDrop, Threads: threads})
	if err != nil {
		return nil, err
	}
	return pca.FitSummary(ctx, testkit.Must(pca.LoadSummary(bytes.NewReader(testkit.Saved(summary)))), pca.Options{K: 3, Threads: threads})
}

func fitSVD(ctx context.Context, s matrix.Stream, threads int) (model.Model, error) {
	r, err := svd.DecomposeStream(ctx, s, svd.Options{K: 3, NoU: true, Threads: threads})
	if err != nil {
		return nil, err
	}
	return r.Model()
}

func fitConcepts(opts concept.Options) fitter {
	return func(ctx context.Context, s matrix.Stream, threads int) (model.Model, error) {
		opts.K, opts.Threads = 3, threads
		return concept.FitStream(ctx, s, opts)
	}
}

func fitNMF(ctx context.Context, s matrix.Stream, threads int) (model.Model, error) {
	return nmf.FitStream(ctx, s, nmf.Options{K: 3, Iterations: 10, Threads: threads})
}

// unanswered is a data set none of whose labels are answers.
type unanswered struct{ matrix.Dataset }

func (u unanswered) Schema() matrix.Schema {
	schema := u.Dataset.Schema()
	schema.Answers = &matrix.Answers{}
	return schema
}

func fitCategorical(method categorical.Method) fitter {
	return func(ctx context.Context, s matrix.Stream, threads int) (model.Model, error) {
		if data, ok := s.(matrix.Dataset); ok {
			s = unanswered{data}
		}
		return categorical.FitStream(ctx, method, s, categorical.Options{K: 3, Missing: matrix.MissingDrop, Threads: threads})
	}
}

// sample returns rows that the kind can be fitted to.
func (k kind) sample(rows, cols int) matrix.Table {
	if !k.answers {
		return sample(rows, cols)
	}
	table := sample(rows, min(cols, 32))
	x := table.Values.(*matrix.Dense[float64])
	for i, v := range x.Data {
		x.Data[i] = math.Round(v)
	}
	return table
}

// decoded returns what a model with all its dimensions would give back for the rows.
func (s subject) decoded() (values []float64) {
	for row := range slices.Chunk(flat(s.data), 5) {
		for _, v := range row {
			switch {
			case s.saved == "ca":
				values = append(values, v/floats.Sum(row))
			case s.prefers:
				values = append(values, math.Ceil(min(v, 1)))
			case s.answers:
				indicators := make([]float64, 5)
				indicators[int(v)-1] = 1
				values = append(values, indicators...)
			default:
				values = append(values, v)
			}
		}
	}
	return values
}

func fitAutoencoder(hidden ...int) fitter {
	return func(ctx context.Context, s matrix.Stream, threads int) (model.Model, error) {
		return autoencoder.FitStream(ctx, s, autoencoder.Options{K: 3, Hidden: hidden, Epochs: 2, Threads: threads})
	}
}

// subject is a model, with the rows of its fit and what it makes of them as bare matrices.
type subject struct {
	kind
	m            model.Model
	data         matrix.Table
	scores, back matrix.Table
}

func TestEveryKind(t *testing.T) {
	for _, k := range kinds {
		t.Run(k.name, func(t *testing.T) {
			s := subject{kind: k, data: k.sample(60, 5)}
			s.m = testkit.Must(k.fit(t.Context(), s.data.Stream(), 0))
			s.scores, s.back = s.data, s.data
			s.scores.Values, s.scores.Names = testkit.Must(s.m.Transform(t.Context(), s.data.Values, defaults)), s.m.Contract().Scores
			s.back.Values = testkit.Must(s.m.Inverse(t.Context(), s.scores.Values, defaults))
			if k.answers {
				s.back.Names = nil
				for _, name := range s.data.Names {
					s.back.Names = append(s.back.Names, columns.Numbered(name+"=", 5)...)
				}
			}
			t.Run("meaning", s.meaning)
			t.Run("save and load", s.saveAndLoad)
			t.Run("bad model file", s.badModelFile)
			t.Run("no path", s.noPath)
			t.Run("column order", s.columnOrder)
			t.Run("score order", s.scoreOrder)
			t.Run("absent column", s.absentColumn)
			t.Run("no header", s.noHeader)
			t.Run("labels", s.labels)
			t.Run("elements", s.elements)
			t.Run("many blocks", s.manyBlocks)
			t.Run("cancel", s.cancel)
			t.Run("bad shape", s.badShape)
			t.Run("bad cell", s.badCell)
			t.Run("missing", s.missing)
			t.Run("write", s.write)
			t.Run("truncate", s.truncate)
		})
	}
}

func TestNoKindEscapesTheChecks(t *testing.T) {
	for name := range model.Kinds {
		// TestReleasedFilesThatEncodeNothing holds these two to not being models.
		if name != "summary" && name != "image" && !slices.ContainsFunc(kinds, func(k kind) bool { return k.saved == name }) {
			t.Errorf("the kind %q has no row in kinds", name)
		}
	}
}

// meaning keeps the other checks, which compare a model with itself, from passing on nonsense.
func (s subject) meaning(t *testing.T) {
	var lost, spread float64
	back, want, centre, most := flat(s.back), s.decoded(), 3.0, 1.0/3
	if s.saved == "ca" || s.answers {
		centre = 1.0 / 5
	} else if s.prefers {
		centre = 0.5
	}
	if s.answers { // three of twenty dimensions would keep 15% by chance
		most = 0.75
	}
	for i, v := range want {
		lost, spread = lost+(v-back[i])*(v-back[i]), spread+(v-centre)*(v-centre)
	}
	if !(lost < most*spread) {
		t.Errorf("three of five dimensions lose %g of %g", lost, spread)
	}
	c := s.m.Contract()
	if c.Cols != 5 || !slices.Equal(c.Names, s.data.Names) || !slices.Equal(c.LabelNames, s.data.LabelNames) {
		t.Errorf("the contract is %+v", c)
	}
	c.Names[0], c.LabelNames[0], c.Scores[0] = "?", "?", "?"
	if c = s.m.Contract(); slices.Contains(slices.Concat(c.Names, c.LabelNames, c.Scores), "?") {
		t.Error("a caller can change the model through its contract")
	}
}

func (s subject) saveAndLoad(t *testing.T) {
	name := filepath.Join(t.TempDir(), "model.npz")
	testkit.Must(name, model.SaveFile(name, s.m))
	if file := testkit.Must(model.ReadFile(name)); file.Kind != s.saved || testkit.Must(model.KindOf(name)) != s.saved || file.Version < 1 {
		t.Errorf("the file is a %q of version %d", file.Kind, file.Version)
	}
	for _, loaded := range []model.Model{testkit.Must(model.LoadFile(name)), testkit.Must(model.Load(bytes.NewReader(testkit.Saved(s.m))))} {
		want := s.m.Contract()
		want.Sources = nil // a file holds no path
		if !reflect.DeepEqual(loaded.Contract(), want) || !slices.Equal(loaded.Remarks(), s.m.Remarks()) {
			t.Errorf("got %+v and %v, want %+v and %v", loaded.Contract(), loaded.Remarks(), s.m.Contract(), s.m.Remarks())
		}
		near(t, "scores", testkit.Must(loaded.Transform(t.Context(), s.data, defaults)), s.scores, 0)
		near(t, "inverse", testkit.Must(loaded.Inverse(t.Context(), s.scores, defaults)), s.back, 0)
		if !bytes.Equal(testkit.Saved(loaded), testkit.Must(os.ReadFile(name))) {
			t.Error("saving again gives other bytes")
		}
	}
}

// rewrite returns a model file with its members edited. One that becomes nil is left out.
func rewrite(file []byte, edit func(name string, data []byte) []byte) []byte {
	var b bytes.Buffer
	w := zip.NewWriter(&b)
	for _, member := range testkit.Must(zip.NewReader(bytes.NewReader(file), int64(len(file)))).File {
		if data := edit(member.Name, testkit.Must(io.ReadAll(testkit.Must(member.Open())))); data != nil {
			testkit.Must(testkit.Must(w.Create(member.Name)).Write(data))
		}
	}
	return testkit.Must(&b, w.Close()).Bytes()
}

func (s subject) badModelFile(t *testing.T) {
	file := testkit.Saved(s.m)
	refused := func(file []byte, words ...string) {
		t.Helper()
		fails[*matrix.ModelError](t, errOf(model.Load(bytes.NewReader(file))), words...)
	}
	withField := func(field, value string) []byte {
		return rewrite(file, func(_ string, data []byte) []byte {
			return regexp.MustCompile(`"`+field+`":\s*(\[[^\]]*\]|[^,]*)`).ReplaceAll(data, []byte(`"`+field+`":`+value))
		})
	}
	refused(withField("format_version", "99"), "upgrade")
	refused(withField("kind", `"other"`), "upgrade")
	refused(withField("steps", `["other"]`))
	refused(withField("names", `["v1"]`))
	refused(withField("columns", `5,"index_base":"two"`))
	for _, value := range []string{"-1", "0", "4", "1000000000000", `"3"`} {
		refused(withField("columns", value))
		refused(withField("k", value))
	}
	for size := 0; size < len(file); size += 97 {
		refused(file[:size])
	}
	for _, member := range testkit.Must(zip.NewReader(bytes.NewReader(file), int64(len(file)))).File {
		flipped := slices.Clone(file)
		flipped[testkit.Must(member.DataOffset())+int64(member.CompressedSize64)-1] ^= 1
		refused(flipped)
		for _, damage := range []func([]byte) []byte{func([]byte) []byte { return nil }, func(data []byte) []byte { return data[:len(data)-4] }} {
			refused(rewrite(file, func(name string, data []byte) []byte {
				if name == member.Name {
					return damage(data)
				}
				return data
			}))
		}
	}
	err := errOf(model.LoadFile(textFile(t, "cut.npz", string(file[:len(file)/2]))))
	fails[*matrix.ModelError](t, err, "cut.npz")
	fails[*format.FileError](t, err)
}

func (s subject) noPath(t *testing.T) {
	if s.drops {
		s.data = withCell(s.data, 4, 1, math.NaN())
	}
	name := csvFile(t, s.data)
	opts := format.Options{ID: s.data.LabelNames}
	for _, stream := range []matrix.Stream{open(t, opts, name), testkit.Must(format.Read(t.Context(), opts, name)).Stream()} {
		m := testkit.Must(s.fit(t.Context(), stream, 0))
		if s.drops {
			remarked(t, testkit.Must(model.Load(bytes.NewReader(testkit.Saved(m)))).Remarks(), "rows-dropped", "1 of 60")
		}
		holdsNoPath(t, m, name)
	}
}

func holdsNoPath(t *testing.T, content model.Content, path string) {
	t.Helper()
	rewrite(testkit.Saved(content), func(member string, data []byte) []byte {
		if bytes.Contains(data, []byte(filepath.Base(path))) {
			t.Errorf("%s names the input: %s", member, data)
		}
		return data
	})
}

// arrangements gives the same columns in every way that must not matter.
func arrangements(table matrix.Table) map[string]matrix.Table {
	reversed := columns.Count(len(table.Names))
	slices.Reverse(reversed)
	loose := pick(table, reversed...)
	for j, name := range loose.Names {
		loose.Names[j] = " " + []func(string) string{strings.ToUpper, strings.ToLower}[j%2](name) + " "
	}
	rotated := append(columns.Count(len(table.Names))[1:], -1, 0)
	return map[string]matrix.Table{
		"as fitted": table, "reversed": pick(table, reversed...), "case and spaces": loose, "extra column": pick(table, rotated...),
		"sparse": sparse(table), "sparse, case and spaces": sparse(loose), "sparse, extra column": sparse(pick(table, rotated...)),
	}
}

func (s subject) columnOrder(t *testing.T) {
	for name, table := range arrangements(s.data) {
		if name == "sparse, case and spaces" && s.m.Contract().Partial { // such names are IDs
			fails[*matrix.ShapeError](t, errOf(s.m.Transform(t.Context(), table, defaults)), "none of the model's columns")
			continue
		}
		near(t, name+" table", testkit.Must(s.m.Transform(t.Context(), &table, defaults)), s.scores, rounding)
		got := testkit.Must(encode(t, s.m, table.Stream(), defaults))
		near(t, name+" stream", got.Table, s.scores, rounding)
		if sameLabels(t, got.Table, s.data); !slices.Equal(got.Names, s.scores.Names) {
			t.Errorf("%s: the scores are named %q", name, got.Names)
		}
	}
}

func (s subject) scoreOrder(t *testing.T) {
	for name, table := range arrangements(s.scores) {
		near(t, name+" table", testkit.Must(s.m.Inverse(t.Context(), table, defaults)), s.back, rounding)
		got := testkit.Must(decode(t, s.m, table.Stream(), defaults))
		near(t, name+" stream", got.Table, s.back, rounding)
		if sameLabels(t, got.Table, s.data); !slices.Equal(got.Names, s.back.Names) {
			t.Errorf("%s: the variables are named %q", name, got.Names)
		}
	}
	other := named(s.scores.Values, columns.Numbered("other", len(s.scores.Names))...)
	got := testkit.Must(decode(t, s.m, other.Stream(), defaults))
	near(t, "by position", got.Table, s.back, rounding)
	remarked(t, got.remarks, "matched-by-position", s.scores.Names[0])

	fails[*matrix.ShapeError](t, errOf(decode(t, s.m, pick(s.scores, 0, 2).Stream(), defaults)), s.scores.Names[1])
	larger := pick(s.scores, append(columns.Count(len(s.scores.Names)), 0)...)
	larger.Names[len(s.scores.Names)] = strings.Replace(s.scores.Names[len(s.scores.Names)-1], "3", "4", 1)
	fails[*matrix.ShapeError](t, errOf(decode(t, s.m, larger.Stream(), defaults)), "3 components")
}

func (s subject) absentColumn(t *testing.T) {
	unrated := pick(s.data, 0, 1, 2, 3, 4)
	for i := range unrated.Len() {
		unrated.Values.(*matrix.Dense[float64]).Row(i)[2] = math.NaN()
	}
	lacking := pick(s.data, 4, 3, -1, 1, 0)
	for _, table := range []matrix.Table{lacking, sparse(lacking)} {
		direct, err := s.m.Transform(t.Context(), table, defaults)
		streamed, streamErr := encode(t, s.m, table.Stream(), defaults)
		if !s.m.Contract().Partial {
			fails[*matrix.ShapeError](t, err, `"v3"`)
			fails[*matrix.ShapeError](t, streamErr, `"v3"`)
			continue
		}
		want := testkit.Must(s.m.Transform(t.Context(), unrated.Values, defaults))
		near(t, "table", testkit.Must(direct, err), want, rounding)
		near(t, "stream", testkit.Must(streamed, streamErr).Table, want, rounding)
		if remarked(t, streamed.remarks, "columns-unknown", "1 column"); !table.Schema().Sparse {
			remarked(t, streamed.remarks, "columns-absent", "1 column")
			fails[*matrix.CellError](t, errOf(encode(t, s.m, withCell(table, 2, 0, math.Inf(1)).Stream(), defaults)), "row 3", "v5")
		}
	}
}

func (s subject) noHeader(t *testing.T) {
	name := csvFile(t, named(s.data.Values))
	for _, expect := range []matrix.Contract{{}, s.m.Contract()} {
		got := testkit.Must(encode(t, s.m, open(t, format.Options{Expect: expect}, name), defaults))
		near(t, "scores", got.Table, s.scores, rounding)
		remarked(t, got.remarks, "matched-by-position", `"v1"`)
	}
	if text := remark(testkit.Must(encode(t, s.m, s.data.Stream(), defaults)).remarks, "matched-by-position"); text != "" {
		t.Errorf("for named columns: %s", text)
	}
}

func (s subject) labels(t *testing.T) {
	fitted := testkit.Must(s.fit(t.Context(), open(t, format.Options{ID: []string{"sku"}}, csvFile(t, s.data)), 0))
	m := testkit.Must(model.Load(bytes.NewReader(testkit.Saved(fitted))))
	expect, dir := format.Options{Expect: m.Contract()}, t.TempDir()

	rows := testkit.Must(model.Transform(t.Context(), m, open(t, expect, csvFile(t, pick(s.data, 4, 3, 2, 1, 0))), defaults))
	scores := testkit.Must(filepath.Join(dir, "scores.csv"), rows.WriteFile(t.Context(), filepath.Join(dir, "scores.csv")))
	got := testkit.Must(rows.Table(t.Context()))
	near(t, "scores", got, s.scores, rounding)
	sameLabels(t, got, s.data)
	back := testkit.Must(decode(t, m, open(t, expect, scores), defaults))
	near(t, "inverse", back.Table, s.back, rounding)
	sameLabels(t, back.Table, s.data)

	// Without Expect, an ID that looks like any other number is read as one.
	s.data.Labels = [][]string{make([]string, s.data.Len()), s.data.Labels[1]}
	for i := range s.data.Len() {
		s.data.Labels[0][i] = fmt.Sprint(1000000 + i*i%17)
	}
	s.scores.Labels = s.data.Labels
	forth := testkit.Must(encode(t, m, open(t, format.Options{}, csvFile(t, s.data)), defaults))
	back = testkit.Must(decode(t, m, open(t, format.Options{}, csvFile(t, s.scores)), defaults))
	near(t, "scores without Expect", forth.Table, s.scores, rounding)
	near(t, "inverse without Expect", back.Table, s.back, rounding)
	sameLabels(t, forth.Table, s.data)
	sameLabels(t, back.Table, s.data)
	remarked(t, forth.remarks, "label-from-numbers", `"sku"`)
	long := withCell(pick(s.data, 0, 1, 2, 3, 4, -1), 6, 5, 1<<60)
	long.Names[5], long.Labels, long.LabelNames = "sku", nil, nil
	fails[*matrix.CellError](t, errOf(encode(t, m, long.Stream(), defaults)), "row 7", "Expect")
}

// as states the type in which a stream's values were stored, and nothing else about it.
type as struct {
	matrix.Stream
	element matrix.Element
}

func (a as) Schema() matrix.Schema {
	schema := a.Stream.Schema()
	schema.Element = a.element
	return schema
}

func (s subject) elements(t *testing.T) {
	single := []float32{5, 4, 3, 2, 1, 1, 3, 3, 5, 2}
	want := testkit.Must(s.m.Transform(t.Context(), matrix.NewDense(2, 5, []float64{1, 2, 3, 4, 5, 2, 5, 3, 3, 1}), defaults))
	for _, c := range []struct {
		x       matrix.Matrix
		in, out matrix.Element
	}{
		{matrix.NewDense(2, 5, single), matrix.Float32, matrix.Float32},
		{matrix.NewDense(2, 5, single), matrix.Float16, matrix.Float32},
		{matrix.NewDense(2, 5, []uint8{5, 4, 3, 2, 1, 1, 3, 3, 5, 2}), matrix.Uint8, matrix.Float64},
		{&matrix.CSR[float32]{Rows: 2, Cols: 5, Offsets: []int{0, 5, 10}, Indices: []int32{0, 1, 2, 3, 4, 0, 1, 2, 3, 4}, Values: single}, matrix.Float32, matrix.Float64},
	} {
		got := testkit.Must(encode(t, s.m, as{named(c.x, "v5", "v4", "v3", "v2", "v1").Stream(), c.in}, defaults))
		if near(t, fmt.Sprintf("%T", c.x), got.Table, want, 1e-5); got.Schema().Element != c.out {
			t.Errorf("%T as element %d gives element %d", c.x, c.in, got.Schema().Element)
		}
	}
}

func (s subject) manyBlocks(t *testing.T) {
	data := s.sample(8300, 64)
	m := testkit.Must(s.fit(t.Context(), data.Stream(), 1))
	if !bytes.Equal(testkit.Saved(m), testkit.Saved(testkit.Must(s.fit(t.Context(), data.Stream(), 3)))) {
		t.Error("the fit depends on the threads")
	}
	one, three := matrix.TransformOptions{Threads: 1}, matrix.TransformOptions{Threads: 3}
	scores := testkit.Must(encode(t, m, data.Stream(), one))
	again := testkit.Must(encode(t, m, data.Stream(), three))
	near(t, "scores", again.Table, scores.Table, 0)
	near(t, "scores of a table", testkit.Must(m.Transform(t.Context(), data, three)), scores.Table, 0)
	sameLabels(t, again.Table, data)
	near(t, "inverse", testkit.Must(decode(t, m, scores.Stream(), three)).Table, testkit.Must(decode(t, m, scores.Stream(), one)).Table, 0)

	rows, blocks, stop := testkit.Must(model.Transform(t.Context(), m, data.Stream(), three)), 0, errors.New("stop")
	err := rows.Each(t.Context(), func(matrix.Block) error {
		if blocks++; blocks == 2 {
			return stop
		}
		return nil
	})
	if !errors.Is(err, stop) || blocks != 2 {
		t.Errorf("got %v after %d blocks", err, blocks)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	rows = testkit.Must(model.Transform(ctx, m, data.Stream(), one))
	if err := rows.Each(ctx, func(matrix.Block) error { cancel(); return nil }); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled in a pass: %v", err)
	}
	values := data.Values.(*matrix.Dense[float64])
	values.Row(4999)[2], values.Row(8200)[0] = math.Inf(1), math.Inf(1)
	fails[*matrix.CellError](t, errOf(encode(t, m, data.Stream(), three)), "row 5000", "v3")
}

func (s subject) cancel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	forth, back := testkit.Must(model.Transform(ctx, s.m, s.data.Stream(), defaults)), testkit.Must(model.Inverse(ctx, s.m, s.scores.Stream(), defaults))
	cancel()
	dir := t.TempDir()
	for name, err := range map[string]error{
		"fit":       errOf(s.fit(ctx, s.data.Stream(), 0)),
		"Transform": errOf(s.m.Transform(ctx, s.data, defaults)),
		"Inverse":   errOf(s.m.Inverse(ctx, s.scores, defaults)),
		"Table":     errOf(forth.Table(ctx)),
		"WriteFile": back.WriteFile(ctx, filepath.Join(dir, "rows.csv")),
	} {
		if !errors.Is(err, context.Canceled) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	if left := testkit.Must(os.ReadDir(dir)); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func (s subject) badShape(t *testing.T) {
	k := len(s.scores.Names)
	for name, x := range map[string]matrix.Matrix{
		"nil": nil, "nil dense": (*matrix.Dense[float64])(nil), "nil sparse": (*matrix.CSR[float32])(nil), "nil table": (*matrix.Table)(nil),
		"zero table": matrix.Table{}, "no columns": matrix.NewDense[float64](2, 0, nil), "too wide": matrix.NewDense[float64](2, 6, nil),
		"too many values": matrix.NewDense(2, 5, make([]float64, 11)), "too many scores": matrix.NewDense(2, k, make([]float64, 2*k+1)),
		"too few names": named(s.data.Values, "v1", s.scores.Names[0]),
		"short labels":  matrix.Table{Block: matrix.Block{Values: s.data.Values, Labels: [][]string{{"a"}}}, LabelNames: []string{"sku"}},
	} {
		t.Run(name, func(t *testing.T) {
			fails[*matrix.ShapeError](t, errOf(s.m.Transform(t.Context(), x, defaults)))
			fails[*matrix.ShapeError](t, errOf(s.m.Inverse(t.Context(), x, defaults)))
			fails[*matrix.ShapeError](t, errOf(encode(t, s.m, matrix.TableOf(x).Stream(), defaults)))
			fails[*matrix.ShapeError](t, errOf(decode(t, s.m, matrix.TableOf(x).Stream(), defaults)))
		})
	}
	fails[*matrix.ShapeError](t, errOf(s.m.Transform(t.Context(), matrix.NewDense[float64](2, 4, nil), defaults)), "4", "5")
	fails[*matrix.ShapeError](t, errOf(encode(t, s.m, nil, defaults)))
	fails[*matrix.ShapeError](t, errOf(decode(t, s.m, nil, defaults)))
	fails[*matrix.ShapeError](t, errOf(s.fit(t.Context(), nil, 0)))
	fails[*matrix.ShapeError](t, errOf(s.fit(t.Context(), named(matrix.NewDense(3, 2, make([]float64, 9))).Stream(), 0)))

	s.data.Block = s.data.Slice(0, 0)
	if rows, cols := testkit.Must(encode(t, s.m, s.data.Stream(), defaults)).Dims(); rows != 0 || cols != k {
		t.Errorf("no rows give %d × %d scores", rows, cols)
	}
}

// The columns are moved, so that the model's place for a cell is not the file's.
func (s subject) badCell(t *testing.T) {
	expect := format.Options{Expect: s.m.Contract()}
	bad := withCell(pick(s.data, 4, 3, 2, 1, 0), 5, 1, math.Inf(-1))
	name := csvFile(t, bad)
	fails[*matrix.CellError](t, errOf(s.m.Transform(t.Context(), bad, defaults)), "row 6", `"v4"`)
	fails[*matrix.CellError](t, errOf(encode(t, s.m, sparse(bad).Stream(), defaults)), "row 6", `"v4"`)
	fails[*matrix.CellError](t, errOf(encode(t, s.m, open(t, expect, name), defaults)), name, "line 7", `"v4"`)
	fails[*matrix.CellError](t, errOf(s.m.Transform(t.Context(), testkit.Must(format.Read(t.Context(), expect, name)), defaults)), name, "line 7", `"v4"`)
	if !s.m.Contract().Partial {
		fails[*matrix.CellError](t, errOf(encode(t, s.m, bad.Stream(), matrix.TransformOptions{Missing: matrix.MissingDrop})), "row 6", `"v4"`)
	}
	name = csvFile(t, withCell(arrangements(s.scores)["reversed"], 5, len(s.scores.Names)-1, math.Inf(1)))
	fails[*matrix.CellError](t, errOf(decode(t, s.m, open(t, expect, name), defaults)), name, "line 7", s.scores.Names[0])
}

func (s subject) missing(t *testing.T) {
	gappy := withCell(pick(s.data, 4, 3, 2, 1, 0), 5, 1, math.NaN())
	name, partial := csvFile(t, gappy), s.m.Contract().Partial
	for _, policy := range []matrix.Missing{"", matrix.MissingError, matrix.MissingDrop, matrix.MissingDropFew, matrix.MissingMean, matrix.MissingFit, "other"} {
		t.Run(string(policy), func(t *testing.T) {
			opts := matrix.TransformOptions{Missing: policy}
			rows, err := model.Transform(t.Context(), s.m, open(t, format.Options{Expect: s.m.Contract()}, name), opts)
			if policy == "other" || policy.Fills() && !s.fills && (!s.averages || policy == matrix.MissingFit) || partial && policy != "" {
				fails[*matrix.OptionError](t, err, "Missing")
				return
			}
			got, err := collect(t)(rows, err)
			if policy.Fails() && !partial {
				fails[*matrix.CellError](t, err, name, "line 7", `"v4"`)
				return
			}
			near(t, "rows before", testkit.Must(got, err).Slice(0, 5).Values, s.scores.Slice(0, 5).Values, rounding)
			near(t, "rows after", got.Slice(6, 60).Values, s.scores.Slice(6, 60).Values, rounding)
			sameLabels(t, got.Table, s.data)
			want, empty := testkit.Must(s.m.Transform(t.Context(), gappy, opts)), !partial && !policy.Fills()
			for j, v := range want.Row(5) {
				if math.IsNaN(got.At(5, j)) != empty || math.IsNaN(v) != empty || math.Abs(got.At(5, j)-v) > rounding {
					t.Errorf("score %d of the incomplete row is %g, and %g in a table", j, got.At(5, j), v)
				}
			}
			if back := testkit.Must(decode(t, s.m, got.Stream(), defaults)); math.IsNaN(back.At(5, 0)) != empty {
				t.Errorf("it decodes to %g", back.At(5, 0))
			}
			if !partial { // a second pass must not count the row again
				remarked(t, testkit.Must(collect(t)(rows, nil)).remarks, "rows-incomplete", "1 incomplete row")
			}
		})
	}
}

func (s subject) write(t *testing.T) {
	dir := t.TempDir()
	name := filepath.Join(dir, "scores.parquet")
	rows := testkit.Must(model.Transform(t.Context(), s.m, open(t, format.Options{Expect: s.m.Contract()}, csvFile(t, s.data)), defaults))
	got := testkit.Must(format.Read(t.Context(), format.Options{}, testkit.Must(name, rows.WriteFile(t.Context(), name))))
	near(t, "scores", got, s.scores, rounding)
	sameLabels(t, got, s.data)
	if n, used := rows.Dims(); n != 60 || used != 5 {
		t.Errorf("it read %d × %d", n, used)
	}
	before := testkit.Must(os.ReadFile(name))
	rows = testkit.Must(model.Transform(t.Context(), s.m, withCell(s.data, 59, 0, math.Inf(1)).Stream(), defaults))
	fails[*matrix.CellError](t, rows.WriteFile(t.Context(), name))
	fails[*matrix.CellError](t, rows.WriteFile(t.Context(), filepath.Join(dir, "new.csv")))
	if left := testkit.Must(os.ReadDir(dir)); len(left) != 1 || !bytes.Equal(before, testkit.Must(os.ReadFile(name))) {
		t.Errorf("a failure changed the folder: %v", left)
	}

	// What is left of a stream that comes once must not pass for all of it.
	rows = testkit.Must(model.Transform(t.Context(), s.m, as{s.data.Stream(), matrix.Float64}, defaults))
	near(t, "first pass", testkit.Must(rows.Table(t.Context())), s.scores, rounding)
	fails[*matrix.ShapeError](t, errOf(rows.Table(t.Context())), "only once")
}

func (s subject) truncate(t *testing.T) {
	for _, k := range []int{0, 3} {
		if !bytes.Equal(testkit.Saved(testkit.Must(model.Truncate(s.m, k))), testkit.Saved(s.m)) {
			t.Errorf("k = %d changes the model", k)
		}
	}
	fails[*matrix.OptionError](t, errOf(model.Truncate(s.m, -1)))
	fails[*matrix.OptionError](t, errOf(model.Truncate(s.m, 4)))
	if s.unordered {
		fails[*matrix.OptionError](t, errOf(model.Truncate(s.m, 2)), "no order")
		fails[*matrix.ShapeError](t, errOf(decode(t, s.m, pick(s.scores, 0, 1).Stream(), defaults)))
		return
	}
	m := s.m
	for k := 2; k > 0; k-- {
		m = testkit.Must(model.Truncate(m, k))
		fails[*matrix.OptionError](t, errOf(model.Truncate(m, k+1)))
		want := pick(s.scores, columns.Count(len(s.scores.Names)-3+k)...)
		got := testkit.Must(encode(t, m, s.data.Stream(), defaults))
		if near(t, "scores", got.Table, want, rounding); !slices.Equal(got.Names, want.Names) {
			t.Errorf("the scores are named %q", got.Names)
		}
		near(t, "inverse", testkit.Must(decode(t, m, got.Stream(), defaults)).Table, testkit.Must(s.m.Inverse(t.Context(), want, defaults)), rounding)
		fails[*matrix.ShapeError](t, errOf(m.Inverse(t.Context(), s.scores, defaults)))
		fails[*matrix.ShapeError](t, errOf(decode(t, m, named(s.scores.Values).Stream(), defaults)))
	}
}
