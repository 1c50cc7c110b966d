package bridge

import (
	"context"

	"github.com/eckart-go/eckart/kpca"
)

// kpca fits a kernel PCA. Its default γ is scikit-learn's, 1 over the number of columns.
func (j *job) kpca(ctx context.Context) error {
	opts := kpca.Options{Threads: j.Threads}
	rows, err := prepare(ctx, j, &opts)
	if err != nil {
		return err
	}
	if opts.Gamma == 0 && opts.Kernel != kpca.Linear && opts.Kernel != kpca.Cosine {
		opts.Gamma = 1 / float64(max(rows.Schema().Cols, 1))
	}
	if len(rows.Schema().Sources) > 0 { // KernelPCA has no parameter with which to answer a stop
		opts.Matrix = "rows"
	}
	m, err := kpca.FitStream(ctx, rows, opts)
	if err == nil {
		j.deliver(m)
		j.setDense("fit_scores", m.Scores())
	}
	return err
}

func (j *job) describeKernel(m *kpca.Model) {
	setVector(&j.reply, "values", m.Eigenvalues())
	setVector(&j.reply, "error_estimates", m.ErrorEstimates())
	setValue(&j.reply, "solver", m.Solver())
	options := m.Options()
	j.Values["options"] = settingsOf(options)
	if options.Gamma != 0 {
		j.setFloat("gamma", options.Gamma)
	}
	if options.Coef0 != nil {
		j.setFloat("coef0", *options.Coef0)
	}
}
