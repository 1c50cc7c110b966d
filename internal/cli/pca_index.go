package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/pca"
)

// indexFlags are the flags of pca that make its scores fit for a search index.
type indexFlags struct {
	align string
	codes matrix.Codes
	old   *pca.Model
}

func (f *indexFlags) add(command *cobra.Command) {
	fileFlag(command, reads, &f.align, "align", "rotate and shift the scores onto those of this older model, and take its options")
	wordFlag(command, &f.codes, "quantize", "turn each score into a byte or a bit", "int8", "bit")
}

// memory returns about how many bytes the flags need after a fit of k components to such rows.
func (f *indexFlags) memory(k int, schema matrix.Schema) (need float64) {
	if f.old != nil {
		need = f.old.AlignNeed()
	}
	if f.codes != "" {
		need += pca.QuantizeOptions{}.Need(k, schema.Cols)
	}
	return need
}

// prepareIndex checks the flags on neighbours before the fit, and gives it the old model's options.
func (r *pcaRun) prepareIndex() (err error) {
	f, recall := &r.index, r.meaning.recall
	switch {
	case recall.Neighbors == 0 && (recall.Sample > 0 || recall.Metric != "" && f.codes == ""):
		return errNoRecall
	case r.opts.Matrix == pca.MatrixCovariance && (f.align != "" || f.codes != ""):
		return usagef("--align and --quantize change the scores, and a covariance matrix gives none")
	case f.align == "":
		return nil
	}
	if f.old, err = loadModel[*pca.Model](r.app, f.align, "pca"); err != nil {
		return err
	}
	var remarks []matrix.Remark
	r.opts, remarks, err = r.opts.Like(f.old)
	if err = cmp.Or(err, f.old.CheckCodes(f.codes)); err != nil {
		return about(f.align, err)
	}
	r.say(remarks...)
	return nil
}

// fitIndex aligns and quantizes a model as asked. The data is nil after summaries.
func (r *pcaRun) fitIndex(ctx context.Context, m *pca.Model, data matrix.Stream) (_ *pca.Model, err error) {
	f := r.index
	if f.old != nil {
		if m, err = m.Align(ctx, f.old); err != nil {
			return nil, about(f.align, err)
		}
	}
	if f.codes != "" && data != nil {
		r.pass("calibrating")
	}
	if m, err = m.Quantize(ctx, data, pca.QuantizeOptions{Codes: f.codes, Metric: r.meaning.recall.Metric, Seed: r.seed, Threads: r.threads}); err != nil {
		return nil, err
	}
	if f.old != nil && f.old.Contract().Codes == m.Contract().Codes {
		r.meaning.recall.Index = f.old
	}
	r.say(m.Remarks()...)
	return m, nil
}
