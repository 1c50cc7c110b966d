// Package images reads a folder of pictures of one size as a matrix: a row for
// each picture, which holds its pixels line by line from the top left, with red,
// green and blue side by side.
package images

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/dataset/raster"
	"github.com/eckart-go/eckart/internal/formats/imagefile"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// visible leaves out what systems put beside people's files.
func visible(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return strings.HasPrefix(name, ".") || strings.EqualFold(name, "Thumbs.db") || strings.EqualFold(name, "desktop.ini")
	})
}

// Pictures returns the names that are read.
func Pictures(names []string) []string {
	return slices.DeleteFunc(visible(names), func(name string) bool { return !imagefile.Named(name) })
}

// Matches reports whether most of a folder's files are pictures.
func Matches(names []string) bool { return 2*len(Pictures(names)) > len(visible(names)) }

type reader struct {
	run.Log
	account context.Context // of Open, whose memory a picture is decoded within
	folder  source.Folder
	names   []string // of the pictures
	layout  raster.Layout
	threads int
	each    float64 // the bytes that one picture takes while it is decoded
	few     int     // how many large pictures are decoded together
	next    int
}

// Open reads the header of every picture in a folder.
func Open(ctx context.Context, folder source.Folder, opts options.Read) (source.Reader, error) {
	dir, r := folder.Path, &reader{account: ctx, folder: folder, names: Pictures(folder.Names), threads: opts.Threads}
	if len(r.names) == 0 {
		return nil, fmt.Errorf("%s holds no PNG, JPEG, GIF, BMP, TIFF or WebP files", dir)
	}
	if err := r.survey(ctx); err != nil {
		return nil, err
	}
	// Large pictures come a few together, for the threads, if memory allows.
	const together = 16
	r.threads = run.Workers(ctx, r.threads, r.each)
	r.few = int(min(together, float64(run.Buffers(ctx))/dataset.DenseBytes(r.Schema(), 1)))
	each := "its image"
	if len(r.names) > 1 {
		each = fmt.Sprintf("each of its %d images", len(r.names))
	}
	r.Add(matrix.Note.Remark("read-as", "%s: %s is a row of %s", dir, each, Describe(r.layout)))
	others := slices.DeleteFunc(visible(folder.Names), imagefile.Named)
	if i := slices.IndexFunc(others, func(name string) bool { return hidesPictures(filepath.Join(dir, name)) }); i >= 0 && opts.Format == "" {
		return nil, &matrix.AmbiguityError{
			Saw:      fmt.Sprintf("%s: %q is or holds a picture that would be left out; to include it, save it as a .png in this folder", dir, others[i]),
			Readings: []matrix.Reading{{If: "it is no part of the data", Use: "Options.Format images"}},
		}
	}
	if len(others) > 0 {
		r.Add(matrix.Decision.Remark("files-left-out", "%s: %q is not named as an image that can be read, and is left out (%d such in all)", dir, others[0], len(others)))
	}
	return r, nil
}

var otherPictures = strings.Fields(".heic .heif .avif .jxl .jp2 .pbm .pgm .ppm .pnm .tga .exr .dcm .dng .cr2 .nef")

// hidesPictures reports whether something that is not named as a picture that
// can be read is one all the same, or is a folder of them.
func hidesPictures(path string) bool {
	if inside, _ := os.ReadDir(path); slices.ContainsFunc(inside, func(e os.DirEntry) bool { return imagefile.Named(e.Name()) }) {
		return true
	}
	_, err := withFile(path, imagefile.Header)
	return err == nil || slices.Contains(otherPictures, strings.ToLower(filepath.Ext(path)))
}

// Describe says what pictures of a layout are like.
func Describe(l matrix.PixelLayout) string {
	return fmt.Sprintf("%d x %d pixels, %s, from 0 to %.0f", l.Width, l.Height, map[int]string{1: "grey", 3: "in red, green and blue"}[l.Channels], l.Peak())
}

// survey settles on the size of the first picture, and on the channels and the
// depth that hold them all.
func (r *reader) survey(ctx context.Context) error {
	layouts := make([]raster.Layout, len(r.names))
	err := par.Try(ctx, r.threads, len(r.names), func(_, i int) (err error) {
		layouts[i], err = withFile(r.path(i), imagefile.Header)
		return err
	})
	if err != nil {
		return err
	}
	for _, l := range layouts {
		r.layout.Channels, r.layout.Bits = max(r.layout.Channels, l.Channels), max(r.layout.Bits, l.Bits)
	}
	if l := layouts[0]; l.Width*l.Height*r.layout.Channels > source.MaxColumns {
		return fmt.Errorf("%s: an image of %d x %d pixels has more than the %d values that a row can hold; scale the images down", r.path(0), l.Width, l.Height, source.MaxColumns)
	}
	r.layout.Width, r.layout.Height = layouts[0].Width, layouts[0].Height
	r.each = imagefile.Memory(r.layout, 0) + 2*dataset.DenseBytes(r.Schema(), 1) // with the file, and the row
	if !r.folder.Follows {
		if err := run.Take(ctx, "reading "+r.path(0), r.each); err != nil {
			return err
		}
	}
	first, err := r.decode(0)
	if err != nil {
		return err
	}
	r.layout.Width, r.layout.Height = first.Width, first.Height
	for i, l := range layouts {
		// Which way round a picture goes is known only once it is read.
		if min(l.Width, l.Height) != min(first.Width, first.Height) || max(l.Width, l.Height) != max(first.Width, first.Height) {
			return r.otherSize(i, l)
		}
	}
	return nil
}

func (r *reader) otherSize(i int, l raster.Layout) error {
	return fmt.Errorf("%s is %d x %d pixels, but %s is %d x %d; bring the images to one size", r.path(i), l.Width, l.Height, r.names[0], r.layout.Width, r.layout.Height)
}

func (r *reader) path(i int) string { return filepath.Join(r.folder.Path, r.names[i]) }

func withFile[T any](path string, read func(io.Reader) (T, error)) (result T, err error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return result, fmt.Errorf("%s is named as an image, but is not a plain file; move it away", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return result, err
	}
	defer file.Close()
	if result, err = read(file); err != nil {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return result, err
}

func (r *reader) decode(i int) (*raster.Raster, error) {
	return withFile(r.path(i), func(file io.Reader) (*raster.Raster, error) {
		return imagefile.Read(r.account, file, imagefile.Options{Channels: r.layout.Channels, Bits: r.layout.Bits, Threads: 1, IgnoreKey: true, Drawn: r.each})
	})
}

// Schema describes the rows. Samples of 16 bits come as float64, like other
// wide integers.
func (r *reader) Schema() matrix.Schema {
	schema := matrix.Schema{Rows: len(r.names), Cols: r.layout.Width * r.layout.Height * r.layout.Channels, LabelNames: []string{"file"}}
	if schema.Pixels = r.layout; r.layout.Bits == 8 {
		schema.Element = matrix.Uint8
	}
	return schema
}

// Next decodes the next pictures, several at once.
func (r *reader) Next(ctx context.Context) (matrix.Block, error) {
	if r.next == len(r.names) {
		return matrix.Block{}, io.EOF
	}
	if r.layout.Bits == 8 {
		return read[uint8](ctx, r, 1)
	}
	return read[float64](ctx, r, 8)
}

func read[T uint8 | float64](ctx context.Context, r *reader, size int) (matrix.Block, error) {
	cols := r.Schema().Cols
	names := r.names[r.next:min(len(r.names), r.next+max(r.few, source.BlockRows(cols*size)))]
	values, transparent := matrix.NewDense[T](len(names), cols, nil), make([]bool, len(names))
	err := par.Try(ctx, r.threads, len(names), func(_, i int) error {
		picture, err := r.decode(r.next + i)
		switch {
		case err != nil:
			return err
		case picture.Width != r.layout.Width || picture.Height != r.layout.Height:
			return r.otherSize(r.next+i, picture.Layout)
		case picture.Layout != r.layout:
			return fmt.Errorf("%s has colours that its header did not announce; save it again as PNG", r.path(r.next+i))
		}
		transparent[i] = picture.Alpha != nil
		picture.Flatten()
		row := values.Row(i)
		for j, v := range picture.Colour {
			row[j] = T(v)
		}
		return nil
	})
	if err != nil {
		return matrix.Block{}, err
	}
	if slices.Contains(transparent, true) {
		r.Add(matrix.Decision.Remark("transparency-flattened", "%s: transparent pixels are laid on white", r.folder.Path))
	}
	if r.folder.Joined { // the folder is often the class of its pictures
		names = slices.Clone(names)
		for i := range names {
			names[i] = filepath.ToSlash(r.path(r.next + i))
		}
	}
	r.next += len(names)
	return matrix.Block{Values: values, Labels: [][]string{names}}, nil
}

func (r *reader) Abilities() matrix.Abilities {
	return matrix.Abilities{Rewind: func() error { r.next = 0; return nil }}
}

// Locate names a picture and a pixel.
func (r *reader) Locate(row, column int) string {
	if column < 0 {
		return r.path(row)
	}
	pixel := column / r.layout.Channels
	return fmt.Sprintf("%s, pixel %d of line %d", r.path(row), pixel%r.layout.Width+1, pixel/r.layout.Width+1)
}

// Close does nothing, since no file stays open.
func (r *reader) Close() error { return nil }
