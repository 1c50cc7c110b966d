package autoencoder

import (
	"bytes"
	"context"
	"errors"
	"io"
	"testing"

	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
)

func TestARefusalsFigureSuffices(t *testing.T) {
	wide, tall := testkit.Normal[float32](1, 30, 2500), testkit.Normal[float32](2, 10_000, 4)
	for name, c := range map[string]struct {
		x    matrix.Matrix
		opts Options
	}{
		"linear":        {wide, Options{K: 4}},
		"hidden layers": {wide, Options{K: 4, Hidden: []int{16}, Activation: SiLU}},
		"many rows":     {tall, Options{}},
	} {
		testkit.Suffices(t, name, func(ctx context.Context, memory int64) error {
			c.opts.Epochs, c.opts.Threads, c.opts.Memory = 1, 1, memory
			_, err := Fit(ctx, c.x, c.opts)
			return err
		})
	}
}

func FuzzLoad(f *testing.F) {
	var seeds [][]byte
	for _, opts := range []Options{{K: 1, Epochs: 2}, {K: 1, Hidden: []int{2}, Epochs: 2}} {
		var file bytes.Buffer
		if err := testkit.Must(Fit(f.Context(), curve(20, 3), opts)).Save(&file); err != nil {
			f.Fatal(err)
		}
		seeds = append(seeds, file.Bytes())
	}
	testkit.FuzzArchive(f, 300, seeds, func(t *testing.T, file []byte) {
		m, err := Load(bytes.NewReader(file))
		if err != nil {
			if !errors.As(err, new(*matrix.ModelError)) {
				t.Errorf("got a %T: %v", err, err)
			}
			return
		}
		// Any of these may refuse, but none may panic.
		if codes, err := m.Transform(t.Context(), testkit.Normal[float64](1, 2, m.Contract().Cols), TransformOptions{}); err == nil {
			_, _ = m.Inverse(t.Context(), codes, TransformOptions{})
		}
		_ = m.Save(io.Discard)
	})
}
