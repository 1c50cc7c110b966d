package cli

import (
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"math"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/eckart-go/eckart/internal/fitted/container"
	"github.com/eckart-go/eckart/internal/formats/imagefile"
	"github.com/eckart-go/eckart/internal/report/sheet"
	"github.com/eckart-go/eckart/internal/run/bytesize"
	"github.com/eckart-go/eckart/picture"
)

func init() {
	register(imageCommand)
	modelKinds["image"] = modelKind{info: imageInfo}
}

func imageCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use:     "image",
		Short:   "Compress a picture into low-rank factors, and restore it",
		Example: "  eckart image compress examples/harbour.png -k 20 -o harbour.npz\n  eckart image restore harbour.npz -o restored.png",
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return usagef("say what to do: compress or restore") },
	}
	command.AddCommand(compressCommand(a), restoreCommand(a))
	return command
}

func compressCommand(a *app) *cobra.Command {
	var opts picture.Options
	var output, compare string
	command := &cobra.Command{
		Use:   "compress IN",
		Short: "Store a picture as quantized low-rank factors",
		Long: "Store a PNG, JPEG, GIF, BMP, TIFF or WebP picture as quantized low-rank factors.\n" +
			"This shows what the SVD keeps; at the same size, JPEG is better.",
		Example: "  eckart image compress examples/harbour.png -k 20 -o harbour.npz\n  eckart image compress examples/harbour.png --psnr 30 --compare sheet.png",
		Args:    arguments(false, "IN"),
		RunE: a.run(func(ctx context.Context, args []string) error {
			a.reads(args[0])
			if imagefile.Named(output) {
				return usagef("-o would hold factors, not a picture; name it .npz, and 'eckart image restore' makes the picture")
			}
			if err := a.plan(fileTarget("-o", output), fileTarget("--compare", compare)); err != nil {
				return err
			}
			original, size, err := a.readPicture(args[0])
			if err != nil {
				return err
			}
			opts.Seed, opts.Threads, opts.Memory, opts.Progress = a.seed, a.threads, a.memory, a.progress.report
			c, err := picture.Compress(ctx, original, opts)
			if err == nil && compare != "" {
				err = a.drawRanks(ctx, compare, original, size, c, opts)
			}
			if err == nil {
				err = a.writeFile(output, c.Save)
			}
			if err != nil {
				return err
			}
			r := newImageResult(c)
			if r.InputBytes = size; c.Bytes() >= size {
				r.Warnings = append(r.Warnings, fmt.Sprintf("the factors take %s, and %s only %s", bytesize.Format(c.Bytes()), displayName(args[0]), bytesize.Format(size)))
				a.warn(r.Warnings[0])
			}
			if output == "" && compare == "" {
				a.note("nothing was saved; -o names the file")
			}
			return a.finish(r)
		}),
	}
	kFlag(command, &opts.K, "the rank (default 50)")
	positive := func(v float64) bool { return v > 0 && !math.IsInf(v, 0) }
	command.Flags().Var(floatValue(&opts.PSNR, positive, "give a positive number of decibels, such as 30"), "psnr", "aim at this quality in decibels, at least")
	command.Flags().Var(sizeValue(&opts.Bytes), "bytes", "aim at this size, at most, such as 40kB")
	command.MarkFlagsMutuallyExclusive("components", "psnr", "bytes")
	outputFlag(command, &output, "where the factors go, as .npz")
	command.Flags().Var(pictureValue(&compare), "compare", "draw the original beside several ranks, in a .png or .jpg")
	return command
}

// readPicture returns a picture the right way up, and the size of its file.
func (a *app) readPicture(name string) (image.Image, int64, error) {
	in := &io.LimitedReader{R: a.stdin, N: math.MaxInt64} // which counts what is read
	if name != "-" {
		file, err := os.Open(name)
		if err != nil {
			return nil, 0, err
		}
		a.keep(file)
		if info, err := file.Stat(); err == nil && info.IsDir() {
			return nil, 0, about(name, errors.New("it is a folder; name one picture, or give the folder to 'eckart pca'"))
		}
		in.R = file
	}
	r, err := imagefile.Read(in, imagefile.Options{Threads: a.threads, Memory: a.memory})
	if err != nil {
		return nil, 0, about(name, err)
	}
	return r.Image(), math.MaxInt64 - in.N, nil
}

// drawRanks draws the original, some lower ranks, and the result.
func (a *app) drawRanks(ctx context.Context, name string, original image.Image, size int64, result *picture.Compressed, opts picture.Options) error {
	tiles := []sheet.Tile{{Image: sheet.Shrink(original), Caption: "original, " + bytesize.Format(size)}}
	opts.PSNR, opts.Bytes = 0, 0
	k := result.K()
	ranks := []int{min(k, 1), (k + 9) / 10, (k + 3) / 4, (k + 1) / 2, k}
	for _, rank := range slices.Compact(ranks) {
		c := result
		if rank < k {
			opts.K = rank
			var err error
			if c, err = picture.Compress(ctx, original, opts); err != nil {
				return err
			}
			// An aim rounds more coarsely than a rank does, and so may be the smaller.
			if c.Bytes() > result.Bytes() {
				continue
			}
		}
		restored, err := c.Restore(ctx, picture.RestoreOptions{Threads: a.threads, Memory: a.memory})
		if err != nil {
			return err
		}
		tiles = append(tiles, sheet.Tile{Image: sheet.Shrink(restored), Caption: fmt.Sprintf("k = %d, %s, %s", c.K(), decibels(c.PSNR()), bytesize.Format(c.Bytes()))})
	}
	return a.writeSheet(name, tiles, 3)
}

func restoreCommand(a *app) *cobra.Command {
	var output string
	command := &cobra.Command{
		Use:     "restore IN",
		Short:   "Turn stored factors back into a picture",
		Example: "  eckart image compress examples/harbour.png -k 20 -o harbour.npz\n  eckart image restore harbour.npz -o restored.png",
		Args:    arguments(false, "IN"),
		RunE: a.run(func(ctx context.Context, args []string) error {
			if output == "" {
				return usagef("-o is missing; name the .png or .jpg to write")
			}
			a.reads(args[0])
			if err := a.plan(fileTarget("-o", output)); err != nil {
				return err
			}
			c, err := loadModel(a, args[0], picture.Load)
			if err != nil {
				return err
			}
			restored, err := c.Restore(ctx, picture.RestoreOptions{Threads: a.threads, Memory: a.memory})
			if err != nil {
				return err
			}
			if err := a.writeFile(output, func(w io.Writer) error { return imagefile.Write(w, output, restored) }); err != nil {
				return err
			}
			r := newImageResult(c)
			if imagefile.IsJPEG(output) {
				a.note("JPEG adds a little error of its own to the PSNR given; a .png has none")
				if c.HasAlpha() {
					r.Warnings = append(r.Warnings, "JPEG has no transparency, so the picture is laid on white")
					a.warn(r.Warnings[0])
				}
			}
			return a.finish(r)
		}),
	}
	command.Flags().VarP(pictureValue(&output), "output", "o", "the .png or .jpg to write")
	return command
}

type imageResult struct {
	Width      int      `json:"width"`
	Height     int      `json:"height"`
	Channels   int      `json:"channels"`
	Bits       int      `json:"bits"`
	Alpha      bool     `json:"alpha"`
	K          int      `json:"k"`
	Ranks      []int    `json:"ranks"`
	PSNR       *float64 `json:"psnr"` // null if the picture is exact
	Bytes      int64    `json:"bytes"`
	InputBytes int64    `json:"input_bytes,omitempty"`
	Warnings   []string `json:"warnings"`

	quality string
}

func newImageResult(c *picture.Compressed) imageResult {
	width, height := c.Size()
	return imageResult{
		Width: width, Height: height, Channels: len(c.Ranks()), Bits: c.Bits(), Alpha: c.HasAlpha(), K: c.K(), Ranks: c.Ranks(),
		PSNR: finiteOrNull(c.PSNR()), Bytes: c.Bytes(), Warnings: []string{}, quality: decibels(c.PSNR()),
	}
}

func decibels(psnr float64) string {
	if math.IsInf(psnr, 1) {
		return "exact"
	}
	return fmt.Sprintf("%.2f dB", psnr)
}

func (r imageResult) print(p *page) {
	kind, rank := "grey", fmt.Sprint(r.K)
	if r.Channels == 3 {
		kind, rank = "colour", fmt.Sprintf("%d for brightness, %d and %d for colour", r.Ranks[0], r.Ranks[1], r.Ranks[2])
	}
	if r.Alpha {
		kind += " with alpha"
	}
	size := fmt.Sprintf("%s, %.3g bits a pixel", counted(int(r.Bytes), "byte"), 8*float64(r.Bytes)/float64(r.Width*r.Height))
	if r.InputBytes > 0 {
		size += fmt.Sprintf(", %s of the input", percent(float64(r.Bytes)/float64(r.InputBytes)))
	}
	p.linef("Image of %d x %d pixels (%s, %d bits)", r.Width, r.Height, kind, r.Bits)
	p.blank()
	p.table("l", [][]string{{"rank", rank}, {"PSNR", r.quality}, {"size", size}})
}

type imageInfoResult struct {
	container.Header
	imageResult
}

func imageInfo(r io.Reader, header container.Header) (result, error) {
	c, err := picture.Load(r)
	if err != nil {
		return nil, err
	}
	return imageInfoResult{header, newImageResult(c)}, nil
}

func (r imageInfoResult) print(p *page) {
	printHeader(p, r.Header)
	r.imageResult.print(p)
}
