package cli

import (
	"bytes"
	"context"
	"io"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/eckart-go/eckart/internal/fitted/container"
	"github.com/eckart-go/eckart/internal/spark"
	"github.com/eckart-go/eckart/pca"
	"github.com/eckart-go/eckart/svd"
)

// fitFlags adds the flags that the fits share, after those that define them.
func (r *sparkRun) fitFlags(command *cobra.Command, model *string) {
	onlyKnown(command)
	fileFlag(command, model, "model", "save the model on this machine, as .npz")
	command.Flags().StringVar(&r.source.Output, "scores", "", "have the executors write each row's labels and scores to this new `FOLDER`, as Parquet")
	command.Flags().Var(countValue(&r.partitions), "partitions", "the tasks in each pass (default: about one for each core)")
}

// writeScores has the executors apply a model, if scores were asked for.
func (r *sparkRun) writeScores(ctx context.Context, frame *spark.Frame, save func(io.Writer) error, missing string, names []string) error {
	if r.source.Output == "" {
		return nil
	}
	var model bytes.Buffer
	if err := save(&model); err != nil {
		return err
	}
	r.progress.report("scoring", 0, 0)
	return frame.Score(ctx, spark.Encoding{Model: model.Bytes(), Missing: missing}, names)
}

func sparkPCACommand(a *app) *cobra.Command {
	r, local := &sparkRun{app: a}, &pcaRun{app: a}
	command := &cobra.Command{
		Use:     "pca PATH...",
		Short:   "Find the principal components of what Spark can read",
		Example: sparkPCAExample,
	}
	pcaFlags(command, &local.opts)
	r.fitFlags(command, &local.model)
	fileFlag(command, &local.vectors, "vectors", "write the components on this machine, as columns of length 1")
	command.Flags().StringVar(&r.columns.Weights, "weights", "", "the `COLUMN` that says how often each row occurs")
	return r.command(command, nil, func(ctx context.Context, _ []string) error {
		frame, err := r.open(ctx, fileTarget("--model", local.model), dataTarget("--vectors", local.vectors))
		if err != nil {
			return err
		}
		model, err := frame.PCA(ctx, a.pcaOptions(local.opts))
		if err != nil {
			return err
		}
		if n, cols := model.Dims(); local.opts.K == 0 && local.opts.Variance == 0 {
			a.noteDefaultK(model.K(), frame.Schema().Sparse, n, cols, "--variance")
		}
		if err := local.writeModel(model); err != nil {
			return err
		}
		if err := r.writeScores(ctx, frame, model.Save, string(pca.MissingDrop), numbered(pcaPrefix, model.K())); err != nil {
			return err
		}
		return a.finish(newPCAResult(model, a.warnAll(model.Warnings())))
	})
}

func sparkSVDCommand(a *app) *cobra.Command {
	r := &sparkRun{app: a}
	var opts svd.Options
	var modelName, v string
	command := &cobra.Command{
		Use:     "svd PATH...",
		Short:   "Compute the singular values and right vectors of what Spark can read",
		Long:    "Compute the singular values and right vectors of what Spark can read. The scores are U diag(s).",
		Example: "  eckart spark svd examples/wine.csv -k 2 --v v.csv",
	}
	svdFlags(command, &opts)
	r.fitFlags(command, &modelName)
	fileFlag(command, &v, "v", "write the right vectors on this machine, as columns")
	return r.command(command, nil, func(ctx context.Context, _ []string) error {
		frame, err := r.open(ctx, fileTarget("--model", modelName), dataTarget("--v", v))
		if err != nil {
			return err
		}
		opts.Seed, opts.Threads, opts.Memory, opts.Progress = a.seed, a.threads, a.memory, a.progress.report
		result, err := frame.SVD(ctx, opts)
		if err != nil {
			return err
		}
		if n, cols := result.Dims(); opts.K == 0 && opts.Energy == 0 {
			a.noteDefaultK(result.K(), frame.Schema().Sparse, n, cols, "--energy")
		}
		save := func(w io.Writer) error {
			model, err := result.Model()
			if err != nil {
				return err
			}
			return model.Save(w)
		}
		if err := a.writeTable(v, byVariable(result.V(), frame.Schema().Names, numbered("V", result.K()))); err != nil {
			return err
		}
		if err := a.writeFile(modelName, save); err != nil {
			return err
		}
		if err := r.writeScores(ctx, frame, save, "", numbered(svdPrefix, result.K())); err != nil {
			return err
		}
		return a.finish(newSVDResult(result, a.warnAll(result.Warnings())))
	})
}

type sparkTransformResult struct {
	Columns int    `json:"columns"`
	K       int    `json:"k"`
	Output  string `json:"output"`
}

func (r sparkTransformResult) print(p *page) {
	p.linef("Encoded %s as %s, to %s", counted(r.Columns, "variable"), counted(r.K, "component"), r.Output)
}

func sparkTransformCommand(a *app) *cobra.Command {
	r := &sparkRun{app: a}
	var encoding spark.Encoding
	command := &cobra.Command{
		Use:     "transform MODEL PATH...",
		Short:   "Encode what Spark can read with a saved model",
		Example: "  eckart pca examples/wine.csv --scale -k 2 --model wine.npz\n  eckart spark transform wine.npz examples/wine.csv -o scores.parquet",
	}
	command.Flags().StringVarP(&r.source.Output, "output", "o", "", "the new `FOLDER` for the labels and scores, as Parquet")
	kFlag(command, &encoding.K, "use the model's first N components")
	wordFlag(command, &encoding.Missing, "missing", "an incomplete row gets empty scores, or is an error", "drop", "error")
	return r.command(command, []string{"MODEL"}, func(ctx context.Context, args []string) error {
		if r.source.Output == "" && r.channel == 0 {
			return usagef("give -o a folder for the scores")
		}
		a.reads(args[0])
		content, _, err := a.readModel(args[0])
		if err != nil {
			return err
		}
		if encoding.Model, err = io.ReadAll(content); err != nil {
			return err
		}
		c, err := encodingCodec(encoding)
		if err != nil {
			return about(args[0], err)
		}
		r.columns.Wanted, r.columns.WantedCols = c.names, c.cols
		frame, err := r.open(ctx)
		if err != nil {
			return err
		}
		a.progress.report("scoring", 0, 0)
		if err := frame.Score(ctx, encoding, c.scores); err != nil {
			return err
		}
		return a.finish(sparkTransformResult{c.cols, len(c.scores), r.source.Output})
	})
}

// encodingCodec readies a model that travels as bytes.
func encodingCodec(e spark.Encoding) (codec, error) {
	file, err := container.Open(bytes.NewReader(e.Model), int64(len(e.Model)))
	if err != nil {
		return codec{}, err
	}
	open := modelKinds[file.Kind].codec
	if open == nil {
		return codec{}, usagef("a file of kind %q does not encode rows", file.Kind)
	}
	return open(bytes.NewReader(e.Model), codecOptions{k: e.K, missing: e.Missing})
}

// sparkWorkCommand is what a Spark task runs.
func sparkWorkCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:    "work STEP PARTITION",
		Hidden: true,
		Args:   arguments(false, "STEP", "PARTITION"),
		RunE: a.run(func(ctx context.Context, args []string) error {
			partition, err := strconv.Atoi(args[1])
			if err != nil {
				return err
			}
			open := func(e spark.Encoding) (spark.Encoder, error) {
				c, err := encodingCodec(e)
				return c.encode, err
			}
			return spark.Worker{Version: version(), Partition: partition, Threads: a.threads, Open: open}.Work(ctx, args[0], a.stdin, a.stdout)
		}),
	}
}
