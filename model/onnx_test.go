package model_test

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/eckart-go/eckart/autoencoder"
	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/model"
	"github.com/eckart-go/eckart/pca"
)

// runGraphs checks each NAME.onnx against the specification, and compares what it
// makes of NAME.rows.npy with NAME.want.npy.
const runGraphs = `
import glob, json
import numpy as np, onnx, onnxruntime

options = onnxruntime.SessionOptions()
options.intra_op_num_threads = 1
for path in sorted(glob.glob("*.onnx")):
    onnx.checker.check_model(path, full_check=True)
    session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    rows, want = np.load(path[:-4] + "rows.npy").astype("float32"), np.load(path[:-4] + "want.npy")
    (got,) = session.run(["scores"], {"rows": rows})
    assert got.shape == want.shape and session.run(None, {"rows": rows[:1]})[0].shape == want[:1].shape, path
    if want.dtype.kind == "f":
        # Sums of so many terms, each rounded a few times.
        bound = 4 * rows.shape[1] * np.finfo("float32").eps * np.nanmax(abs(want))
        assert got.dtype == "float32" and np.allclose(got, want, rtol=0, atol=bound, equal_nan=True), (path, np.nanmax(abs(got - want)), bound)
    else:
        assert got.dtype == want.dtype and (got == want).all(), path
    if path == "cells.onnx":
        assert 0 < np.isnan(got[:, 0]).sum() < len(got) / 2
        assert json.loads(session.get_modelmeta().custom_metadata_map["columns"])[:2] == ["MT-0", "g1"]
    print(path)
`

// cellCounts has a mitochondrial gene, and a last gene that only one cell has.
func cellCounts() matrix.Table {
	x, random := matrix.NewDense[float64](80, 24, nil), rand.New(rand.NewPCG(1, 2))
	names := []string{"MT-0"}
	for j := 1; j < x.Cols; j++ {
		names = append(names, fmt.Sprint("g", j))
	}
	for i := range x.Rows {
		for j := range x.Cols - 1 {
			x.Row(i)[j] = math.Floor(random.ExpFloat64() * float64(1+(i%3+j)%4))
		}
	}
	x.Row(3)[x.Cols-1] = 40
	return named(x, names...)
}

func rounded(x matrix.Matrix, change func(float64) float64) matrix.Table {
	rows, cols := x.Dims()
	values := flat(x)
	for i, v := range values {
		values[i] = float64(float32(change(v)))
	}
	return named(matrix.NewDense(rows, cols, values))
}

func TestONNXRuntimeGivesTheScores(t *testing.T) {
	python, dir, ctx := testkit.Python(t, "onnx, onnxruntime"), t.TempDir(), t.Context()
	graphs := 0
	add := func(name string, m model.Model, x matrix.Table) {
		var graph bytes.Buffer
		path := filepath.Join(dir, name)
		testkit.Must(0, model.WriteONNX(ctx, &graph, m))
		testkit.Must(0, os.WriteFile(path+".onnx", graph.Bytes(), 0o600))
		testkit.Must(0, format.Write(path+".rows.npy", x, format.WriteOptions{}))
		testkit.Must(0, testkit.Must(model.Transform(ctx, m, x.Stream(), defaults)).WriteFile(ctx, path+".want.npy"))
		graphs++
	}
	counts, normal := cellCounts(), testkit.Normal[float64](1, 80, 24)
	plain, blank := rounded(normal, func(v float64) float64 { return v }), cellCounts()
	clear(blank.Values.(*matrix.Dense[float64]).Row(5))
	type steps = matrix.Preprocess
	for name, c := range map[string]struct {
		x    matrix.Table
		opts pca.Options
	}{
		"far":   {rounded(normal, func(v float64) float64 { return 1e6 + v }), pca.Options{Scale: true, Whiten: true}},
		"huge":  {rounded(normal, func(v float64) float64 { return 1e25 * v }), pca.Options{UnitOutput: true, Preprocess: steps{Normalize: matrix.NormL2}}},
		"tiny":  {rounded(counts, func(v float64) float64 { return 1e-7 * v }), pca.Options{NoCenter: true, Preprocess: steps{Log1p: true, Values: matrix.ValuesCounts}}},
		"words": {blank, pca.Options{Preprocess: steps{Log1p: true, TFIDF: true, Normalize: matrix.NormL2}}},
		"clr":   {counts, pca.Options{Preprocess: steps{CLR: true, MinCells: 3, TopVariable: 12}}},
		"cells": {counts, pca.Options{Scale: true, Preprocess: steps{
			MinGenes: 12, MaxGenes: 19, MinCells: 3, MaxMito: 0.1, Normalize: matrix.NormTotal, Log1p: true, TopVariable: 12, Clip: 1.5,
		}}},
	} {
		c.opts.K = 5
		add(name, testkit.Must(pca.Fit(ctx, c.x, c.opts)), c.x)
	}
	add("hellinger", testkit.Must(pca.Fit(ctx, counts, pca.Options{K: 5, Preprocess: steps{Hellinger: true}})), blank)
	opts := pca.Options{K: 11, Whiten: true, UnitOutput: true}
	m := testkit.Must(pca.Fit(ctx, plain, opts))
	add("aligned", testkit.Must(m.Align(ctx, testkit.Must(pca.Fit(ctx, plain.Slice(0, 60).Values, opts)))), plain)
	for _, codes := range []matrix.Codes{matrix.CodesInt8, matrix.CodesBit} {
		add(string(codes), testkit.Must(m.Quantize(ctx, plain.Stream(), pca.QuantizeOptions{Codes: codes})), plain)
	}
	add("bytes", testkit.Must(testkit.Must(m.Truncate(8)).Quantize(ctx, plain.Stream(), pca.QuantizeOptions{Codes: matrix.CodesBit})), plain)
	for _, activation := range []autoencoder.Activation{autoencoder.ReLU, autoencoder.SiLU, autoencoder.Tanh, autoencoder.Sigmoid} {
		add(string(activation), testkit.Must(autoencoder.Fit(ctx, counts, autoencoder.Options{K: 3, Hidden: []int{9, 6}, Activation: activation, Scale: true, Epochs: 2})), counts)
	}
	five := rounded(testkit.Normal[float64](2, 4, 5), math.Abs)
	add("svd", testkit.Must(model.LoadFile(released+"svd-1.npz")), five)
	add("concepts", testkit.Must(model.Truncate(testkit.Must(model.LoadFile(released+"concepts-1.npz")), 1)), five)

	command := exec.CommandContext(ctx, python, "-c", runGraphs)
	command.Dir = dir
	if output, err := command.CombinedOutput(); err != nil || bytes.Count(output, []byte(".onnx\n")) != graphs {
		t.Fatalf("%s%v", output, err)
	}
}

func TestWhatONNXCannotHoldIsRefusedByName(t *testing.T) {
	ctx, counts := t.Context(), cellCounts()
	filtered := testkit.Must(pca.Fit(ctx, counts, pca.Options{K: 2, Preprocess: matrix.Preprocess{MinGenes: 12}}))
	for words, m := range map[string]model.Model{
		"step vst":                    testkit.Must(pca.Fit(ctx, rounded(counts, func(v float64) float64 { return 1 + 9*v }), pca.Options{K: 2, Preprocess: matrix.Preprocess{VST: true}})),
		"predicts ratings":            testkit.Must(model.LoadFile(released + "concepts-ratings-1.npz")),
		"filters cells and quantizes": testkit.Must(filtered.Quantize(ctx, counts.Stream(), pca.QuantizeOptions{Codes: matrix.CodesInt8})),
		"beyond the range of float32": testkit.Must(pca.Fit(ctx, matrix.NewDense(3, 1, []float64{1e50, 2e50, 4e50}), pca.Options{})),
	} {
		fails[*matrix.ModelError](t, model.WriteONNX(ctx, io.Discard, m), words)
	}
}
