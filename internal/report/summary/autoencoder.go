package summary

import (
	"fmt"
	"strings"

	"github.com/eckart-go/eckart/autoencoder"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

type autoencoderResult struct {
	fitJSON                                  // its one error estimate is the standard error of the mse
	MSE               float64                `json:"mse"`
	PCAMSE            float64                `json:"pca_mse"`
	Loss              float64                `json:"loss"`
	PCALoss           float64                `json:"pca_loss"`
	HeldOut           int                    `json:"held_out_rows"`
	Tested            int                    `json:"tested_rows"`
	Hidden            []int                  `json:"hidden"`
	Activation        autoencoder.Activation `json:"activation,omitempty"`
	Tied              bool                   `json:"tied"`
	Epochs            int                    `json:"epochs"`
	BestEpoch         int                    `json:"best_epoch"`
	ExplainedVariance []float64              `json:"explained_variance,omitempty"`
	PrincipalAngles   []float64              `json:"principal_angles,omitempty"`

	model *autoencoder.Model
}

// Autoencoder is the result of training one.
func Autoencoder(model *autoencoder.Model) Result {
	n, cols := model.Dims()
	mse, standardError := model.MSE()
	o, solver := model.Options(), matrix.Solver("adam")
	if len(o.Hidden) == 0 {
		solver = "gradient"
	}
	r := autoencoderResult{
		fitJSON: fitJSON{n, cols, model.K(), solver, []float64{standardError}, listed(model.Names())},
		MSE:     mse, PCAMSE: model.PCAMSE(), HeldOut: model.HeldOut(), Tested: model.Tested(), Hidden: append([]int{}, o.Hidden...), Activation: o.Activation, Tied: o.Tied,
		Epochs: len(model.History()), BestEpoch: model.BestEpoch(),
		ExplainedVariance: model.ExplainedVariance(), PrincipalAngles: model.PrincipalAngles(), model: model,
	}
	r.Loss, r.PCALoss = model.Loss()
	return r
}

func (r autoencoderResult) print(p *page) {
	o := r.model.Options()
	p.linef("Autoencoder of %s and %s, with a code of %d (%s)", run.Counted(r.Rows, "row"), run.Counted(r.Columns, "variable"), r.K, strings.Join(Network(o), ", "))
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
			return []string{fmt.Sprint("PC", i+1), Number(r.ExplainedVariance[i])}
		})...))
		p.linef("Principal angles to PCA's subspace: %.2g to %.2g degrees", r.PrincipalAngles[0], r.PrincipalAngles[r.K-1])
		p.blank()
	}
	rows := run.Counted(r.Tested, "held-out row")
	if r.Tested < r.HeldOut {
		rows += " that did not choose the epoch"
	}
	p.linef("Mean squared error per entry, on %s", rows)
	table := [][]string{{"", "autoencoder", "PCA", "ratio"}, {"in the input's units", Number(r.MSE), Number(r.PCAMSE), ratio(r.MSE, r.PCAMSE)}}
	if o.Scale {
		table = append(table, []string{"scaled, as trained", Number(r.Loss), Number(r.PCALoss), ratio(r.Loss, r.PCALoss)})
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
		row := []string{fmt.Sprint(i + 1), Number(epoch.Training), Number(epoch.HeldOut)}
		if i+1 == r.BestEpoch {
			table = append(table, append(row, "kept"))
		} else if i == 0 || (i+1)%every == 0 || i+1 == r.Epochs {
			table = append(table, row)
		}
	}
	return table
}

type autoencoderInfo struct {
	Scale       bool `json:"scale"`
	Interrupted bool `json:"interrupted"`
}

func (r autoencoderInfo) print(p *page) {
	if r.Interrupted {
		p.linef("The training was interrupted.")
	}
}

// Network lists what defines the network.
func Network(o autoencoder.Options) []string {
	kind := []string{"linear"}
	if len(o.Hidden) > 0 {
		kind = []string{"hidden " + strings.Trim(fmt.Sprint(o.Hidden), "[]"), string(o.Activation)}
	}
	if o.Tied {
		kind = append(kind, "tied")
	}
	if o.Scale {
		kind = append(kind, "scaled")
	}
	return kind
}
