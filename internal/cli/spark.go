package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/spark"
)

const sparkPCAExample = "  eckart spark pca examples/wine.csv --scale -k 2 --model wine.npz --scores scores.parquet"

func sparkCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "spark",
		Short: "Fit and apply models on an Apache Spark cluster",
		Long: "Fit and apply models on an Apache Spark cluster. Spark fetches the data and runs the tasks,\n" +
			"and copies of this program parse it and do the arithmetic. --master names the cluster, and\n" +
			"whatever follows -- goes to spark-submit.",
		Example: sparkPCAExample,
		Args:    cobra.NoArgs,
		RunE:    func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	command.AddCommand(sparkPCACommand(a), sparkSVDCommand(a), sparkTransformCommand(a), sparkModuleCommand(a), sparkWorkCommand(a))
	return command
}

// sparkRun is what the commands that run on Spark share.
type sparkRun struct {
	*app
	source     spark.Source
	columns    format.Options
	submission spark.Submission
	options    []string
	partitions int
	log        string
	channel    int // a descriptor that leads to the job which started this program, or 0
}

// command completes a command whose paths follow so many other arguments.
func (r *sparkRun) command(command *cobra.Command, before []string, work func(ctx context.Context, args []string) error) *cobra.Command {
	flags := command.Flags()
	flags.StringVar(&r.submission.Master, "master", "", "the cluster's `URL` (default: Spark's configuration, or else this machine)")
	fileFlag(command, reads, &r.submission.WorkerBinary, "worker-binary", "the build of eckart for executors on another platform")
	fileFlag(command, writesLog, &r.log, "log", "keep what Spark prints; - for standard error")
	flags.IntVar(&r.channel, "channel", 0, "")
	flags.Lookup("channel").Hidden = true

	inputFlags(command, &r.columns)
	for _, name := range strings.Fields("metadata metadata-key transpose triplets repeats layer genome feature-type") {
		refuse(flags.Lookup(name))
	}
	flags.Lookup("format").Usage = "the format's `NAME`: one of Eckart's, one of Spark's such as orc or delta, or table"
	flags.StringArrayVar(&r.options, "option", nil, "have Spark read the files, with this option of its reader, as `KEY=VALUE`; may be repeated")
	_ = flags.SetAnnotation("option", inputGroup, nil) // the flag exists

	var own []string
	command.Args = func(command *cobra.Command, args []string) error {
		if own = args; command.ArgsLenAtDash() >= 0 {
			own, r.submission.Arguments = args[:command.ArgsLenAtDash()], args[command.ArgsLenAtDash():]
		}
		wanted := arguments(true, append(before, "PATH")...)
		if r.channel > 0 && len(own) <= len(before) {
			wanted = arguments(false, before...)
		}
		if err := wanted(command, own); err != nil {
			return err
		}
		r.source.Paths = own[len(before):]
		return cmp.Or(r.submission.Check(), r.check(command))
	}
	command.RunE = r.run(func(ctx context.Context, _ []string) error { return work(ctx, own) })
	return command
}

// check refuses what is wrong before Spark has taken its time to start.
func (r *sparkRun) check(command *cobra.Command) error {
	r.source.Format, r.source.Options = r.columns.Format, map[string]string{}
	for _, option := range r.options {
		key, value, ok := strings.Cut(option, "=")
		if !ok || key == "" {
			return fmt.Errorf("--option takes KEY=VALUE, not %q", option)
		}
		r.source.Options[key] = value
	}
	for _, name := range strings.Fields("encoding delimiter decimal thousands header skip skip-after-header skip-footer sheet array width") {
		if command.Flags().Changed(name) && !r.source.ByOurReaders() {
			return fmt.Errorf("--%s is for files that Eckart reads itself, and here Spark reads the rows; give its reader an --option instead", name)
		}
	}
	switch {
	case slices.Contains(r.source.Paths, "-"):
		return errors.New("the executors cannot read standard input; give a path")
	case r.source.Format == "table" && len(r.source.Paths) > 1:
		return fmt.Errorf("--format table takes one name, not %d", len(r.source.Paths))
	case r.source.Output == "-":
		return errors.New("the executors cannot write to standard output; give the scores a folder")
	}
	return nil
}

// open starts Spark, unless a job of its started this program, and chooses the columns.
func (r *sparkRun) open(ctx context.Context) (*spark.Frame, error) {
	r.inputs = r.source.Paths // what is wrong from here on is the data's fault
	if err := r.protectPaths(); err != nil {
		return nil, err
	}
	driver, err := r.driver(ctx)
	if err != nil {
		return nil, err
	}
	r.keep(driver)
	driver.Version, r.columns.Threads = run.Version(), r.threads
	r.progress.report("reading the schema", 0, 0)
	frame, err := driver.Open(ctx, r.source, r.columns)
	if err != nil {
		return nil, err
	}
	frame.Partitions = r.partitions
	return frame, nil
}

// protectPaths protects what the paths, which may be patterns, stand for on this machine.
func (r *sparkRun) protectPaths() error {
	var local []string
	for _, path := range r.source.Paths {
		found, _ := filepath.Glob(strings.TrimPrefix(path, "file:")) // Spark reports a bad pattern
		local = append(local, found...)
	}
	return r.protectData(local, false, func(yield func(string, fs.FileInfo) bool) {
		more := true
		visit := func(path string, entry fs.DirEntry, _ error) error {
			if info, err := os.Stat(path); err == nil && !info.IsDir() && !format.Hidden(entry.Name()) {
				more = more && yield(path, info)
			}
			return nil
		}
		for _, root := range local {
			if root, err := filepath.EvalSymlinks(root); err == nil {
				_ = filepath.WalkDir(root, visit) // visit never fails
			}
		}
	})
}

func (r *sparkRun) driver(ctx context.Context) (*spark.Driver, error) {
	if r.channel > 0 {
		return spark.Attach(os.NewFile(uintptr(r.channel), "the channel to Spark")), nil
	}
	r.submission.Warn = r.say
	if r.log == "-" {
		r.submission.Log = r.stderr
	} else if r.log != "" {
		// Unlike other outputs, a log is wanted most when the command fails.
		file, err := os.Create(r.log)
		if err != nil {
			return nil, err
		}
		r.submission.Log = file // open to the end, for Spark's last words
	}
	r.tidying.Store(true)
	r.progress.report("starting Spark", 0, 0)
	return spark.Submit(ctx, r.submission)
}

// sparkKnows lists the flags of the local fits that a cluster honours.
var sparkKnows = strings.Fields(`components variance energy scale no-center whiten unit-output ddof sign
	normalize log1p tfidf missing solver tol rank-tol`)

// onlyKnown hides the other flags that a command has so far, and refuses them.
func onlyKnown(command *cobra.Command) {
	command.Flags().VisitAll(func(f *pflag.Flag) {
		if !slices.Contains(sparkKnows, f.Name) {
			refuse(f)
		}
	})
	limit := func(name string, words ...string) {
		if f := command.Flags().Lookup(name); f != nil {
			local := f.Value
			f.Value = &checkedValue{kind: strings.Join(words, "|"), set: func(word string) error {
				if !slices.Contains(words, word) {
					return fmt.Errorf("on Spark, give one of %s", strings.Join(words, ", "))
				}
				return local.Set(word)
			}}
		}
	}
	limit("missing", "drop", "error")
	limit("solver", "auto", "covariance", "qr", "krylov")
}

func refuse(f *pflag.Flag) {
	delete(f.Annotations, inputGroup)
	f.Hidden, f.Value = true, &checkedValue{set: func(string) error { return errors.New("it is not available on Spark") }}
}

func sparkModuleCommand(a *app) *cobra.Command {
	output := "-"
	command := &cobra.Command{
		Use:     "module",
		Short:   "Write the Python module, to fit and transform inside your own job",
		Example: "  eckart spark module -o eckart_spark.py",
		Args:    arguments(false),
		RunE: a.run(func(context.Context, []string) error {
			err := a.writeFile(output, func(w io.Writer) error {
				_, err := io.WriteString(w, spark.Module)
				return err
			})
			if err != nil {
				return err
			}
			return inTurn(a.flush, a.stopped, a.commit)
		}),
	}
	fileFlag(command, writesScript, &output, "output", "where the module goes (default: standard output)")
	return command
}
