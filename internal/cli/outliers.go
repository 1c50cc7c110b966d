package cli

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/spf13/cobra"

	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/pca"
)

func init() { register(outliersCommand) }

func outliersCommand(a *app) *cobra.Command {
	var input format.Options
	var output string
	opts := pca.MonitorOptions{Confidence: .99, Threads: 1}
	command := &cobra.Command{
		Use:   "outliers MODEL FILE",
		Short: "Find the rows that do not fit a PCA model",
		Long: "Measure each row by T², its distance within the components, and Q, its distance from them.\n" +
			"The limits depend on the model alone. A row above either is an outlier.",
		Example: "  eckart pca examples/wine.csv --scale -k 3 --model wine.npz\n  eckart outliers wine.npz examples/wine.csv --training -o outliers.csv",
		Args:    arguments(false, "MODEL", "FILE"),
		RunE: a.run(func(ctx context.Context, args []string) error {
			if err := a.planWithModel(args, output); err != nil {
				return err
			}
			model, err := loadModel(a, args[0], pca.Load)
			if err != nil {
				return err
			}
			monitor, err := model.Monitor(opts)
			if err != nil {
				return about(args[0], err)
			}
			r := newOutliersResult(model, monitor, opts)
			input.Wanted, input.WantedCols, input.WantedLabels, input.OnePass = model.Names(), r.Columns, model.LabelNames(), true
			reader, err := a.open(ctx, input, args[1])
			if err != nil {
				return err
			}
			if err := a.monitor(ctx, reader, monitor, output, r); err != nil {
				return err
			}
			if r.Warnings = a.remarks(reader); r.QLimit == nil {
				r.Warnings = append(r.Warnings, a.warnAll(noQ(model))...)
			}
			r.rank()
			return a.finish(r)
		}),
	}
	outputFlag(command, &output, "write each row's t2, q, outlier (0 or 1) and the variables that add most")
	command.Flags().Var(floatValue(&opts.Confidence, func(v float64) bool { return v >= .5 && v < 1 }, "give a number from 0.5 to below 1, such as 0.99"),
		"confidence", "the share of normal rows within each limit (default 0.99)")
	command.Flags().BoolVar(&opts.Training, "training", false, "the rows are those of the fit, which have a lower T² limit")
	wordFlag(command, &opts.Missing, "missing", "what to do with an incomplete row (default error)", "fit", "mean", "drop", "error")
	inputFlags(command, &input)
	return command
}

// noQ says why Q has no limit.
func noQ(model *pca.Model) []matrix.Warning {
	text := "k equals the rank of the fit, so no variance is left to judge Q by and only T² counts; fit fewer components to use Q"
	if _, exact := model.Rank(); !exact {
		text = "k equals the rank of the fit as far as its solver could tell, so only T² counts; to use Q, fit fewer components, or with --solver qr"
	}
	return []matrix.Warning{{Text: text}}
}

// monitor scores a stream's rows, tallies them in r, and writes them if asked.
func (a *app) monitor(ctx context.Context, stream matrix.Stream, monitor *pca.Monitor, output string, r *outliersResult) error {
	schema := stream.Schema()
	from, err := columns.Match(r.names, r.Columns, schema.Names, schema.Cols)
	if err != nil {
		return err
	}
	var writer *format.Writer
	if output != "" {
		writer, err = a.create(output, matrix.Schema{
			Rows: schema.Rows, Cols: 3, Names: []string{"t2", "q", "outlier"},
			LabelNames: slices.Concat(schema.LabelNames, []string{"t2_variable", "q_variable"}),
		})
		if err != nil {
			return err
		}
	}
	order, workers := columns.NewOrder(from, schema.Cols), par.Threads(a.threads)
	labels, distances := make([][][]string, workers), make([][]pca.Distance, workers)
	work := func(worker int, b matrix.Block, first int) (err error) {
		labels[worker] = b.Labels
		distances[worker], err = monitor.Score(ctx, order.Apply(b.Values))
		return inStream(err, first, order)
	}
	commit := func(worker int) error {
		block := r.add(distances[worker], labels[worker])
		if writer == nil {
			return nil
		}
		return writer.Write(block)
	}
	return dataset.Segments{Stream: stream, Labels: true}.Each(ctx, a.threads, segmentRows(schema), work, commit)
}

type outliersResult struct {
	Rows        int       `json:"rows"`
	Columns     int       `json:"columns"`
	K           int       `json:"k"`
	Confidence  float64   `json:"confidence"`
	T2Limit     float64   `json:"t2_limit"`
	QLimit      *float64  `json:"q_limit"` // null if k is the rank
	Outliers    int       `json:"outliers"`
	T2Exceeded  int       `json:"t2_exceeded"`
	QExceeded   int       `json:"q_exceeded"`
	T2Variables []culprit `json:"t2_variables"`
	QVariables  []culprit `json:"q_variables"`
	Warnings    []string  `json:"warnings"`

	names           []string
	training        bool
	t2Leads, qLeads []float64 // for each column, the rows over the limit to which it adds most
	worst           []worstRow
}

// culprit is a variable, and the number of rows over a limit to which it adds most.
type culprit struct {
	Name string `json:"name"`
	Rows int    `json:"rows"`
}

type worstRow struct {
	excess float64 // the larger of the distances over their limits
	cells  []string
}

func newOutliersResult(model *pca.Model, monitor *pca.Monitor, opts pca.MonitorOptions) *outliersResult {
	_, cols := model.Dims()
	t2, q := monitor.Limits()
	return &outliersResult{
		Columns: cols, K: model.K(), Confidence: opts.Confidence, T2Limit: t2, QLimit: finiteOrNull(q),
		names: model.Names(), training: opts.Training, t2Leads: make([]float64, cols), qLeads: make([]float64, cols),
	}
}

// add tallies the next rows, and returns them as they are written.
func (r *outliersResult) add(distances []pca.Distance, labels [][]string) matrix.Block {
	const listed = 5
	values := matrix.NewDense[float64](len(distances), 3, nil)
	t2Names, qNames := make([]string, len(distances)), make([]string, len(distances))
	for i, d := range distances {
		r.Rows++
		if copy(values.Row(i), []float64{d.T2, d.Q, 0}); math.IsNaN(d.T2) {
			values.Row(i)[2] = math.NaN()
			continue
		}
		t2Names[i] = variableName(r.names, d.T2Variable)
		excess, cause := d.T2/r.T2Limit, t2Names[i]
		if d.T2 > r.T2Limit {
			r.T2Exceeded++
			r.t2Leads[d.T2Variable]++
		}
		if r.QLimit != nil {
			if qNames[i] = variableName(r.names, d.QVariable); d.Q > *r.QLimit {
				r.QExceeded++
				r.qLeads[d.QVariable]++
			}
			if d.Q / *r.QLimit > excess {
				excess, cause = d.Q / *r.QLimit, qNames[i]
			}
		}
		if !d.Outlier {
			continue
		}
		values.Row(i)[2] = 1
		r.Outliers++
		at := len(r.worst)
		for at > 0 && excess > r.worst[at-1].excess {
			at--
		}
		if at < listed {
			row := fmt.Sprint(r.Rows)
			if len(labels) > 0 {
				row += " (" + shorten(labels[0][i]) + ")"
			}
			r.worst = slices.Insert(r.worst, at, worstRow{excess, []string{row, number(d.T2), number(d.Q), shorten(cause)}})[:min(listed, len(r.worst)+1)]
		}
	}
	return matrix.Block{Values: values, Labels: slices.Concat(labels, [][]string{t2Names, qNames})}
}

// rank lists the variables that lead most often, once every row is tallied.
func (r *outliersResult) rank() {
	leaders := func(leads []float64) []culprit {
		list := []culprit{}
		for _, j := range largestEntries(leads, 3) {
			if leads[j] > 0 {
				list = append(list, culprit{variableName(r.names, j), int(leads[j])})
			}
		}
		return list
	}
	r.T2Variables, r.QVariables = leaders(r.t2Leads), leaders(r.qLeads)
}

func (r *outliersResult) print(p *page) {
	p.linef("%s among %s, by the %g%% limits for %s", counted(r.Outliers, "outlier"), counted(r.Rows, "row"),
		math.Round(1e8*r.Confidence)/1e6, map[bool]string{false: "new rows", true: "the rows of the fit"}[r.training])
	p.blank()
	line := func(name, limit string, over int, culprits []culprit) []string {
		cells := []string{name, limit, fmt.Sprint(over)}
		for _, c := range culprits {
			cells = append(cells, fmt.Sprintf("%s (%d)", shorten(c.Name), c.Rows))
		}
		return cells
	}
	table := [][]string{{"", "limit", "rows over", "led by"}, line("T²", number(r.T2Limit), r.T2Exceeded, r.T2Variables)}
	if r.QLimit != nil {
		table = append(table, line("Q", number(*r.QLimit), r.QExceeded, r.QVariables))
	}
	if p.table("lrrl", table); r.Outliers == 0 {
		return
	}
	p.blank()
	table = [][]string{{"furthest rows", "T²", "Q", "led by"}}
	for _, row := range r.worst {
		table = append(table, row.cells)
	}
	p.table("lrrl", table)
}
