package picture

import (
	"fmt"
	"image"
	"strings"
	"testing"

	"github.com/eckart-go/eckart/internal/testkit"
)

func TestTheNearestAimIsMet(t *testing.T) {
	img := paint(image.NewGray16(image.Rect(0, 0, 40, 30)), false)
	var small, fine Options
	_, err := Compress(t.Context(), img, Options{Bytes: 100})
	_, text, _ := strings.Cut(fmt.Sprint(err), "takes ")
	testkit.Must(fmt.Sscan(text, &small.Bytes))
	_, err = Compress(t.Context(), img, Options{PSNR: 300})
	_, text, _ = strings.Cut(fmt.Sprint(err), "allows ")
	testkit.Must(fmt.Sscan(text, &fine.PSNR))
	for _, opts := range []Options{small, fine} {
		if _, err := Compress(t.Context(), img, opts); err != nil {
			t.Errorf("%+v: %v", opts, err)
		}
	}
}
