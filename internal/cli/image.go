package cli

import (
	"context"
	"image"
	"os"

	"github.com/spf13/cobra"

	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/internal/report/summary"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/picture"
	"github.com/eckart-go/eckart/report"
)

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
			foreseeCompression(ctx, args[0], opts, compare != "")
			original, size, err := format.ReadPicture(ctx, a.reading(format.Options{}), args[0])
			if err != nil {
				return err
			}
			opts.Seed, opts.Threads, opts.Memory, opts.Progress = a.seed, a.threads, a.memory, a.progress.report
			c, err := picture.Compress(ctx, original, opts)
			if err == nil {
				err = a.writePicture(compare, func() (image.Image, error) { return report.RankSheet(ctx, original, size, c, opts) })
			}
			if err == nil {
				err = a.writeFile(output, c.Save)
			}
			if err != nil {
				return err
			}
			if c.Bytes() >= size {
				a.say(matrix.Warning.Remark("no-saving", "the factors take %s, and %s only %s", matrix.Bytes(c.Bytes()), summary.Files(args[0]), matrix.Bytes(size)))
			}
			if output == "" && compare == "" {
				a.note("nothing was saved; -o names the file")
			}
			return a.finish(summary.Image(c, size))
		}),
	}
	kFlag(command, &opts.K, "the rank (default 50)")
	command.Flags().Var(positiveValue(&opts.PSNR, "give a positive number of decibels, such as 30"), "psnr", "aim at this quality in decibels, at least")
	command.Flags().Var(sizeValue(&opts.Bytes), "bytes", "aim at this size, at most, such as 40kB")
	command.MarkFlagsMutuallyExclusive("components", "psnr", "bytes")
	fileFlag(command, writesModel, &output, "output", "where the factors go, as .npz")
	fileFlag(command, writesPicture, &compare, "compare", "draw the original beside several ranks, in a .png or .jpg")
	return command
}

// foreseeCompression lets a refusal to read a picture name the memory of the whole
// run. Whatever is wrong with the file, reading it reports.
func foreseeCompression(ctx context.Context, name string, opts picture.Options, compare bool) {
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
		return
	}
	file, err := os.Open(name)
	if err != nil {
		return
	}
	defer file.Close()
	if config, _, err := image.DecodeConfig(file); err == nil {
		need := 8*float64(config.Width)*float64(config.Height) + opts.Need(config) // a pixel has up to 8 bytes
		if compare {
			need += report.RankSheetNeed(config)
		}
		run.Foresee(ctx, need)
	}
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
			c, err := loadModel[*picture.Compressed](a, args[0], "image")
			if err != nil {
				return err
			}
			restore := func() (image.Image, error) {
				return c.Restore(ctx, picture.RestoreOptions{Threads: a.threads, Memory: a.memory})
			}
			if err := a.writePicture(output, restore); err != nil {
				return err
			}
			if format.PictureFormat(output) == "jpeg" {
				a.note("JPEG adds a little error of its own to the PSNR given; a .png has none")
				if c.HasAlpha() {
					a.say(matrix.Warning.Remark("transparency-lost", "JPEG has no transparency, so the picture is laid on white"))
				}
			}
			return a.finish(summary.Image(c, 0))
		}),
	}
	fileFlag(command, writesPicture, &output, "output", "the .png or .jpg to write")
	return command
}
