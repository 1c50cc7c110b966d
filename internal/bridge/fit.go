package bridge

import (
	"cmp"
	"context"
	"slices"

	"github.com/eckart-go/eckart/internal/solve/convention"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/model"
	"github.com/eckart-go/eckart/pca"
	"github.com/eckart-go/eckart/svd"
)

// pcaSettings are the options of a fit, and of what follows it.
type pcaSettings struct {
	pca.Options
	Recipe   string
	Align    *pca.Model
	Quantize matrix.Codes
	Metric   pca.Metric // for Quantize
}

func (j *job) pcaSettings() (s pcaSettings, err error) {
	s.Threads = j.Threads
	if err := apply(j.Options, &s); err != nil {
		return s, err
	}
	if s.Recipe != "" {
		s.Options = s.With(pca.CellRecipe(), j.Options.has)
	}
	err = cmp.Or(convention.CheckChoice("Recipe", s.Recipe, "cells"), convention.CheckChoice("Quantize", s.Quantize, matrix.CodesInt8, matrix.CodesBit))
	if err != nil || s.Align == nil {
		return s, err
	}
	var remarks []matrix.Remark
	s.Options, remarks, err = s.Like(s.Align)
	j.say(remarks)
	return s, cmp.Or(err, s.Align.CheckCodes(s.Quantize))
}

// pca fits the request's rows or its summary.
func (j *job) pca(ctx context.Context) error {
	s, err := j.pcaSettings()
	if err != nil {
		return err
	}
	summary, err := j.summary(ctx, s.Options, false)
	if err != nil {
		return err
	}
	var m *pca.Model
	var rows matrix.Dataset
	if summary != nil {
		m, err = pca.FitSummary(ctx, summary, s.Options)
	} else if rows, err = j.open(ctx, matrix.Contract{}); err == nil {
		m, err = pca.FitStream(ctx, rows, s.Options)
	}
	if err == nil {
		err = m.Prepare(ctx)
	}
	if err == nil && s.Align != nil {
		m, err = m.Align(ctx, s.Align)
	}
	if err == nil {
		m, err = m.Quantize(ctx, rows, pca.QuantizeOptions{Codes: s.Quantize, Metric: s.Metric, Seed: s.Seed, Threads: s.Threads})
	}
	if err == nil {
		j.deliver(m)
	}
	return err
}

// truncated fits an SVD model, and finds the variances of its scores. From a
// summary, the model is a PCA that does not centre.
func (j *job) truncated(ctx context.Context) error {
	opts := svd.Options{Threads: j.Threads, NoU: true}
	if err := apply(j.Options, &opts); err != nil {
		return err
	}
	uncentred := pca.Options{
		K: opts.K, Variance: opts.Energy, NoCenter: true, NoHeldOut: true, Preprocess: opts.Preprocess, Sign: opts.Sign,
		Tol: opts.Tol, RankTol: opts.RankTol, Solver: opts.Solver, Threads: j.Threads,
	}
	summary, err := j.summary(ctx, uncentred, false)
	if err != nil {
		return err
	}
	if summary != nil {
		m, err := pca.FitSummary(ctx, summary, uncentred)
		if err != nil {
			return err
		}
		j.deliver(m)
		return j.setVariances(summary.Variances(m.Components()))
	}
	rows, err := j.open(ctx, matrix.Contract{})
	if err != nil {
		return err
	}
	result, err := svd.DecomposeStream(ctx, rows, opts)
	if err != nil {
		return err
	}
	m, err := result.Model()
	if err != nil {
		return err
	}
	j.deliver(m)
	return j.setVariances(m.Variances(ctx, rows, j.Threads))
}

func (j *job) setVariances(scores []float64, total float64, err error) error {
	shares := make([]float64, len(scores))
	for i, variance := range scores {
		shares[i] = variance / cmp.Or(total, 1)
	}
	j.Arrays = slices.DeleteFunc(j.Arrays, func(a array) bool { return a.Name == "explained_variance" || a.Name == "explained_variance_ratio" })
	setVector(&j.reply, "explained_variance", scores)
	setVector(&j.reply, "explained_variance_ratio", shares)
	return err
}

func (j *job) summarize(ctx context.Context) error {
	s, err := j.pcaSettings()
	if err != nil {
		return err
	}
	summary, err := j.summary(ctx, s.Options, true)
	if err == nil {
		j.deliver(summary)
	}
	return err
}

// summary merges the request's model, the summaries among its files, and its other
// rows. Unless it is needed, it is nil if there are only rows.
func (j *job) summary(ctx context.Context, opts pca.Options, needed bool) (earlier *pca.Summary, err error) {
	if j.Model != 0 {
		if earlier, err = contentOf[*pca.Summary](j.Model, "a summary"); err != nil || j.Data == nil {
			return earlier, err
		}
	}
	files := j.Data.names()
	if earlier == nil && !needed && !slices.ContainsFunc(files, model.IsSummary) {
		return nil, nil
	}
	if files != nil {
		read, err := j.reading(matrix.Contract{})
		if err != nil {
			return nil, err
		}
		total, remarks, err := model.Summarize(ctx, model.Parts{Earlier: earlier, Files: files, Read: read}, opts)
		j.say(remarks)
		return total, err
	}
	rows, err := j.open(ctx, matrix.Contract{})
	switch {
	case err != nil:
		return nil, err
	case earlier != nil:
		return earlier.Add(ctx, rows, opts)
	}
	return pca.Summarize(ctx, rows, opts)
}
