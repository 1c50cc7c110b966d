package bridge

import (
	"context"
	"strings"

	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/dataset/scratch"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/model"
	"github.com/eckart-go/eckart/pca"
)

type application func(context.Context, model.Model, matrix.Stream, matrix.TransformOptions) (*model.Rows, error)

func (j *job) transform(ctx context.Context) error {
	m, err := contentOf[model.Model](j.Model, "a model that encodes rows")
	if err != nil {
		return err
	}
	return j.run(ctx, model.Transform, m, m.Contract())
}

func (j *job) inverse(ctx context.Context) error {
	m, err := contentOf[model.Model](j.Model, "a model that encodes rows")
	if err != nil {
		return err
	}
	return j.run(ctx, model.Inverse, m, matrix.Contract{LabelNames: m.Contract().LabelNames})
}

func (j *job) logDensity(ctx context.Context) error {
	m, err := contentOf[*pca.Model](j.Model, "a PCA")
	if err != nil {
		return err
	}
	return j.run(ctx, model.Transform, density{m}, m.Contract())
}

// density is a model whose one score is the logarithm of a PCA's density.
type density struct{ model.Model }

func (d density) Contract() matrix.Contract {
	c := d.Model.Contract()
	c.Scores, c.Codes = []string{"log_density"}, ""
	return c
}

func (d density) Transform(ctx context.Context, x matrix.Matrix, opts matrix.TransformOptions) (*matrix.Dense[float64], error) {
	logs, err := d.Model.(*pca.Model).Density().Log(ctx, x, opts)
	return matrix.NewDense(len(logs), 1, logs), err
}

func (j *job) covariance(ctx context.Context) error {
	m, err := contentOf[*pca.Model](j.Model, "a PCA")
	if err != nil {
		return err
	}
	find := m.Density().Covariance
	if j.Op == "precision" {
		find = m.Density().Precision
	}
	c, err := find(ctx)
	j.setDense("result", c)
	return err
}

// run applies a model to the request's rows.
func (j *job) run(ctx context.Context, how application, m model.Model, expect matrix.Contract) error {
	opts := matrix.TransformOptions{Threads: j.Threads}
	if err := apply(j.Options, &opts); err != nil {
		return err
	}
	data, err := j.open(ctx, expect)
	if err != nil {
		return err
	}
	rows, err := how(ctx, m, data, opts)
	if err != nil {
		return err
	}
	switch {
	case j.Out != nil && j.Out.Type == "f4", j.Out == nil && rows.Schema().Element == matrix.Float32:
		err = collect[float32](ctx, j, rows)
	case j.Out == nil || j.Out.Type == "f8":
		err = collect[float64](ctx, j, rows)
	default:
		err = badRequest("results are f4 or f8")
	}
	j.say(rows.Remarks())
	return err
}

// collect puts the results into the caller's buffer or, without one, into the reply.
func collect[T matrix.Float](ctx context.Context, j *job, rows *model.Rows) (err error) {
	schema := rows.Schema()
	var out []T
	if j.Out != nil {
		if out, err = numbers[T](j, *j.Out); err != nil {
			return err
		}
	}
	result := array{Name: "result", Type: typeName[T](), Shape: []int{0, schema.Cols}}
	var labels []string
	err = rows.Each(ctx, func(b matrix.Block) error {
		size := b.Len() * schema.Cols
		if j.Out == nil {
			if err := run.Take(ctx, "holding the results", 2*float64(size*scratch.SizeOf[T]())); err != nil { // the caller takes a copy
				return err
			}
			out = make([]T, size)
			result.pieces = append(result.pieces, scratch.Bytes(out))
		}
		if len(out) < size {
			return badRequest("the buffer for the results is too small")
		}
		if j.Labels && len(b.Labels) > 0 {
			if err := run.Take(ctx, "holding the labels", dataset.Growth*dataset.TextBytes(b.Labels[schema.ID])); err != nil {
				return err
			}
			for _, label := range b.Labels[schema.ID] {
				labels = append(labels, strings.Clone(label))
			}
		}
		store(out[:size], b.Values)
		out, result.Shape[0] = out[size:], result.Shape[0]+b.Len()
		return nil
	})
	if j.Out == nil {
		j.Arrays = append(j.Arrays, result)
	}
	if labels != nil {
		setValue(&j.reply, "labels", labels)
		setValue(&j.reply, "label_name", schema.LabelNames[schema.ID])
		setValue(&j.reply, "label_type", string(schema.Layout.Labels[schema.LabelNames[schema.ID]]))
	}
	return err
}

func store[T matrix.Float](dst []T, m matrix.Matrix) {
	rows, cols := m.Dims()
	same, _ := m.(*matrix.Dense[T])
	wide := make([]float64, cols)
	for i := range rows {
		if same != nil {
			copy(dst[i*cols:], same.Row(i))
		} else {
			m.CopyRow(wide, i)
			convert(dst[i*cols:], 1, wide, 0, 1, cols)
		}
	}
}
