package dataset

import (
	"errors"
	"fmt"
	"os"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

func ramp[T matrix.Number](rows, cols int) *matrix.Dense[T] {
	d := matrix.NewDense[T](rows, cols, nil)
	for i := range d.Data {
		d.Data[i] = T(i % 101)
	}
	return d
}

// scattered has rows of 0, 1 and 2 entries.
func scattered[T matrix.Float](rows int) *matrix.CSR[T] {
	c := &matrix.CSR[T]{Rows: rows, Cols: 9, Offsets: []int{0}}
	for i := range rows {
		for e := range i % 3 {
			c.Indices, c.Values = append(c.Indices, int32(i%7+e)), append(c.Values, T(i+e))
		}
		c.Offsets = append(c.Offsets, len(c.Values))
	}
	return c
}

// once returns labelled rows, and a stream that gives them once, 100 at a time.
// Only every second block has weights of its own.
func once(values matrix.Matrix) (matrix.Block, *batches) {
	all, stream := matrix.Block{Values: values, Labels: make([][]string, 2)}, &batches{schema: SchemaOf(values)}
	for i := range all.Len() {
		all.Weights = append(all.Weights, float64(1+i/100%2*i))
		all.Labels[0], all.Labels[1] = append(all.Labels[0], fmt.Sprint("row ", i)), append(all.Labels[1], "é"[:i%2*2])
	}
	stream.schema.Rows, stream.schema.LabelNames = 0, []string{"id", "note"}
	for from := 0; from < all.Len(); from += 100 {
		block := all.Slice(from, min(from+100, all.Len()))
		if from/100%2 == 0 {
			block.Weights = nil
		}
		stream.blocks = append(stream.blocks, block)
	}
	return all, stream
}

func wantRows(t *testing.T, got, want matrix.Block) {
	t.Helper()
	if reflect.TypeOf(got.Values) != reflect.TypeOf(want.Values) || !slices.Equal(Widen(1, got.Values).Data, Widen(1, want.Values).Data) ||
		!slices.Equal(got.Weights, want.Weights) || !reflect.DeepEqual(got.Labels, want.Labels) {
		t.Fatalf("got %d rows in a %T, which are not the %d in a %T", got.Len(), got.Values, want.Len(), want.Values)
	}
}

func wantPass(t *testing.T, d *Set, want matrix.Block) {
	t.Helper()
	got := NewBuffer(d.Schema())
	check(t, d.Each(t.Context(), Segments{Threads: 1, Rows: 77, Labels: true}, func(_ int, b matrix.Block, _ int) error {
		got.Add(b)
		return nil
	}, nil))
	wantRows(t, got.Block(), want)
}

func wantIndex(t *testing.T, index matrix.Index, want matrix.Block) {
	t.Helper()
	got, err := index.ReadRows(150, index.Len(), new([]byte))
	check(t, err)
	got.Labels, want.Labels = nil, nil
	wantRows(t, got, want.Slice(150, want.Len()))
}

func TestAFailedHoldLosesNoRow(t *testing.T) {
	for _, limit := range []int64{1, 30_000} {
		for _, stated := range []int{0, 1000} {
			for _, indexed := range []bool{false, true} {
				all, stream := once(ramp[float64](1000, 5))
				stream.schema.Rows = stated
				ctx, d := run.Begin(t.Context(), limit), open(t, stream)
				for range 2 {
					if _, err := d.Hold(ctx); !is[*matrix.MemoryError](err) || d.Held() != nil || run.Free(ctx) != limit {
						t.Fatalf("got %v, with %d of %d bytes free", err, run.Free(ctx), limit)
					}
				}
				if indexed {
					index, err := d.Index(ctx)
					check(t, err)
					wantIndex(t, index, all)
				}
				wantPass(t, d, all)
				run.End(ctx)
			}
		}
	}
}

func TestPeekHoldsOnlyRowsThatRunOut(t *testing.T) {
	const numbers, labels = 300 * (5 + 1) * 8, 2*300*16 + 300*len("row ") + 10 + 90*2 + 200*3 + 150*len("é") // with the weights; headers and text
	for ahead, drawn := range map[int]int64{150: 0, 301: int64(numbers + labels)} {
		all, stream := once(ramp[float64](300, 5))
		ctx, d := run.Begin(t.Context(), 1<<20), open(t, stream)
		for range 2 {
			check(t, d.Peek(ctx, ahead))
			if held := d.Held() != nil; held != (drawn > 0) || held != (d.Schema().Rows == 300) || run.Free(ctx) != 1<<20-drawn {
				t.Errorf("%d rows ahead: held is %v, with %d bytes free", ahead, held, run.Free(ctx))
			}
		}
		wantPass(t, d, all)
	}
}

func TestRowsThatComeOnceNeedRepeatForASecondPass(t *testing.T) {
	all, stream := once(ramp[float64](300, 5))
	d := open(t, stream)
	wantPass(t, d, all)
	if err := d.Start(); d.Again() || !is[*matrix.ShapeError](err) {
		t.Errorf("a second pass gave %v", err)
	}
}

// temporaryFiles counts the files in dir, and on Linux those that are open but nameless.
func temporaryFiles(t *testing.T, dir string) int {
	t.Helper()
	named, err := os.ReadDir(dir)
	check(t, err)
	n := len(named)
	descriptors, _ := os.ReadDir("/proc/self/fd")
	for _, d := range descriptors {
		if target, _ := os.Readlink("/proc/self/fd/" + d.Name()); strings.HasPrefix(target, dir) {
			n++
		}
	}
	return n
}

func TestASpoolGivesBackWhatItWasGiven(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	const large = 2 << 20 // bytes, which go to a file
	for _, values := range []matrix.Matrix{
		ramp[float64](450, 3), ramp[float32](450, 3), ramp[uint8](450, 3), ramp[int8](450, 3),
		ramp[float64](450, 7).Slice(0, 450, 2, 5), scattered[float64](450), scattered[float32](450), ramp[float64](4096, 64),
	} {
		all, stream := once(values)
		ctx, d := run.Begin(t.Context(), 0), open(t, stream)
		d.Repeat(ctx)
		for range 3 {
			wantPass(t, d, all)
		}
		index, err := d.Index(ctx)
		check(t, err)
		wantIndex(t, index, all)
		table, err := d.Hold(ctx)
		check(t, err)
		wantRows(t, table.Block, all)
		if runtime.GOOS == "linux" && Bytes(values) >= large && temporaryFiles(t, dir) == 0 {
			t.Error("large rows were not put in a file")
		}
		if run.End(ctx); temporaryFiles(t, dir) > 0 {
			t.Errorf("a %T left a temporary file", values)
		}
	}
}

// shrinking loses a block each time that it is rewound.
type shrinking struct {
	plain
	stream *batches
	blocks []matrix.Block
}

func (s *shrinking) Abilities() matrix.Abilities {
	return matrix.Abilities{Rewind: func() error {
		s.stream.blocks, s.blocks = s.blocks, s.blocks[1:]
		return nil
	}}
}

func TestAPassWithAnotherNumberOfRowsIsAnError(t *testing.T) {
	ctx := run.Begin(t.Context(), 0)
	defer run.End(ctx)
	each := func(d *Set) error {
		return d.Each(ctx, Segments{}, func(int, matrix.Block, int) error { return nil }, nil)
	}
	for name, pass := range map[string]func(*Set) error{
		"each":   each,
		"repeat": func(d *Set) error { d.Repeat(ctx); return each(d) },
		"hold":   func(d *Set) error { _, err := d.Hold(ctx); return err },
		"index":  func(d *Set) error { _, err := d.Index(ctx); return err },
	} {
		all, stream := once(ramp[float64](300, 2))
		d := open(t, &shrinking{plain{stream}, stream, stream.blocks})
		wantPass(t, d, all)
		if err := pass(d); !is[*matrix.ShapeError](err) {
			t.Errorf("%s of rows that changed gave %v", name, err)
		}
		_, stream = once(ramp[float64](300, 2))
		stream.schema.Rows = 301
		if err := pass(open(t, stream)); !is[*matrix.ShapeError](err) {
			t.Errorf("%s of fewer rows than were stated gave %v", name, err)
		}
	}
}
