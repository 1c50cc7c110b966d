package picture

import (
	"bytes"
	"context"
	"io"
	"slices"

	"github.com/eckart-go/eckart/internal/dataset/raster"
	"github.com/eckart-go/eckart/internal/fitted/container"
	"github.com/eckart-go/eckart/internal/run"
)

const (
	fileKind    = "image"
	fileVersion = 1
)

type fileMeta struct {
	container.Header
	facts
}

// encode makes the file. An entry is 256·high + low in signed bytes: nearly all
// the high ones are 0, and apart from the low ones they deflate to nothing.
func (c *Compressed) encode() error {
	low, high := make([]int8, len(c.entries)), make([]int8, len(c.entries))
	for i, v := range c.entries {
		low[i] = int8(v)
		high[i] = int8((v - int16(low[i])) >> 8)
	}
	count, length := len(c.weights), c.facts.Height+c.facts.Width
	arrays := []container.Array{
		container.NewArray("weights", c.weights), container.NewArray("low", low, count, length), container.NewArray("high", high, count, length),
	}
	if c.alpha != nil && c.facts.Bits == 8 {
		arrays = append(arrays, alphaChanges[uint8](c))
	} else if c.alpha != nil {
		arrays = append(arrays, alphaChanges[int16](c))
	}
	var file bytes.Buffer
	err := container.WriteCompressed(&file, fileMeta{container.Header{Kind: fileKind, Version: fileVersion}, c.facts}, arrays...)
	c.file = file.Bytes()
	return err
}

// alphaChanges returns each alpha less the one above it, which deflates better.
// The differences wrap around.
func alphaChanges[T uint8 | int16](c *Compressed) container.Array {
	changes := make([]T, len(c.alpha))
	for i, a := range c.alpha {
		if changes[i] = T(a); i >= c.facts.Width {
			changes[i] -= T(c.alpha[i-c.facts.Width])
		}
	}
	return container.NewArray("alpha_changes", changes, c.facts.Height, c.facts.Width)
}

func loadAlpha[T uint8 | int16](f *container.File, l raster.Layout) []uint16 {
	changes := container.Get[T](f, "alpha_changes", l.Height, l.Width)
	alpha := make([]uint16, len(changes))
	for i := range changes {
		if i >= l.Width {
			changes[i] += changes[i-l.Width]
		}
		alpha[i] = uint16(changes[i])
	}
	return alpha
}

// Save writes an .npz archive that [Load] and numpy.load open.
func (c *Compressed) Save(w io.Writer) error {
	_, err := w.Write(c.file)
	return err
}

// Load reads what [Compressed.Save] wrote, in this release or an earlier one. A
// damaged or newer file gives a *matrix.ModelError.
func Load(r io.Reader) (*Compressed, error) {
	file, err := container.Rest(r)
	if err != nil {
		return nil, err
	}
	f, err := container.Read(file, fileKind, fileVersion)
	if err != nil {
		return nil, err
	}
	c := &Compressed{facts: container.Decode[fileMeta](f).facts}
	l, count := c.facts.Layout, 0
	if err := raster.CheckSize(l.Width, l.Height); err != nil {
		f.Damaged(err.Error())
	}
	if l.Bits != 8 && l.Bits != 16 || l.Channels != 1 && l.Channels != 3 || len(c.facts.Ranks) != l.Channels || c.facts.MSE < 0 ||
		slices.ContainsFunc(c.facts.Ranks, func(rank int) bool { return rank < 0 || rank > min(l.Width, l.Height) }) {
		f.Damaged("its size, depth and ranks disagree")
	}
	for _, rank := range c.facts.Ranks {
		count += rank
	}
	if f.Err() != nil {
		return nil, f.Err()
	}
	// The entries are joined, and the alpha is widened.
	ctx, kept := run.Begin(context.Background(), 0), float64(file.Size())+2*f.Bytes()
	defer run.End(ctx)
	run.Foresee(ctx, kept+max(f.Bytes(), c.facts.toRestore(count)))
	if err := run.Check(ctx, "opening the image", kept+f.Bytes()); err != nil {
		return nil, err
	}
	c.weights = container.Get[float64](f, "weights", count)
	low, high := container.Get[int8](f, "low", count, l.Height+l.Width), container.Get[int8](f, "high", count, l.Height+l.Width)
	if c.facts.Alpha && l.Bits == 8 {
		c.alpha = loadAlpha[uint8](f, l)
	} else if c.facts.Alpha {
		c.alpha = loadAlpha[int16](f, l)
	}
	if f.Err() != nil {
		return nil, f.Err()
	}
	c.entries = make([]int16, len(low))
	for i := range low {
		c.entries[i] = int16(high[i])<<8 + int16(low[i])
	}
	c.file = make([]byte, file.Size())
	if _, err := io.ReadFull(io.NewSectionReader(file, 0, file.Size()), c.file); err != nil {
		return nil, err
	}
	run.Leave(ctx, c.size())
	return c, nil
}
