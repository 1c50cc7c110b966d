package format

import (
	"context"
	"fmt"
	"image"
	"io"
	"math"
	"os"

	"github.com/eckart-go/eckart/internal/dataset/raster"
	"github.com/eckart-go/eckart/internal/formats/imagefile"
	"github.com/eckart-go/eckart/internal/run"
)

// ReadPicture returns a picture the right way up, and the size of its file. The
// name "-" is opts.Stdin.
func ReadPicture(ctx context.Context, opts Options, name string) (image.Image, int64, error) {
	in := &io.LimitedReader{R: opts.Stdin, N: math.MaxInt64} // which counts what is read
	if name == "-" && opts.Stdin != nil {
		name = "standard input"
	} else {
		file, err := os.Open(name)
		if err != nil {
			return nil, 0, typed(name, cannotRead(name, err))
		}
		defer file.Close()
		if info, err := file.Stat(); err == nil && info.IsDir() {
			return nil, 0, typed(name, fmt.Errorf("%s: it is a folder; name one picture, or give the folder to 'eckart pca'", name))
		}
		in.R = file
	}
	ctx = run.Begin(ctx, opts.Memory)
	defer run.End(ctx)
	picture, err := imagefile.Read(ctx, in, imagefile.Options{Threads: opts.Threads})
	if err != nil {
		return nil, 0, typed(name, fmt.Errorf("%s: %w", name, err))
	}
	run.Leave(ctx, raster.ImageBytes(picture.Layout, picture.Alpha != nil))
	return picture.Image(), math.MaxInt64 - in.N, nil
}

// WritePicture encodes a picture as JPEG if the name says so, and otherwise as
// PNG. A JPEG has 8 bits and no alpha, so the picture is laid on white.
func WritePicture(w io.Writer, name string, img image.Image) error {
	return typed(name, imagefile.Write(w, name, img))
}

// CanWritePicture reports a name that is not that of a PNG or a JPEG, nor "-".
func CanWritePicture(name string) error { return typed(name, imagefile.CanWrite(name)) }

// PictureFormat returns what a name's extension stands for: "png", "jpeg", "gif",
// "bmp", "tiff", "webp", or "" if it is none of them.
func PictureFormat(name string) string { return imagefile.Format(name) }
