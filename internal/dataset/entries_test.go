package dataset

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

type entry struct {
	i, j int32
	v    float64
}

func randomEntries(n, rows, cols int) (list []entry) {
	random := rand.New(rand.NewPCG(1, uint64(n)))
	for range n {
		i := int32(float64(rows) * math.Pow(random.Float64(), 4)) // the first piles overflow
		value := []float64{1, float64(random.IntN(256)), float64(random.IntN(70000)), float64(random.Float32()), random.NormFloat64()}[int(i)*5/rows]
		list = append(list, entry{i, random.Int32N(int32(cols)), value})
	}
	return list
}

// sameCells compares an index, read in uneven ranges, with the wanted cells.
func sameCells(t *testing.T, index matrix.Index, want map[[2]int32]float64) {
	t.Helper()
	var buffer []byte
	found := 0
	for from, step := 0, 1; from < index.Len(); from, step = from+step, 3*step%50021 {
		b, err := index.ReadRows(from, min(from+step, index.Len()), &buffer)
		if err = cmp.Or(err, b.Validate()); err != nil {
			t.Fatal(err)
		}
		for i := range b.Len() {
			indices, values := StoredRow(nil, b.Values, i)
			for n, j := range indices {
				if v, ok := want[[2]int32{int32(from + i), j}]; !ok || v != values[n] {
					t.Fatalf("cell (%d, %d) is %v, want %v", from+i, j, values[n], v)
				}
			}
			found += len(indices)
		}
	}
	if found != len(want) {
		t.Fatalf("%d entries, want %d", found, len(want))
	}
}

func TestEntriesInAnyOrderBecomeRows(t *testing.T) {
	byRow := func(a, b entry) int { return cmp.Compare(a.i, b.i) }
	orders := map[string]func(list []entry) []entry{
		"random": func(list []entry) []entry { return list },
		"rows":   func(list []entry) []entry { slices.SortStableFunc(list, byRow); return list },
		"falling columns": func(list []entry) []entry {
			slices.SortFunc(list, func(a, b entry) int { return cmp.Or(byRow(a, b), cmp.Compare(b.j, a.j)) })
			return slices.CompactFunc(list, func(a, b entry) bool { return a.i == b.i && a.j == b.j })
		},
		"columns": func(list []entry) []entry {
			slices.SortStableFunc(list, func(a, b entry) int { return cmp.Compare(a.j, b.j) })
			return list
		},
		"a late repeat": func(list []entry) []entry {
			slices.SortFunc(list, func(a, b entry) int { return cmp.Or(byRow(a, b), cmp.Compare(a.j, b.j)) })
			list = slices.CompactFunc(list, func(a, b entry) bool { return a.i == b.i && a.j == b.j })
			return append(list, entry{list[len(list)-1].i, list[len(list)-1].j, 7})
		},
	}
	for name, order := range orders {
		for n, shape := range [][2]int{{300000, 70000}, {40, 30000}, {3000, 50}} {
			rule := []string{"sum", "last", "mean"}[(n+len(name))%3]
			t.Run(fmt.Sprint(name, shape), func(t *testing.T) {
				ctx := run.Begin(context.Background(), 2<<20)
				defer run.End(ctx)
				list, e := order(randomEntries(15000, shape[0], shape[1])), NewEntries[float64](ctx, "x")
				want, counts := map[[2]int32]float64{}, map[[2]int32]float64{}
				for part := range slices.Chunk(list, 777) {
					var batch triplets[float64]
					for _, x := range part {
						batch.add([]int32{x.i}, []int32{x.j}, []float64{x.v})
						cell := [2]int32{x.i, x.j}
						if want[cell], counts[cell] = want[cell]+x.v, counts[cell]+1; rule == "last" {
							want[cell] = x.v
						}
					}
					if err := e.Add(batch.i, batch.j, batch.values); err != nil {
						t.Fatal(err)
					}
				}
				for cell := range want {
					if rule == "mean" {
						want[cell] /= counts[cell]
					}
				}
				repeats := Repeats{Rule: rule}
				rows, err := e.Finish(3, shape[0], shape[1], &repeats)
				if err != nil {
					t.Fatal(err)
				}
				sameCells(t, rows, want)
				if first := [2]int32{int32(repeats.Row), int32(repeats.Column)}; repeats.Count != len(list)-len(want) || repeats.Count > 0 && counts[first] < 2 || rows.Schema().Stored != len(want) {
					t.Errorf("%+v and %d stored, for %d entries in %d cells", repeats, rows.Schema().Stored, len(list), len(want))
				}
			})
		}
	}
}

// counted is an index that counts the rows that are read.
type counted struct {
	matrix.Index
	rows int
}

func (c *counted) ReadRows(from, to int, buffer *[]byte) (matrix.Block, error) {
	c.rows += to - from
	return c.Index.ReadRows(from, to, buffer)
}

func TestSlowRowsAreReadOnceAndKeptRowsKnowTheirPlaces(t *testing.T) {
	ctx := run.Begin(context.Background(), 0)
	defer run.End(ctx)
	const n = 3000
	all, labels := NewSparse(n, 4, n), NewLabels(ctx, 1)
	for i := range n {
		all.Indices, all.Values, all.Offsets = append(all.Indices, int32(i%4)), append(all.Values, float64(i)), append(all.Offsets, i+1)
		if err := labels.Add(strconv.Itoa(i)); err != nil {
			t.Fatal(err)
		}
	}
	schema, index := SchemaOf(all), &counted{Index: matrix.TableOf(all).Stream().Abilities().Index}
	schema.LabelNames = []string{"row"}
	d, err := Open(ctx, located{plainPlaces{NewIndexed(schema, Rows{Index: index, Labels: labels.Read, Slow: true})}})
	if err = cmp.Or(err, labels.Finish()); err != nil {
		t.Fatal(err)
	}
	d.Repeat(ctx)
	for range 2 {
		err := d.Each(ctx, Segments{Threads: 1, Rows: 700, Labels: true}, func(_ int, b matrix.Block, first int) error {
			for i := range b.Len() {
				if b.Values.At(i, (first+i)%4) != float64(first+i) || b.Labels[0][i] != strconv.Itoa(first+i) {
					return fmt.Errorf("row %d is wrong", first+i)
				}
			}
			return nil
		}, nil)
		if err != nil || index.rows != n {
			t.Fatalf("%v, after %d rows were read", err, index.rows)
		}
	}
	kept, err := d.Keep(ctx, 3, Derivation{Columns: []int{1, 3}, Change: func(_ int, b matrix.Block, first int) (_ matrix.Block, dropped []int, _ error) {
		for i := range b.Len() {
			if (first+i)%2 == 0 {
				dropped = append(dropped, i)
			}
		}
		return matrix.Block{Values: Pick(Select(b, func(i int) bool { return (first+i)%2 == 1 }).Values, []int{1, 3})}, dropped, nil
	}})
	if err != nil {
		t.Fatal(err)
	}
	table, err := kept.Hold(ctx)
	if err != nil || table.Len() != n/2 || table.At(701, 1) != 1403 || kept.Locate(701, 1) != "1403 3" || kept.Locate(0, -1) != "1 -1" {
		t.Errorf("%v: %d rows, and %q", err, table.Len(), kept.Locate(701, 1))
	}
}

type located struct{ plainPlaces }

func (located) Locate(row, column int) string { return fmt.Sprint(row, column) }

func TestLongRowsAreReadFewerAtATime(t *testing.T) {
	const rows, cols, long = 50_000, 20_000, 40
	ctx := run.Begin(t.Context(), 0)
	defer run.End(ctx)
	c := NewSparse(rows, cols, 0)
	for i := range rows {
		for j := 0; j == 0 || i < long && j < cols; j++ {
			c.Indices, c.Values = append(c.Indices, int32(j)), append(c.Values, float64(i))
		}
		c.Offsets = append(c.Offsets, len(c.Values))
	}
	w := NewSparseWriter[float64](ctx)
	err := w.Add(c)
	index, finished := w.Finish(ctx, cols, 0)
	if err != nil || finished != nil {
		t.Fatal(err, finished)
	}
	d, seen := &Set{Dataset: plainPlaces{NewIndexed(index.Schema(), Rows{Index: index, Stored: index.Stored})}}, 0
	look := func(_ int, b matrix.Block, first int) error {
		if first != seen%rows || b.Values.At(0, 0) != float64(first) || Stored(b.Values) > 1<<18 {
			return matrix.ShapeErrorf("after %d rows came %d entries, said to be from row %d", seen, Stored(b.Values), first)
		}
		seen += b.Len()
		return nil
	}
	err = d.Each(ctx, Segments{Threads: 1, Rows: 4096}, look, nil)
	if err == nil {
		err = d.Blocks(ctx, func(b matrix.Block) error { return look(0, b, seen-rows) })
	}
	if err != nil || seen != 2*rows {
		t.Errorf("two passes gave %d rows and %v", seen, err)
	}
}
