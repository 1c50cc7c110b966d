package cli

import (
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/internal/testkit"
)

func TestPicturesAreBroughtToTheModelsDepth(t *testing.T) {
	dir := t.TempDir()
	folder := func(name string, blank func() draw.Image) {
		if err := os.Mkdir(filepath.Join(dir, name), 0o777); err != nil {
			t.Fatal(err)
		}
		for i := range 5 {
			img := blank()
			for at := range 6 {
				img.Set(at%img.Bounds().Dx(), at/img.Bounds().Dx(), color.Gray{Y: uint8((i*i*37 + at*at*11*i) % 256)})
			}
			file, err := os.Create(filepath.Join(dir, name, "p"+strconv.Itoa(i)+".png"))
			if err != nil || png.Encode(file, img) != nil || file.Close() != nil {
				t.Fatal("cannot write a picture", err)
			}
		}
	}
	folder("eight", func() draw.Image { return image.NewGray(image.Rect(0, 0, 3, 2)) })
	folder("sixteen", func() draw.Image { return image.NewGray16(image.Rect(0, 0, 3, 2)) })
	folder("upright", func() draw.Image { return image.NewGray(image.Rect(0, 0, 2, 3)) })
	eckart := func(line string) (string, error) {
		command := exec.CommandContext(t.Context(), "eckart", strings.Fields(line)...)
		command.Dir = dir
		output, err := command.CombinedOutput()
		return string(output), err
	}
	scores := func(line, says string) []float64 {
		if output, err := eckart(line); err != nil || !strings.Contains(output, says) {
			t.Fatalf("%s: %s%v", line, output, err)
		}
		table, err := format.Read(t.Context(), format.Options{}, filepath.Join(dir, "z.csv"))
		if err != nil {
			t.Fatal(err)
		}
		return []float64{table.At(0, 0), table.At(1, 1), table.At(4, 0)}
	}
	want := scores("pca eight -k 2 --model m.npz --scores z.csv", "PCA of 5 rows")
	testkit.Near(t, "scores", scores("transform m.npz sixteen -q -o z.csv", "brought to the model's 8"), want, 1e-10)
	if output, err := eckart("transform m.npz upright"); err == nil || !strings.Contains(output, "2 x 3 pixels") {
		t.Errorf("pictures of another shape gave %s", output)
	}
}
