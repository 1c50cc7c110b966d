package cli

import (
	"bytes"
	"cmp"
	"context"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/eckart-go/eckart/internal/report/summary"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/spark"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/model"
	"github.com/eckart-go/eckart/pca"
	"github.com/eckart-go/eckart/svd"
)

// fitFlags adds the flags that the fits share, after those that define them.
func (r *sparkRun) fitFlags(command *cobra.Command, model *string) {
	onlyKnown(command)
	fileFlag(command, writesModel, model, "model", "save the model on this machine, as .npz")
	fileFlag(command, writesShards, &r.source.Output, "scores", "have the executors write each row's labels and scores to this new `FOLDER`, as Parquet")
	command.Flags().Var(countValue(&r.partitions), "partitions", "the tasks in each pass (default: about one for each core)")
}

// score has the executors apply the first k components of a model, or all if k is 0.
func (r *sparkRun) score(ctx context.Context, frame *spark.Frame, m model.Model, k int, missing matrix.Missing) error {
	var saved bytes.Buffer
	cut, err := model.Truncate(m, k)
	if err = cmp.Or(err, m.Save(&saved)); err != nil {
		return err
	}
	r.progress.report("scoring", 0, 0)
	err = frame.Score(ctx, spark.Encoding{Model: saved.Bytes(), K: k, Missing: missing}, cut.Contract().Scores)
	r.say(frame.Remarks()...)
	return err
}

func sparkPCACommand(a *app) *cobra.Command {
	r := &sparkRun{app: a}
	var opts pca.Options
	var modelName, vectors string
	command := &cobra.Command{
		Use:     "pca PATH...",
		Short:   "Find the principal components of what Spark can read",
		Example: sparkPCAExample,
	}
	pcaFlags(command, &opts)
	r.fitFlags(command, &modelName)
	fileFlag(command, writesRows, &vectors, "vectors", "write the components on this machine, as columns of length 1")
	weightsFlag(command, &r.columns)
	return r.command(command, nil, func(ctx context.Context, _ []string) error {
		frame, err := r.open(ctx)
		if err != nil {
			return err
		}
		m, err := pca.FitStream(ctx, frame.Rows(), a.pcaOptions(opts))
		if a.say(frame.Remarks()...); err != nil {
			return err
		}
		a.say(m.Remarks()...)
		err = cmp.Or(a.writeComponents(vectors, m.Components(), m.Names(), "PC"), a.writeFile(modelName, m.Save))
		if err == nil && r.source.Output != "" {
			err = r.score(ctx, frame, m, 0, matrix.MissingDrop)
		}
		if err != nil {
			return err
		}
		return a.finish(summary.PCA(m))
	})
}

func sparkSVDCommand(a *app) *cobra.Command {
	r := &sparkRun{app: a}
	opts := svd.Options{NoU: true}
	var modelName, v string
	command := &cobra.Command{
		Use:     "svd PATH...",
		Short:   "Compute the singular values and right vectors of what Spark can read",
		Long:    "Compute the singular values and right vectors of what Spark can read. The scores are U diag(s).",
		Example: "  eckart spark svd examples/wine.csv -k 2 --v v.csv",
	}
	svdFlags(command, &opts)
	r.fitFlags(command, &modelName)
	fileFlag(command, writesRows, &v, "v", "write the right vectors on this machine, as columns")
	return r.command(command, nil, func(ctx context.Context, _ []string) error {
		frame, err := r.open(ctx)
		if err != nil {
			return err
		}
		opts.Seed, opts.Threads, opts.Memory, opts.Progress = a.seed, a.threads, a.memory, a.progress.report
		result, err := svd.DecomposeStream(ctx, frame.Rows(), opts)
		if a.say(frame.Remarks()...); err != nil {
			return err
		}
		a.say(result.Remarks()...)
		m, noModel := result.Model()
		if modelName != "" || r.source.Output != "" {
			err = noModel
		}
		if err == nil {
			err = cmp.Or(a.writeVectors(v, result.V(), frame.Schema().Names, "V"), a.writeFile(modelName, m.Save))
		}
		if err == nil && r.source.Output != "" {
			err = r.score(ctx, frame, m, 0, "")
		}
		if err != nil {
			return err
		}
		return a.finish(summary.SVD(result, frame.Schema().Names))
	})
}

func sparkTransformCommand(a *app) *cobra.Command {
	r := &sparkRun{app: a}
	var k int
	var missing matrix.Missing
	command := &cobra.Command{
		Use:     "transform MODEL PATH...",
		Short:   "Encode what Spark can read with a saved model",
		Example: "  eckart pca examples/wine.csv --scale -k 2 --model wine.npz\n  eckart spark transform wine.npz examples/wine.csv -o scores.parquet",
	}
	fileFlag(command, writesShards, &r.source.Output, "output", "the new `FOLDER` for the labels and scores, as Parquet")
	kFlag(command, &k, "use the model's first N components")
	wordFlag(command, &missing, "missing", "an incomplete row gets empty scores, or is an error", "drop", "error")
	return r.command(command, []string{"MODEL"}, func(ctx context.Context, args []string) error {
		if r.source.Output == "" && len(r.source.Paths) > 0 {
			return usagef("give -o a folder for the scores")
		}
		m, err := a.loadEncoder(args[0])
		if err != nil {
			return err
		}
		cut, err := model.Truncate(m, k)
		if err == nil {
			missing, err = missingFor(ctx, m, missing)
		}
		if err != nil {
			return about(args[0], err)
		}
		r.columns.Expect = cut.Contract()
		frame, err := r.open(ctx)
		if err == nil {
			err = r.score(ctx, frame, m, k, missing)
		}
		if err != nil {
			return err
		}
		return a.finish(summary.SparkCoding{Columns: r.columns.Expect.Cols, K: len(r.columns.Expect.Scores), Output: r.source.Output})
	})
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
			return spark.Worker{Version: run.Version(), Partition: partition, Threads: a.threads}.Work(ctx, args[0], a.stdin, a.stdout)
		}),
	}
}
