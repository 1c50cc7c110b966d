package bridge

import (
	"context"
	"math"

	"github.com/eckart-go/eckart/nmf"
)

// nmf finds the parts of the request's rows.
func (j *job) nmf(ctx context.Context) error {
	opts := nmf.Options{Threads: j.Threads}
	rows, err := prepare(ctx, j, &opts)
	if err != nil {
		return err
	}
	m, err := nmf.FitStream(ctx, rows, opts)
	if err == nil {
		j.deliver(m)
	}
	return err
}

func (j *job) describeParts(m *nmf.Model) {
	loss := m.FrobeniusError()
	if m.Options().Loss == nmf.KL {
		loss = math.Sqrt(2 * m.Divergence())
	}
	j.setDense("components", m.Components())
	setVector(&j.reply, "shares", m.Shares())
	j.setFloat("reconstruction_error", loss)
	j.setFloat("frobenius_error", m.FrobeniusError())
	j.setFloat("best_frobenius_error", m.BestFrobeniusError())
	j.setFloat("residual", m.Residual())
	setValue(&j.reply, "iterations", m.Iterations())
	setValue(&j.reply, "converged", m.Converged())
	j.Values["options"] = settingsOf(m.Options())
}
