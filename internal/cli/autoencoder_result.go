package cli

import (
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/eckart-go/eckart/autoencoder"
	"github.com/eckart-go/eckart/internal/fitted/container"
	"github.com/eckart-go/eckart/matrix"
)

const codePrefix = "Z"

func init() {
	modelKinds["autoencoder"] = modelKind{info: autoencoderInfo, codec: openAutoencoderCodec}
}

func openAutoencoderCodec(r io.Reader, opts codecOptions) (codec, error) {
	model, err := autoencoder.Load(r)
	switch {
	case err != nil:
		return codec{}, err
	case opts.k != 0 && opts.k != model.K():
		return codec{}, &matrix.OptionError{Option: "K", Problem: fmt.Sprintf("the %d parts of an autoencoder's code have no order, so it cannot be cut; train one with -k %d", model.K(), opts.k)}
	case !slices.Contains([]string{"", "error", "drop"}, opts.missing):
		return codec{}, &matrix.OptionError{Option: "Missing", Problem: "an autoencoder cannot fill gaps; give drop or error"}
	}
	return autoencoderCodec(model, opts.missing == "drop"), nil
}

func autoencoderCodec(model *autoencoder.Model, dropMissing bool) codec {
	_, cols := model.Dims()
	c := codec{names: model.Names(), cols: cols, scores: numbered(codePrefix, model.K())}
	var incomplete atomic.Int64
	c.warnings = func() []matrix.Warning {
		if incomplete.Load() == 0 {
			return nil
		}
		return []matrix.Warning{{Text: counted(int(incomplete.Load()), "incomplete row") + ": left empty", Option: "Missing"}}
	}
	c.encode = func(ctx context.Context, x matrix.Matrix) (matrix.Matrix, error) {
		codes, err := model.Transform(ctx, x, autoencoder.TransformOptions{PassMissing: dropMissing, Threads: 1})
		if err != nil {
			return nil, err
		}
		for i := range codes.Rows {
			if math.IsNaN(codes.At(i, 0)) {
				incomplete.Add(1)
			}
		}
		if _, single := x.(*matrix.Dense[float32]); !single {
			return codes, nil
		}
		narrow := matrix.NewDense[float32](codes.Rows, codes.Cols, nil)
		for i, v := range codes.Data {
			if narrow.Data[i] = float32(v); math.Abs(v) > math.MaxFloat32 {
				return nil, &matrix.ShapeError{Problem: "a code is too large for float32; give the rows as float64"}
			}
		}
		return narrow, nil
	}
	c.decode = func(ctx context.Context, codes matrix.Matrix) (*matrix.Dense[float64], error) {
		return model.Inverse(ctx, codes, autoencoder.TransformOptions{PassMissing: true, Threads: 1})
	}
	return c
}

type autoencoderResult struct {
	fitJSON                                  // its one error estimate is the standard error of the mse
	MSE               float64                `json:"mse"`
	PCAMSE            float64                `json:"pca_mse"`
	Loss              float64                `json:"loss"`
	PCALoss           float64                `json:"pca_loss"`
	HeldOut           int                    `json:"held_out_rows"`
	Hidden            []int                  `json:"hidden"`
	Activation        autoencoder.Activation `json:"activation,omitempty"`
	Tied              bool                   `json:"tied"`
	Epochs            int                    `json:"epochs"`
	BestEpoch         int                    `json:"best_epoch"`
	ExplainedVariance []float64              `json:"explained_variance,omitempty"`
	PrincipalAngles   []float64              `json:"principal_angles,omitempty"`

	model *autoencoder.Model
}

func newAutoencoderResult(model *autoencoder.Model, warnings []string) autoencoderResult {
	n, cols := model.Dims()
	mse, standardError := model.MSE()
	o, solver := model.Options(), matrix.Solver("adam")
	if len(o.Hidden) == 0 {
		solver = "gradient"
	}
	r := autoencoderResult{
		fitJSON: fitJSON{n, cols, model.K(), solver, []float64{standardError}, append([]string{}, warnings...)},
		MSE:     mse, PCAMSE: model.PCAMSE(), HeldOut: model.HeldOut(), Hidden: append([]int{}, o.Hidden...), Activation: o.Activation, Tied: o.Tied,
		Epochs: len(model.History()), BestEpoch: model.BestEpoch(),
		ExplainedVariance: model.ExplainedVariance(), PrincipalAngles: model.PrincipalAngles(), model: model,
	}
	r.Loss, r.PCALoss = model.Loss()
	return r
}

// kind lists what defines the network.
func (r autoencoderResult) kind() []string {
	o := r.model.Options()
	kind := []string{"linear"}
	if len(r.Hidden) > 0 {
		kind = []string{"hidden " + strings.Trim(fmt.Sprint(r.Hidden), "[]"), string(r.Activation)}
	}
	if r.Tied {
		kind = append(kind, "tied")
	}
	if o.Scale {
		kind = append(kind, "scaled")
	}
	return kind
}

func (r autoencoderResult) print(p *page) {
	o := r.model.Options()
	p.linef("Autoencoder of %s and %s, with a code of %d (%s)", counted(r.Rows, "row"), counted(r.Columns, "variable"), r.K, strings.Join(r.kind(), ", "))
	p.blank()
	if r.Epochs > 0 {
		p.table("r", append([][]string{{"epoch", "training loss", "held-out loss", ""}}, r.milestones()...))
		p.blank()
	}
	if r.BestEpoch == 0 {
		p.linef("No epoch improved on the first weights, so those are kept.")
		p.blank()
	}
	if r.ExplainedVariance != nil {
		p.table("lr", append([][]string{{"recovered", "variance"}}, abridge(r.K, func(i int) []string {
			return []string{fmt.Sprint(pcaPrefix, i+1), number(r.ExplainedVariance[i])}
		})...))
		p.linef("Principal angles to PCA's subspace: %.2g to %.2g degrees", r.PrincipalAngles[0], r.PrincipalAngles[r.K-1])
		p.blank()
	}
	p.linef("Mean squared error per entry, on %s", counted(r.HeldOut, "held-out row"))
	table := [][]string{{"", "autoencoder", "PCA", "ratio"}, {"in the input's units", number(r.MSE), number(r.PCAMSE), ratio(r.MSE, r.PCAMSE)}}
	if o.Scale {
		table = append(table, []string{"scaled, as trained", number(r.Loss), number(r.PCALoss), ratio(r.Loss, r.PCALoss)})
	}
	p.table("lr", table)
}

func ratio(a, b float64) string {
	if b == 0 {
		return ""
	}
	return fmt.Sprintf("%#.4g", a/b)
}

// milestones lists the losses of about ten epochs, among them the first, the
// best and the last.
func (r autoencoderResult) milestones() (table [][]string) {
	every := (r.Epochs + 9) / 10
	for i, epoch := range r.model.History() {
		row := []string{fmt.Sprint(i + 1), number(epoch.Training), number(epoch.HeldOut)}
		if i+1 == r.BestEpoch {
			table = append(table, append(row, "kept"))
		} else if i == 0 || (i+1)%every == 0 || i+1 == r.Epochs {
			table = append(table, row)
		}
	}
	return table
}

type autoencoderInfoResult struct {
	container.Header
	autoencoderResult
	Names       []string `json:"names"`
	Scale       bool     `json:"scale"`
	Interrupted bool     `json:"interrupted"`
}

func autoencoderInfo(r io.Reader, header container.Header) (result, error) {
	model, err := autoencoder.Load(r)
	if err != nil {
		return nil, err
	}
	return autoencoderInfoResult{header, newAutoencoderResult(model, warningTexts(model.Warnings())), model.Names(), model.Options().Scale, model.Interrupted()}, nil
}

func (r autoencoderInfoResult) print(p *page) {
	printHeader(p, r.Header)
	r.autoencoderResult.print(p)
	if r.Interrupted {
		p.linef("The training was interrupted.")
	}
	for _, warning := range r.Warnings {
		p.linef("The fit warned: %s", warning)
	}
}
