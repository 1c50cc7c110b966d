package model_test

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/model"
	"github.com/eckart-go/eckart/pca"
)

func TestSummariesAndFilesAreOneDataSet(t *testing.T) {
	ctx, all, dir := t.Context(), sample(30, 4), t.TempDir()
	third := func(i int) matrix.Table {
		part := all
		part.Block = all.Slice(10*i, 10*i+10)
		return part
	}
	logged := pca.Options{Preprocess: matrix.Preprocess{Log1p: true, Values: matrix.ValuesCounts}}
	earlier := testkit.Must(pca.Summarize(ctx, third(0).Stream(), logged))
	saved, rows, other := filepath.Join(dir, "saved.npz"), filepath.Join(dir, "rows.csv"), filepath.Join(dir, "other.csv")
	if err := errors.Join(model.SaveFile(saved, testkit.Must(pca.Summarize(ctx, third(1).Stream(), logged))),
		format.Write(rows, pick(third(2), 3, 2, 1, 0), format.WriteOptions{}), format.Write(other, pick(third(2), 0, 1, 2, -1), format.WriteOptions{})); err != nil {
		t.Fatal(err)
	}
	read := format.Options{ID: []string{"sku"}}

	// The new rows get the logarithm without being told.
	total, remarks, err := model.Summarize(ctx, model.Parts{Earlier: earlier, Files: []string{rows, saved}, Read: read}, pca.Options{})
	if err != nil || remarks != nil {
		t.Fatal(remarks, err)
	}
	added := testkit.Must(testkit.Must(earlier.Add(ctx, third(1).Stream(), pca.Options{})).Add(ctx, third(2).Stream(), pca.Options{}))
	for name, s := range map[string]*pca.Summary{"files": total, "streams": added} {
		testkit.Near(t, name, testkit.Must(pca.FitSummary(ctx, s, pca.Options{})).SingularValues(), testkit.Must(pca.Fit(ctx, all, logged)).SingularValues(), 1e-9)
	}

	if _, remarks, err := model.Summarize(ctx, model.Parts{Files: []string{saved, saved}, Read: format.Options{Threads: 2}}, pca.Options{}); err != nil || len(remarks) != 1 || remarks[0].Code != "file-repeated" {
		t.Errorf("a summary given twice gave %v and %v", remarks, err)
	}
	if _, _, err := model.Summarize(ctx, model.Parts{Files: []string{saved}, Read: read}, pca.Options{}); !errors.Is(err, model.ErrNothingToRead) {
		t.Errorf("options with nothing to read gave %v", err)
	}
	if _, _, err := model.Summarize(ctx, model.Parts{Files: []string{saved, other}, Read: read}, pca.Options{}); err == nil || !strings.Contains(err.Error(), "other.csv: it cannot be merged with "+saved) {
		t.Errorf("other columns gave %v", err)
	}
	if _, _, err := model.Summarize(ctx, model.Parts{}, pca.Options{}); err == nil {
		t.Error("no parts gave a summary")
	}
}
