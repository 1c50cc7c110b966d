package picture

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/color/palette"
	"image/draw"
	"image/png"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/eckart-go/eckart/internal/dataset/raster"
	"github.com/eckart-go/eckart/internal/fitted/container"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
)

func open(path string) image.Image {
	return testkit.Must(png.Decode(bytes.NewReader(testkit.Must(os.ReadFile(path)))))
}

// paint fills a picture with rings, and with a hole and a veil if it is to have alpha.
func paint[I draw.Image](img I, alpha bool) I {
	for y := img.Bounds().Min.Y; y < img.Bounds().Max.Y; y++ {
		for x := img.Bounds().Min.X; x < img.Bounds().Max.X; x++ {
			r := math.Hypot(float64(x-20), float64(y-15))
			wave := func(period float64) uint16 { return uint16(32767 * (1 + math.Sin(r/period))) }
			c := color.NRGBA64{R: wave(2), G: wave(3), B: wave(5), A: 0xffff}
			if alpha {
				c.A = uint16(min(0xffff, max(0, r-5)*5000))
			}
			img.Set(x, y, c)
		}
	}
	return img
}

func exact(c color.Color) color.NRGBA64 {
	if c, ok := c.(color.NRGBA); ok {
		return color.NRGBA64{R: 257 * uint16(c.R), G: 257 * uint16(c.G), B: 257 * uint16(c.B), A: 257 * uint16(c.A)}
	}
	return color.NRGBA64Model.Convert(c).(color.NRGBA64)
}

// check saves, loads and restores c, holds it to what it reports, and returns
// the picture.
func check(t *testing.T, original image.Image, c *Compressed) image.Image {
	t.Helper()
	var file bytes.Buffer
	if err := c.Save(&file); err != nil || int64(file.Len()) != c.Bytes() {
		t.Fatalf("saved %d bytes of %d: %v", file.Len(), c.Bytes(), err)
	}
	restored := testkit.Must(testkit.Must(Load(&file)).Restore(t.Context(), RestoreOptions{}))
	size, corner, squares := original.Bounds().Size(), original.Bounds().Min, 0.0
	if restored.Bounds().Size() != size {
		t.Fatalf("the size is %v, want %v", restored.Bounds().Size(), size)
	}
	for i := range size.X * size.Y {
		got, want := exact(restored.At(i%size.X, i/size.X)), exact(original.At(corner.X+i%size.X, corner.Y+i/size.X))
		if got.A != want.A {
			t.Fatalf("pixel %d has the alpha %d, want %d", i, got.A, want.A)
		}
		for _, d := range []int{int(got.R) - int(want.R), int(got.G) - int(want.G), int(got.B) - int(want.B)} {
			squares += float64(d) * float64(d)
		}
	}
	if psnr := 10 * math.Log10(65535*65535*float64(3*size.X*size.Y)/squares); psnr != c.PSNR() && !(math.Abs(psnr-c.PSNR()) < 1e-9) {
		t.Errorf("the PSNR is %v, but %v is reported", psnr, c.PSNR())
	}
	return restored
}

func TestKindsOfImage(t *testing.T) {
	box := image.Rect(3, -2, 54, 35)
	for _, c := range []struct {
		img  image.Image
		want string
	}{
		{paint(image.NewGray(box), false), "*image.Gray"},
		{paint(image.NewGray16(box), false), "*image.Gray16"},
		{paint(image.NewRGBA(box), false), "*image.NRGBA"},
		{paint(image.NewNRGBA(box), true), "*image.NRGBA"},
		{paint(image.NewNRGBA64(box), true), "*image.NRGBA64"},
		{paint(image.NewPaletted(box, palette.WebSafe), false), "*image.NRGBA"},
		{paint(image.NewPaletted(box, color.Palette{color.Transparent, color.Black, color.White}), true), "*image.NRGBA"},
		{paint(image.NewGray(image.Rect(0, 0, 1, 9)), false), "*image.Gray"},
		{image.NewGray(box), "*image.Gray"},
	} {
		whole := testkit.Must(Compress(t.Context(), c.img, Options{}))
		if got := fmt.Sprintf("%T", check(t, c.img, whole)); got != c.want || whole.PSNR() < float64(whole.Bits())*5 {
			t.Errorf("a %T at full rank comes back as a %s with %.1f dB", c.img, got, whole.PSNR())
		}
		for _, opts := range []Options{{K: 1}, {PSNR: 33}, {Bytes: 3000}} {
			got := testkit.Must(Compress(t.Context(), c.img, opts))
			if check(t, c.img, got); got.PSNR() < opts.PSNR || opts.Bytes > 0 && got.Bytes() > opts.Bytes || opts.K > 0 && got.K() > opts.K {
				t.Errorf("a %T with %+v has rank %d, %.2f dB and %d bytes", c.img, opts, got.K(), got.PSNR(), got.Bytes())
			}
		}
	}
}

func TestCamera(t *testing.T) {
	camera := open(testkit.Data(t, "images/camera.png"))
	for k, unrounded := range map[int]float64{20: 24.59, 50: 28.63} {
		c := testkit.Must(Compress(t.Context(), camera, Options{K: k}))
		if check(t, camera, c); c.K() != k || math.Abs(c.PSNR()-unrounded) > 0.3 || c.Bytes() > 60_000 {
			t.Errorf("rank %d gives rank %d, %.2f dB and %d bytes", k, c.K(), c.PSNR(), c.Bytes())
		}
	}
}

func TestAimsAreMetClosely(t *testing.T) {
	if testing.Short() {
		t.Skip("it searches a whole picture several times")
	}
	harbour := open("../examples/harbour.png")
	for _, aim := range []float64{25, 42} {
		if c := testkit.Must(Compress(t.Context(), harbour, Options{PSNR: aim})); c.PSNR() < aim || c.PSNR() > aim+0.3 {
			t.Errorf("aiming at %g dB gives %.2f", aim, c.PSNR())
		}
	}
	byRank := testkit.Must(Compress(t.Context(), harbour, Options{K: 15}))
	bySize := testkit.Must(Compress(t.Context(), harbour, Options{Bytes: byRank.Bytes(), Threads: 1}))
	if share := float64(bySize.Bytes()) / float64(byRank.Bytes()); share > 1 || share < 0.97 || bySize.PSNR() < byRank.PSNR() {
		t.Errorf("aiming at %d bytes gives %d and %.2f dB, where a fixed rank has %.2f", byRank.Bytes(), bySize.Bytes(), bySize.PSNR(), byRank.PSNR())
	}
	if again := testkit.Must(Compress(t.Context(), harbour, Options{Bytes: byRank.Bytes(), Threads: 5})); !bytes.Equal(again.file, bySize.file) {
		t.Error("the file depends on the threads")
	}
}

func TestRefusals(t *testing.T) {
	img := paint(image.NewGray16(image.Rect(0, 0, 40, 30)), false)
	for want, opts := range map[string]Options{
		"has ranks 1 to 30": {K: 31}, "choose one aim": {K: 2, PSNR: 30}, "PSNR: NaN": {PSNR: math.NaN()},
		"Bytes: 100 is too few": {Bytes: 100}, "300 dB is out of reach": {PSNR: 300}, "compressing the image needs": {Memory: 1000},
	} {
		if _, err := Compress(t.Context(), img, opts); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", opts, err, want)
		}
	}
	for _, img := range []image.Image{nil, &image.Gray{}, image.White} {
		_, err := Compress(t.Context(), img, Options{})
		if _, ok := errors.AsType[*matrix.ShapeError](err); !ok {
			t.Errorf("a %T gives %v", img, err)
		}
	}
	for _, f := range []facts{
		{Layout: raster.Layout{Width: 1 << 30, Height: 1 << 30, Channels: 1, Bits: 8}, Ranks: []int{0}},
		{Layout: raster.Layout{Width: 4, Height: 4, Channels: 3, Bits: 8}, Ranks: []int{0}},
		{Layout: raster.Layout{Width: 4, Height: 4, Channels: 1, Bits: 8}, Ranks: []int{0}, Alpha: true},
	} {
		c := &Compressed{facts: f}
		if err := c.encode(); err != nil {
			t.Fatal(err)
		}
		_, err := Load(bytes.NewReader(c.file))
		if _, ok := errors.AsType[*matrix.ModelError](err); !ok {
			t.Errorf("%+v gives %v", f, err)
		}
	}
}

// version1 is the picture that testdata/version1.npz holds.
func version1() image.Image { return paint(image.NewNRGBA(image.Rect(0, 0, 40, 30)), true) }

func TestFormatVersion1(t *testing.T) {
	file := testkit.Must(os.ReadFile("testdata/version1.npz"))
	if header := testkit.Must(container.Open(bytes.NewReader(file), int64(len(file)))); header.Version != 1 {
		t.Fatalf("the file has version %d", header.Version)
	}
	check(t, version1(), testkit.Must(Load(bytes.NewReader(file))))
}

func TestNumPyRestoresAsTheManualSays(t *testing.T) {
	python := testkit.Python(t, "numpy")
	img := paint(image.NewGray(image.Rect(0, 0, 40, 30)), false)
	c, path := testkit.Must(Compress(t.Context(), img, Options{K: 25})), filepath.Join(t.TempDir(), "rings.npz")
	if err := os.WriteFile(path, c.file, 0o600); err != nil {
		t.Fatal(err)
	}
	const script = `
import sys, numpy as np
f = np.load(sys.argv[1])
q = 256.0 * f["high"] + f["low"]
sys.stdout.buffer.write(((q[:, :30].T * f["weights"]) @ q[:, 30:]).round().clip(0, 255).astype("u1").tobytes())`
	if got := testkit.Must(exec.CommandContext(t.Context(), python, "-c", script, path).Output()); !slices.Equal(got, check(t, img, c).(*image.Gray).Pix) {
		t.Error("NumPy restores other pixels")
	}
}
