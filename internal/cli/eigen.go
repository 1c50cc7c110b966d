package cli

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/eckart-go/eckart/eigen"
	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/internal/report/summary"
	"github.com/eckart-go/eckart/matrix"
)

// eigenRun is one run of the eigen command.
type eigenRun struct {
	*app
	input                format.Options
	opts                 eigen.Options
	vectors, vectorsImag string
	trace, near          bool
}

func eigenCommand(a *app) *cobra.Command {
	r := &eigenRun{app: a}
	command := &cobra.Command{
		Use:   "eigen FILE",
		Short: "Compute eigenvalues and eigenvectors",
		Long: "Compute the eigenvalues and eigenvectors of a square matrix, symmetric or not:\n" +
			"all of them, or some with -k and --which or --near.",
		Example: "  eckart eigen '3 2; 2 6'\n  eckart eigen examples/symmetric.csv --vectors vectors.csv\n" +
			"  eckart eigen examples/symmetric.csv --solver power --start 1,1 --trace",
		Args: arguments(false, "FILE"),
		RunE: a.run(r.run),
	}
	flags := command.Flags()
	kFlag(command, &r.opts.K, "the number of values (default: all)")
	wordFlag(command, &r.opts.Which, "which", "the values that -k keeps (default largest)", "largest", "smallest", "magnitude")
	flags.Var(&checkedValue{kind: "F", set: r.setNear}, "near", "keep the k values nearest to F")
	fileFlag(command, writesRows, &r.vectors, "vectors", "write the eigenvectors, as columns")
	fileFlag(command, writesRows, &r.vectorsImag, "vectors-imag", "write their imaginary parts")
	signFlag(command, &r.opts.Sign)
	wordFlag(command, &r.opts.Symmetry, "symmetry", "whether to take the matrix as symmetric (default auto: if it is, up to rounding)", "auto", "yes", "no")
	wordFlag(command, &r.opts.Solver, "solver", "the engine (default auto: the fastest that is accurate enough)", "auto", "dense", "krylov", "shift-invert", "power")
	tolFlag(command, &r.opts.Tol)
	flags.Var(vectorValue(&r.opts.Start), "start", "the first vector of power iteration (default: all ones)")
	flags.Var(countValue(&r.opts.MaxSteps), "max-steps", "the most steps of power iteration toward one value (default 10000)")
	flags.BoolVar(&r.trace, "trace", false, "print each step of power iteration")
	inputFlags(command, &r.input)
	return command
}

func (r *eigenRun) setNear(text string) error {
	x, valid := finiteNumber(text)
	if !valid {
		return errors.New("give a number, such as 0 or -2.5")
	}
	r.opts.Near, r.near = x, true
	return nil
}

// vectorValue accepts a typed vector that is not zero.
func vectorValue(target *[]float64) pflag.Value {
	return &checkedValue{kind: "X,Y,...", set: func(text string) error {
		if *target = format.Vector(text); *target == nil {
			return errors.New("give a number for each column, such as 1,0,-1")
		}
		if slices.Min(*target) == 0 && slices.Max(*target) == 0 {
			return errors.New("give a vector that is not zero")
		}
		return nil
	}}
}

func (r *eigenRun) run(ctx context.Context, args []string) error {
	opts := r.opts
	opts.Seed, opts.Threads, opts.Memory, opts.Progress = r.seed, r.threads, r.memory, r.progress.report
	if opts.Solver != matrix.SolverPower && (r.trace || opts.Start != nil || opts.MaxSteps > 0) {
		return usagef("--start, --max-steps and --trace belong to power iteration; leave them out, or use --solver power")
	}
	if opts.Which != "" && r.near {
		return usagef("--near chooses among the values in place of --which; give one of them")
	}
	if opts.Which != "" && opts.K == 0 {
		return usagef("--which chooses among the values; say how many with -k")
	}
	if r.near {
		if opts.K == 0 {
			return usagef("--near chooses among the values; say how many with -k")
		}
		opts.Which = eigen.Nearest
	}
	r.input.Real = []string{"all"} // the columns of such a matrix are no samples, in which a code would stand out
	all, err := r.readWhole(ctx, r.input, args[0])
	if err != nil {
		return r.withWork(err, opts.Need)
	}
	opts.NoVectors = r.vectors == "" && r.vectorsImag == "" && !summary.NeedsEigenvectors(all.Values)
	if r.trace {
		opts.Trace = summary.Trace(all.Values, r.showTrace)
	}
	result, err := eigen.Decompose(ctx, all, opts)
	if err != nil {
		return err
	}
	if r.say(result.Remarks()...); result.VectorsImag() != nil && r.vectors != "" && r.vectorsImag == "" {
		return about(args[0], &matrix.AmbiguityError{
			Saw:      "some eigenvectors are complex, and their real parts alone are not eigenvectors",
			Readings: []matrix.Reading{{If: "the imaginary parts may go to a second file", Use: "Options.VectorsImag imaginary.csv"}},
		})
	}
	names := all.Names
	if names == nil && len(all.Labels)-all.Schema().Joined == 1 {
		names = all.Labels[0]
	}
	if err := r.write(result, names); err != nil {
		return err
	}
	return r.finish(summary.Eigen(result, names))
}

func (r *eigenRun) showTrace(text string) {
	to := r.stdout
	if r.json || r.outputs.stdout != "" {
		to = r.stderr
	}
	// If the output is closed, printing the summary reports it.
	r.progress.around(func() { _, _ = io.WriteString(to, text) })
}

func (r *eigenRun) write(result *eigen.Result, names []string) error {
	if r.vectors != "" {
		if err := r.writeVectors(r.vectors, result.Vectors(), names, "V"); err != nil {
			return err
		}
	}
	if r.vectorsImag == "" {
		return nil
	}
	parts := result.VectorsImag()
	if n, _ := result.Dims(); parts == nil {
		parts = matrix.NewDense[float64](n, result.K(), nil)
	}
	return r.writeVectors(r.vectorsImag, parts, names, "V")
}
