package cli

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/eckart-go/eckart/internal/fitted/container"
	"github.com/eckart-go/eckart/matrix"
)

func init() { register(infoCommand) }

// modelKind is what the commands that take any model need to know of one kind.
type modelKind struct {
	// info describes a model. Its result embeds the header.
	info func(r io.Reader, header container.Header) (result, error)
	// codec readies a model for transform and inverse; nil if it has no such use.
	codec func(r io.Reader, opts codecOptions) (codec, error)
}

// modelKinds is filled from init, by the kind that meta.json gives.
var modelKinds = map[string]modelKind{}

// codecOptions are the flags of transform that a model must honour or refuse.
type codecOptions struct {
	k       int    // use the first k components; 0 for all
	missing string // the value of --missing, or empty
}

// codec encodes and decodes blocks of rows. Its functions are called
// concurrently, and each uses one thread.
type codec struct {
	names  []string // of the columns, or nil
	labels []string // the names of the fit's label columns, if the model keeps them
	cols   int
	scores []string // a name for each score
	// encode returns dense scores: float32 for dense float32 rows, else float64.
	encode encodeFunc
	decode func(ctx context.Context, scores matrix.Matrix) (*matrix.Dense[float64], error)
	// bind, if not nil, matches a file's columns in the model's own way, and
	// returns the encode for its rows.
	bind func(a *app, schema matrix.Schema) (encodeFunc, error)
	// warnings, if not nil, says what encode has met.
	warnings func() []matrix.Warning
	// lossy, if not empty, says what decode cannot restore.
	lossy string
}

const normalizedRows = "the model normalizes its rows, so they come back normalized"

type encodeFunc = func(ctx context.Context, x matrix.Matrix) (matrix.Matrix, error)

// transformer is the part of a linear model that a codec uses.
type transformer[Options any] interface {
	Transform(context.Context, matrix.Matrix, Options) (*matrix.Dense[float64], error)
	Transform32(context.Context, *matrix.Dense[float32], Options) (*matrix.Dense[float32], error)
	Inverse(context.Context, matrix.Matrix, Options) (*matrix.Dense[float64], error)
	Names() []string
	Dims() (rows, cols int)
	K() int
}

// newCodec returns the codec of a model whose scores are named prefix1 and on.
func newCodec[Options any](model transformer[Options], opts Options, prefix string, p matrix.Preprocess) codec {
	_, cols := model.Dims()
	c := codec{names: model.Names(), cols: cols, scores: numbered(prefix, model.K())}
	c.encode = func(ctx context.Context, x matrix.Matrix) (matrix.Matrix, error) {
		if single, ok := x.(*matrix.Dense[float32]); ok {
			return model.Transform32(ctx, single, opts)
		}
		return model.Transform(ctx, x, opts)
	}
	c.decode = func(ctx context.Context, scores matrix.Matrix) (*matrix.Dense[float64], error) {
		return model.Inverse(ctx, scores, opts)
	}
	if p.Normalize != matrix.NormNone {
		c.lossy = normalizedRows
	}
	return c
}

// readModel reads a whole model file, and finds its kind.
func (a *app) readModel(name string) (content io.Reader, header container.Header, err error) {
	var data []byte
	if name == "-" {
		data, err = io.ReadAll(a.stdin)
	} else if _, err = modelHeader(name); err == nil { // so that a huge data file is not read in vain
		data, err = os.ReadFile(name)
	}
	if err != nil {
		return nil, header, err
	}
	file, err := container.Open(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, header, about(name, err)
	}
	if _, known := modelKinds[file.Kind]; !known {
		return nil, header, about(name, fmt.Errorf("this release does not know models of kind %q; upgrade Eckart", file.Kind))
	}
	return bytes.NewReader(data), file.Header, nil
}

// modelHeader returns the kind and version of a model file.
func modelHeader(name string) (container.Header, error) {
	f, err := os.Open(name)
	if err != nil {
		return container.Header{}, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return container.Header{}, err
	}
	file, err := container.Open(f, info.Size())
	if err != nil {
		return container.Header{}, about(name, err)
	}
	return file.Header, nil
}

// loadModel reads a model of one kind with its package's Load.
func loadModel[M any](a *app, name string, load func(io.Reader) (M, error)) (model M, err error) {
	content, _, err := a.readModel(name)
	if err != nil {
		return model, err
	}
	model, err = load(content)
	return model, about(name, err)
}

func (a *app) loadCodec(name string, opts codecOptions) (codec, error) {
	content, header, err := a.readModel(name)
	if err != nil {
		return codec{}, err
	}
	open := modelKinds[header.Kind].codec
	if open == nil {
		return codec{}, about(name, fmt.Errorf("a file of kind %q does not encode rows; 'eckart info' describes it", header.Kind))
	}
	c, err := open(content, opts)
	return c, about(name, err)
}

func infoCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "info MODEL",
		Short:   "Describe a saved model",
		Example: "  eckart pca examples/wine.csv --scale -k 2 --model wine.npz\n  eckart info wine.npz",
		Args:    arguments(false, "MODEL"),
		RunE: a.run(func(_ context.Context, args []string) error {
			content, header, err := a.readModel(args[0])
			if err != nil {
				return err
			}
			description, err := modelKinds[header.Kind].info(content, header)
			if err != nil {
				return about(args[0], err)
			}
			return a.finish(description)
		}),
	}
}
