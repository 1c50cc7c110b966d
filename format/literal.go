package format

import (
	"strings"

	"github.com/eckart-go/eckart/internal/formats/literal"
	"github.com/eckart-go/eckart/internal/formats/source"
)

// typedFormat is the name of the format of a matrix as people type it.
const typedFormat = "typed"

// Vector returns the entries of one row or column as people type it, such as "1, 0, -1" or
// "[3/5; 4/5]", or nil if the text is no such thing.
func Vector(text string) []float64 { return literal.Vector(text) }

// typedInput returns the input whose text is the name itself, or nil if that is no matrix.
func typedInput(name string, opts Options) []*file {
	if byName(name) != nil || !literal.Meant(name) {
		return nil
	}
	opts.Format = typedFormat
	return []*file{{origin: origin{name: "the typed matrix", stdin: strings.NewReader(name), opts: opts}}}
}

// orTyped returns the kind that was recognized, unless the text is a typed matrix. Without
// brackets that takes a short text, of which neither a model nor an option expects a table.
func orTyped(in source.Input, k *kind, path string, opts Options) (*kind, error) {
	if opts.Format != "" || k != &kinds[0] && k.name != "jsonl" {
		return k, nil
	}
	head, _ := in.Reader.Peek(min(headBytes, in.Reader.Buffered()))
	is, err := literal.Bracketed(string(head)), error(nil)
	asTable := opts.Expect.Cols > 0 || opts.Delimiter+opts.Decimal != "" || len(opts.ID)+len(opts.Columns)+len(opts.Exclude)+len(opts.Triplets) > 0 ||
		opts.Skip+opts.SkipFooter > 0 || opts.Header == "yes"
	// In a .csv, 3,2;2,6 is one row with decimal commas.
	if !is && !asTable && len(head) < headBytes && (byName(path) == nil || !strings.Contains(string(head), ";")) {
		is, err = literal.Bare(in, string(head))
	}
	if is {
		k = byFormat(typedFormat)
	}
	return k, err
}
