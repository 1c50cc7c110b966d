// Package npz reads NumPy's archives of arrays, and reads and writes those in
// which SciPy saves a sparse matrix.
package npz

import (
	"archive/zip"
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/klauspost/compress/flate"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/fitted/npyheader"
	"github.com/eckart-go/eckart/internal/formats/npy"
	"github.com/eckart-go/eckart/internal/formats/source"
)

// ModelError reports an archive that is a saved model or summary.
type ModelError struct {
	Kind string
}

func (e *ModelError) Error() string { return fmt.Sprintf("it is a saved %.40q, not data", e.Kind) }

type archive struct {
	in      source.Input
	opts    options.Read
	names   []string // of the arrays, without ".npy"
	members map[string]*zip.File
}

// Open reads the sparse matrix that the archive holds, or else one of its
// arrays. It needs in.At.
func Open(ctx context.Context, in source.Input, opts options.Read) (source.Reader, error) {
	zipped, err := zip.NewReader(in.At, in.Size)
	if err != nil {
		return nil, in.Errorf("it is not a whole .npz archive (%w); it may be cut short", err)
	}
	zipped.RegisterDecompressor(zip.Deflate, flate.NewReader)
	a := &archive{in: in, opts: opts, members: map[string]*zip.File{}}
	for _, member := range zipped.File {
		if !namedTwice(in, member) {
			return nil, in.Errorf("the archive is damaged: its directory and its member %.40q disagree; copy or save it again", member.Name)
		}
		if member.Name == "meta.json" && opts.Array == "" {
			return nil, modelError(member)
		}
		if name, ok := strings.CutSuffix(member.Name, ".npy"); ok {
			a.names, a.members[name] = append(a.names, name), member
		}
	}
	if opts.Array == "" && a.members["format"] != nil && a.members["shape"] != nil {
		r, err := a.openSparse(ctx)
		if err != nil {
			return nil, err
		}
		h, _, _ := a.header("data") // it has just been read
		if t, _ := npy.TypeOf(h); t.Long() {
			r = source.LongIntegers{Reader: r}
		}
		return r, nil
	}
	name, err := a.choose()
	if err != nil {
		return nil, err
	}
	member, err := a.input(name)
	if err != nil {
		return nil, err
	}
	if member.At != nil { // read in any order, it would pass by the check that ends a stream
		if err := a.verify(ctx, name, member, nil); err != nil {
			return nil, err
		}
	}
	r, err := npy.Open(ctx, member, opts)
	if err == nil && opts.Array == "" && len(a.names) > 1 {
		r.Add(in.OnlyMatrix(a.names, name))
	}
	return r, err
}

// namedTwice reports whether a member's name also stands in its own header. No
// checksum covers the names, and a damaged one could change which array is read.
func namedTwice(in source.Input, member *zip.File) bool {
	offset, err := member.DataOffset()
	for _, extra := range []int64{64, math.MaxUint16} { // the bytes between the name and the data
		header := make([]byte, max(0, min(offset, int64(len(member.Name))+extra)))
		if n, _ := in.At.ReadAt(header, offset-int64(len(header))); err == nil && bytes.Contains(header[:n], []byte(member.Name)) {
			return true
		}
	}
	return false
}

func modelError(meta *zip.File) error {
	var e ModelError
	if r, err := meta.Open(); err == nil {
		defer r.Close()
		// Whatever is wrong with a model is for its own reader to say.
		_ = json.NewDecoder(io.LimitReader(r, source.MaxLine)).Decode(&e)
	}
	return &e
}

// choose returns the array that was asked for, or the only one that can be meant.
func (a *archive) choose() (string, error) {
	switch name := strings.TrimSuffix(a.opts.Array, ".npy"); {
	case len(a.names) == 0:
		return "", a.in.Errorf("it is a zip archive without arrays; unpack it and name the file inside")
	case a.members[name] != nil:
		return name, nil
	case name != "":
		return "", a.in.Errorf("Options.Array: there is no array %q; %s", name, columns.Suggest(name, a.names))
	case len(a.names) == 1:
		return a.names[0], nil
	}
	var matrices, shapes []string
	for _, name := range a.names {
		h, _, err := a.header(name)
		if err != nil {
			return "", err
		}
		if _, err := npy.TypeOf(h); err == nil && len(h.Shape) > 1 {
			matrices = append(matrices, name)
		}
		shapes = append(shapes, fmt.Sprintf("%s (%s)", name, h.ShapeText()))
	}
	if len(matrices) == 1 {
		return matrices[0], nil
	}
	return "", a.in.AskWhichArray(shapes, matrices)
}

// maxExpansion is the most that deflate can pack into a byte (zlib's technical notes).
const maxExpansion = 1032

// input returns a member's bytes. Those that are not compressed can be read in any order.
func (a *archive) input(name string) (source.Input, error) {
	in := source.Input{Name: fmt.Sprintf("%s, array %q", a.in.Name, name)}
	member := a.members[name]
	if member == nil {
		return in, a.in.Errorf("it lacks the array %q, which its sparse format needs", name)
	}
	offset, err := member.DataOffset()
	if err != nil {
		return in, in.Errorf("the archive is damaged: %w", err)
	}
	stored := member.Method == zip.Store
	if packed, size := member.CompressedSize64, member.UncompressedSize64; packed > uint64(max(0, a.in.Size-offset)) || size/maxExpansion > packed || stored && size != packed {
		return in, in.Errorf("it claims more bytes than the archive holds")
	}
	content, err := member.Open()
	if err != nil {
		return in, in.Errorf("%w", err)
	}
	if in.Reader = bufio.NewReader(content); !stored {
		return in, nil
	}
	in.Size = int64(member.UncompressedSize64)
	in.At = io.NewSectionReader(a.in.At, offset, in.Size)
	if a.in.Map != nil && offset%8 == 0 { // or its numbers are not aligned
		whole := a.in.Map
		in.Map = func(ctx context.Context, at, size int64) []byte { return whole(ctx, offset+at, size) }
	}
	return in, nil
}

// header returns a member's header, and its input at the first value.
func (a *archive) header(name string) (npyheader.Header, source.Input, error) {
	in, err := a.input(name)
	if err != nil {
		return npyheader.Header{}, in, err
	}
	h, err := npyheader.Read(in.Reader)
	if err != nil {
		return h, in, in.Errorf("%w", err)
	}
	return h, in, nil
}
