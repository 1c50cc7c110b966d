// Package cli is the eckart command: flags, files, printing and exit codes.
// Each command is a file, listed in rootCommand.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/internal/report/summary"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/run/atomicfile"
	"github.com/eckart-go/eckart/matrix"
)

// The exit codes.
const (
	exitFailure = 1
	exitMisuse  = 2
)

// app is one run of the command.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer

	json, quiet bool
	threads     int
	memory      int64
	seed        uint64

	inputs   []string       // the files that a fault in the data is blamed on
	reader   *format.Reader // the one opened last, whose progress is shown
	remarks  []matrix.Remark
	said     map[matrix.Remark]bool
	outputs  outputs
	progress progress
	closers  []io.Closer
	success  int          // the exit code if nothing fails
	started  bool         // the command line was understood
	stopped  func() error // of the command's context
	ending
}

// Main runs the command line and returns the exit code, unless a signal ends it.
func Main() int {
	a := &app{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	a.watchSignals(cancel)

	root := a.rootCommand()
	root.SetArgs(shieldMatrices(os.Args[1:]))
	command, err := root.ExecuteContextC(ctx)
	a.progress.stop()
	a.close()
	code := a.complain(command, err)
	if caught := a.caught.Load(); caught != 0 && (err != nil || !a.placed || a.live.Load() != nil) {
		endBy(syscall.Signal(caught))
	} else if errors.Is(err, syscall.EPIPE) {
		endBy(syscall.SIGPIPE)
	}
	return code
}

// shieldMatrices puts a space before a typed matrix that begins with a minus sign, as
// -1 2; 2 1 does, or it would be taken for a flag.
func shieldMatrices(args []string) []string {
	shielded := append([]string{}, args...)
	for i, arg := range args {
		if len(arg) > 1 && arg[0] == '-' && strings.ContainsAny(arg[1:2], "0123456789.") && strings.ContainsAny(arg, ";\n") {
			shielded[i] = " " + arg
		}
	}
	return shielded
}

// complain prints the error that ended a command, if any, and returns the exit code.
func (a *app) complain(command *cobra.Command, err error) int {
	switch {
	case err == nil:
		return a.success
	case errors.Is(err, syscall.EPIPE): // whoever reads has seen enough
		if slices.ContainsFunc(a.outputs.planned, func(p planned) bool { return !atomicfile.IsDevice(p.name) }) {
			fmt.Fprintln(a.stderr, "eckart: a pipe was closed before the end of its output, so no file was "+map[bool]string{false: "written", true: "completed"}[a.live.Load() != nil])
		}
		return exitFailure
	}
	fmt.Fprintln(a.stderr, "eckart:", summary.Printable(a.explain(command, err)))
	_, ofFile := errors.AsType[*os.PathError](err) // as when a completion script meets a full disk
	if _, misuse := errors.AsType[usageError](err); misuse || !a.started && !ofFile {
		fmt.Fprintf(a.stderr, "Run '%s --help' for usage.\n", command.CommandPath())
		return exitMisuse
	}
	return exitFailure
}

// keep closes c when the command ends.
func (a *app) keep(c io.Closer) { a.closers = append(a.closers, c) }

func (a *app) close() {
	for _, c := range a.closers {
		_ = c.Close() // inputs, and outputs that are committed or are to be discarded
	}
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:     "eckart",
		Short:   "Find the low-rank structure of a matrix",
		Long:    "Eckart finds the low-rank structure of a matrix. Rows are observations.\nA file's extension picks its format, and - is standard input or output.",
		Example: "  eckart pca examples/wine.csv --scale -k 2",
		Version: run.Version(),

		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetUsageFunc(usage)
	flags := root.PersistentFlags()
	flags.BoolVar(&a.json, "json", false, "print one JSON object in place of the summary")
	flags.BoolVarP(&a.quiet, "quiet", "q", false, "print no progress, and only the remarks that bear on the answer")
	flags.Var(countValue(&a.threads), "threads", "threads to use (default: every processor); results do not depend on it")
	flags.Var(sizeValue(&a.memory), "memory", "memory to use, such as 500MB (default: 3/4 of the machine's)")
	flags.Uint64Var(&a.seed, "seed", 0, "seed for everything random")
	addGroup(root, "Fit a model to rows",
		pcaCommand(a),
		nmfCommand(a),
		kpcaCommand(a),
		mdsCommand(a),
		caCommand(a),
		mcaCommand(a),
		famdCommand(a),
		autoencoderCommand(a),
	)
	addGroup(root, "Decompose a matrix", svdCommand(a), eigenCommand(a), curCommand(a), imageCommand(a))
	addGroup(root, "Recommend and search", conceptsCommand(a), recommendCommand(a), similarCommand(a))
	addGroup(root, "Use a saved model", transformCommand(a), inverseCommand(a), outliersCommand(a), infoCommand(a), exportCommand(a))
	addGroup(root, "Spread the work", summarizeCommand(a), sparkCommand(a))
	root.AddCommand(versionCommand(a))
	return root
}

// run adapts a command's work to cobra. Errors before it are misuse.
func (a *app) run(work func(ctx context.Context, args []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		if err := run.KernelError(); err != nil {
			return err
		}
		if runtime.GOOS == "windows" && command.Parent().Name() != "spark" { // Spark expands its own
			args = expandWildcards(args)
			if err := command.ValidateArgs(args); err != nil {
				return err
			}
		}
		a.stopped = command.Context().Err
		a.started, a.inputs, a.said = true, slices.Clone(args), map[matrix.Remark]bool{}
		if err := a.planFiles(command, args); err != nil {
			return err
		}
		if a.threads > 0 {
			a.threads = run.Threads(a.threads)
			runtime.GOMAXPROCS(min(a.threads, runtime.NumCPU()))
		}
		if err := run.Confine(a.memory); err != nil {
			return usagef("%s", err.Error()) // not wrapped, as no file is to blame
		}
		if !a.quiet && isTerminal(a.stderr) {
			a.progress.start(a.stderr)
		}
		return work(run.Begin(command.Context(), 0), args)
	}
}

// arguments accepts the named arguments, of which the last may repeat if many.
func arguments(many bool, names ...string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		switch {
		case len(args) < len(names):
			return fmt.Errorf("the argument %s is missing", names[len(args)])
		case len(args) > len(names) && !many && slices.Equal(names, []string{"FILE"}) && format.Vector(strings.Join(args, " ")) != nil:
			return errors.New("put a typed matrix in quotes, with ; between its rows, as in '3 2; 2 6'")
		case len(args) > len(names) && !many:
			return fmt.Errorf("the argument %q is one too many", args[len(names)])
		}
		return nil
	}
}
