package imagefile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/eckart-go/eckart/internal/dataset/raster"
	"github.com/eckart-go/eckart/internal/testkit"
)

func chunk(kind string, data []byte) []byte {
	body := append([]byte(kind), data...)
	return binary.BigEndian.AppendUint32(append(binary.BigEndian.AppendUint32(nil, uint32(len(data))), body...), crc32.ChecksumIEEE(body))
}

// tags returns a TIFF structure with one other tag and then the orientation.
func tags(order binary.AppendByteOrder, mark string, orientation uint16) []byte {
	tiff := order.AppendUint32(order.AppendUint16([]byte(mark), 42), 8)
	tiff = order.AppendUint16(tiff, 2)
	for _, entry := range [][2]uint16{{0x0100, 7}, {0x0112, orientation}} {
		tiff = order.AppendUint32(order.AppendUint16(order.AppendUint16(tiff, entry[0]), 3), 1)
		tiff = order.AppendUint16(order.AppendUint16(tiff, entry[1]), 0)
	}
	return tiff
}

func sixPixels(tb testing.TB, exif []byte) []byte {
	var file bytes.Buffer
	if err := png.Encode(&file, &image.Gray{Pix: []uint8{1, 2, 3, 4, 5, 6}, Stride: 3, Rect: image.Rect(0, 0, 3, 2)}); err != nil {
		tb.Fatal(err)
	}
	return slices.Insert(file.Bytes(), 33, chunk("eXIf", exif)...)
}

func TestOrientations(t *testing.T) {
	for orientation, want := range [][]uint16{
		{1, 2, 3, 4, 5, 6}, {1, 2, 3, 4, 5, 6}, {3, 2, 1, 6, 5, 4}, {6, 5, 4, 3, 2, 1}, {4, 5, 6, 1, 2, 3},
		{1, 4, 2, 5, 3, 6}, {4, 1, 5, 2, 6, 3}, {6, 3, 5, 2, 4, 1}, {3, 6, 2, 5, 1, 4},
	} {
		for _, exif := range [][]byte{tags(binary.BigEndian, "MM", uint16(orientation)), tags(binary.LittleEndian, "II", uint16(orientation))} {
			r, err := Read(t.Context(), bytes.NewReader(sixPixels(t, exif)), Options{})
			if err != nil || !slices.Equal(r.Colour, want) || (r.Width == 2) != (orientation > 4) {
				t.Errorf("orientation %d: got %+v, %v", orientation, r, err)
			}
		}
	}
}

// Pillow writes each kind of file, and beside it a plain PNG of what it shows.
func TestAgreesWithPillow(t *testing.T) {
	python, dir := testkit.Python(t, "PIL"), t.TempDir()
	const script = `
import sys
from PIL import Image, ImageOps
source = Image.open(sys.argv[1]).convert("RGB")
veiled = source.copy()
veiled.putalpha(Image.linear_gradient("L").resize(source.size))
def save(name, image, orientation=1, **options):
    exif = Image.Exif()
    exif[0x0112] = orientation
    image.save(f"{sys.argv[2]}/{name}", exif=exif, **options)
    with open(f"{sys.argv[2]}/{name}", "rb") as file:
        ImageOps.exif_transpose(Image.open(file)).convert("RGBA").save(f"{sys.argv[2]}/{name}.want", "PNG", exif=b"")
for orientation in range(1, 9):
    save(f"{orientation}.jpg", source, orientation, subsampling=0, progressive=orientation > 4)
save("cmyk.jpg", source.convert("CMYK"))
save("grey.jpg", source.convert("L"), 8)
save("alpha.png", veiled, 6)
save("grey-alpha.png", veiled.convert("LA"))
save("palette.png", veiled.quantize(40))
save("key.png", source.convert("L"), transparency=source.convert("L").getpixel((0, 0)))
save("bits.png", source.convert("1"))
save("a.gif", source)
save("a.bmp", source)
save("a.tif", source, 3)
save("preview.tif", source, save_all=True, append_images=[source.reduce(2), source.reduce(4)])
source.save(f"{sys.argv[2]}/stack.tif", save_all=True, append_images=[source.reduce(8), source.rotate(90, expand=True)])
save("exact.webp", source, 6, lossless=True)
save("lossy.webp", veiled, 8, quality=95)`
	if output, err := exec.CommandContext(t.Context(), python, "-c", script, "../../../examples/harbour.png", dir).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	read := func(path string) *raster.Raster {
		file, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		r, err := Read(t.Context(), bytes.NewReader(file), Options{Channels: 3})
		if err != nil {
			t.Fatalf("%s: %v", path, err)
		}
		return r
	}
	wanted, _ := filepath.Glob(filepath.Join(dir, "*.want"))
	if len(wanted) != 21 {
		t.Fatalf("there are %d files", len(wanted))
	}
	stack := testkit.Must(os.ReadFile(filepath.Join(dir, "stack.tif")))
	if _, err := Read(t.Context(), bytes.NewReader(stack), Options{}); !errors.Is(err, errStack) {
		t.Errorf("a stack gave %v", err)
	}
	for _, path := range wanted {
		got, want := read(strings.TrimSuffix(path, ".want")), read(path)
		if got.Layout != want.Layout || !slices.Equal(got.Alpha, want.Alpha) {
			t.Errorf("%s: the layout is %+v, want %+v, or the alpha differs", filepath.Base(path), got.Layout, want.Layout)
			continue
		}
		distance := 0
		for i, v := range got.Colour {
			distance += max(int(v)-int(want.Colour[i]), int(want.Colour[i])-int(v))
		}
		// Decoders of lossy formats round differently, and WebP's also smooth the colour.
		if mean, most := float64(distance)/float64(len(got.Colour)), map[bool]float64{false: 0.5, true: 1.5}[strings.Contains(path, "lossy")]; mean > most {
			t.Errorf("%s: samples differ by %.2f on average", filepath.Base(path), mean)
		}
	}
}

func TestRefusals(t *testing.T) {
	header := chunk("IHDR", []byte{0, 1, 0, 0, 0, 1, 0, 0, 8, 0, 0, 0, 0})
	whole := sixPixels(t, nil)
	for want, file := range map[string]io.Reader{
		"65536 x 65536 pixels, and the limit is 120 million": io.MultiReader(strings.NewReader("\x89PNG\r\n\x1a\n"+string(header)), iotest.ErrReader(os.ErrInvalid)),
		"not a PNG, JPEG":    strings.NewReader("a,b\n1,2\n"),
		"damaged, cut short": bytes.NewReader(whole[:len(whole)-20]),
	} {
		if _, err := Read(t.Context(), file, Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestJPEGIsLaidOnWhite(t *testing.T) {
	img := image.NewNRGBA64(image.Rect(0, 0, 1, 1))
	img.SetNRGBA64(0, 0, color.NRGBA64{A: 0x4000})
	var file bytes.Buffer
	if err := Write(&file, "a.JPG", img); err != nil {
		t.Fatal(err)
	}
	got, err := jpeg.Decode(&file)
	if err != nil {
		t.Fatal(err)
	}
	if grey := color.GrayModel.Convert(got.At(0, 0)).(color.Gray).Y; grey < 190 || grey > 192 {
		t.Errorf("a quarter of black on white is %d", grey)
	}
}

func FuzzOrientation(f *testing.F) {
	exif := tags(binary.BigEndian, "MM", 6)
	testkit.Fuzz(f, 2000, [][]byte{
		exif, sixPixels(f, exif),
		append([]byte("\xff\xd8\xff\xff\xe1\x00\x30"+exifPrefix), exif...),
		append([]byte("RIFF\x00\x00\x00\x00WEBPEXIF\xff\xff\xff\xff"), exif...),
	}, func(t *testing.T, file []byte) {
		isStack(file) // may say either, but must end
		for _, format := range []string{"jpeg", "png", "webp", "tiff"} {
			if r := orient(raster.New(raster.Layout{Width: 3, Height: 2, Channels: 1}), orientationOf(format, file)); len(r.Colour) != 6 {
				t.Fatalf("%s: the picture has become %+v", format, r)
			}
		}
	})
}
