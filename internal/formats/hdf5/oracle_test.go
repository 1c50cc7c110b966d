package hdf5

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/eckart-go/eckart/internal/testkit"
)

func contents(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func openBytes(ctx context.Context, data []byte) (*Object, error) {
	return Open(ctx, bytes.NewReader(data), int64(len(data)))
}

func open(t testing.TB, path string) *Object {
	t.Helper()
	root, err := openBytes(t.Context(), contents(t, path))
	if err != nil {
		t.Fatal(err)
	}
	return root
}

func get(t testing.TB, root *Object, path string) *Array {
	t.Helper()
	o, err := root.Get(path)
	if err != nil {
		t.Fatal(err)
	}
	return o.Data
}

// arrays visits the attributes and data sets of a file, and compounds by their members.
func arrays(root *Object, object func(*Object), visit func(*Array) error) error {
	var split func(a *Array) error
	split = func(a *Array) error {
		if a.Type.Class != Compound {
			return visit(a)
		}
		var all error
		for _, m := range a.Type.Members {
			member, err := a.Member(m.Name)
			if err == nil {
				err = split(member)
			}
			all = errors.Join(all, err)
		}
		return all
	}
	var all error
	each := func(o *Object) error {
		object(o)
		names, err := o.AttrNames()
		all = errors.Join(all, err)
		for _, name := range names {
			a, err := o.Attr(name)
			if err == nil {
				err = split(a)
			}
			all = errors.Join(all, err)
		}
		if o.Data != nil && !strings.HasPrefix(o.Path, "/refused") {
			all = errors.Join(all, split(o.Data))
		}
		return nil
	}
	err := errors.Join(each(root), root.Walk(each))
	return errors.Join(err, all)
}

// digest returns what testdata/oracle.py takes the checksum of.
func digest(ctx context.Context, a *Array) (data []byte, err error) {
	var texts []string
	switch a.Type.Class {
	case String:
		texts, err = AllStrings(ctx, a)
	case Reference:
		var objects []*Object
		objects, err = a.Objects(ctx)
		for _, o := range objects {
			n := -1
			if o != nil {
				names, _ := o.AttrNames()
				n = len(names)
			}
			texts = append(texts, strconv.Itoa(n))
		}
	default:
		var values []float64
		values, err = allNumbers(ctx, a)
		data = make([]byte, 0, 8*len(values))
		for _, v := range values {
			if math.IsNaN(v) {
				v = math.Inf(1)
			}
			data = binary.LittleEndian.AppendUint64(data, math.Float64bits(v))
		}
	}
	for _, text := range texts {
		data = append(append(data, text...), 0)
	}
	return data, err
}

func listing(ctx context.Context, root *Object) (lines []string, err error) {
	err = arrays(root, func(o *Object) { lines = append(lines, o.Path) }, func(a *Array) error {
		if a.Type.Class == Unsupported {
			return nil
		}
		data, err := digest(ctx, a)
		lines = append(lines, fmt.Sprintf("%s %v %08x", a.Path, a.Shape, crc32.ChecksumIEEE(data)))
		return err
	})
	slices.Sort(lines)
	return lines, err
}

// agrees compares a file with h5py's listing of it, and then parts with the whole.
func agrees(t *testing.T, path, folder string) *Object {
	t.Helper()
	root := open(t, path)
	got, err := listing(t.Context(), root)
	if err != nil {
		t.Errorf("%s: %v", path, err)
	}
	want := strings.Split(strings.TrimSpace(string(contents(t, filepath.Join(folder, filepath.Base(path)+".txt")))), "\n")
	for _, line := range want {
		if _, found := slices.BinarySearch(got, line); !found {
			t.Errorf("%s: only h5py has %s", path, line)
		}
	}
	for _, line := range got {
		if _, found := slices.BinarySearch(want, line); !found && !strings.HasSuffix(line, " [0] 00000000") { // h5py has no array for a null shape
			t.Errorf("%s: only we have %s", path, line)
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	if err := arrays(root, func(*Object) {}, func(a *Array) error { return parts(t.Context(), random, a) }); err != nil {
		t.Errorf("%s: %v", path, err)
	}
	return root
}

func span(random *rand.Rand, n int) (first, count int) {
	first = random.IntN(n + 1)
	return first, random.IntN(min(n-first, 30000) + 1)
}

func parts(ctx context.Context, random *rand.Rand, a *Array) error {
	switch {
	case a.Len() > 200_000:
		return nil
	case a.Type.Class == String:
		whole, _ := AllStrings(ctx, a)
		first, n := span(random, a.Len())
		if got, err := a.Strings(ctx, first, n); err != nil || !slices.Equal(got, whole[first:first+n]) {
			return errors.Join(err, fmt.Errorf("%s: %d strings from %d differ", a.Path, n, first))
		}
	case a.Type.Numeric():
		whole, _ := allNumbers(ctx, a)
		err := errors.Join(partsAs[float64](ctx, random, a, whole), partsAs[float32](ctx, random, a, whole))
		if !slices.ContainsFunc(whole, func(v float64) bool { return v != float64(int32(v)) }) {
			err = errors.Join(err, partsAs[int32](ctx, random, a, whole), partsAs[int64](ctx, random, a, whole))
		}
		return err
	}
	return nil
}

func partsAs[T float32 | float64 | int32 | int64](ctx context.Context, random *rand.Rand, a *Array, whole []float64) error {
	same := func(got T, want float64) bool { return got == T(want) || math.IsNaN(want) && math.IsNaN(float64(got)) }
	first, n := span(random, a.Len())
	got := slices.Repeat([]T{99}, n)
	if err := Read(ctx, a, got, first, 3); err != nil || !slices.EqualFunc(got, whole[first:first+n], same) {
		return errors.Join(err, fmt.Errorf("%s: %d values from %d differ as %T", a.Path, n, first, got))
	}
	start, count, want := make([]int, len(a.Shape)), make([]int, len(a.Shape)), []int{0}
	for i, side := range a.Shape {
		start[i], count[i] = span(random, side)
		var next []int
		for _, outer := range want {
			for j := range count[i] {
				next = append(next, outer*side+start[i]+j)
			}
		}
		want = next
	}
	got = slices.Repeat([]T{99}, len(want))
	if err := a.readBox(ctx, sinkOf(got, a.Type.Number), start, count, 3); err != nil || !slices.EqualFunc(got, want, func(v T, i int) bool { return same(v, whole[i]) }) {
		return errors.Join(err, fmt.Errorf("%s: the box of %v from %v differs as %T", a.Path, count, start, got))
	}
	return nil
}

func oracle(t *testing.T, command string, files ...string) (folder string) {
	t.Helper()
	if testing.Short() {
		t.Skip("h5py is slow to start")
	}
	folder = t.TempDir()
	args := append([]string{filepath.Join("testdata", "oracle.py"), command, folder}, files...)
	if out, err := exec.CommandContext(t.Context(), testkit.Python(t, "h5py"), args...).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return folder
}

func TestFilesThatH5pyWrites(t *testing.T) {
	folder := oracle(t, "made")
	for _, name := range []string{"block.h5", "narrow.h5"} {
		agrees(t, filepath.Join(folder, name), folder)
	}
	for _, name := range []string{"earliest.h5", "latest.h5"} {
		root := agrees(t, filepath.Join(folder, name), folder)
		crowd, _ := root.Get("crowd")
		if names, err := crowd.Names(); len(names) != 408 || crowd.Has("link 1") || !crowd.Has("link 350") {
			t.Errorf("%s: the crowded group has %d members, and the error %v", name, len(names), err)
		}
		refused, _ := root.Get("refused")
		features, _ := refused.Names()
		for _, feature := range features {
			o, err := refused.Get(feature)
			if err == nil {
				_, err = allNumbers(t.Context(), o.Data)
			}
			if _, text, _ := strings.Cut(fmt.Sprint(err), ": "); !strings.Contains(text, feature) {
				t.Errorf("%s: %s is not refused by name: %v", name, feature, err)
			}
		}
		if len(features) != 10 {
			t.Errorf("%s: tried only %q", name, features)
		}
	}
}

func TestPublicFiles(t *testing.T) {
	files, _ := filepath.Glob(filepath.Join(testkit.Data(t, "biology"), "*", "*.h5*"))
	if len(files) < 10 {
		t.Fatalf("found only %q", files)
	}
	folder := oracle(t, "list", files...)
	for _, file := range files {
		agrees(t, file, folder)
	}
}

// seeds are written by "oracle.py seeds testdata".
var seeds = []string{"testdata/old.h5", "testdata/types.h5", "testdata/layouts.h5"}

func TestSeeds(t *testing.T) {
	for _, seed := range seeds {
		agrees(t, seed, "testdata")
	}
}

func allNumbers(ctx context.Context, a *Array) ([]float64, error) {
	if err := a.afford(ctx, 8*float64(a.Len())); err != nil {
		return nil, err
	}
	values := make([]float64, a.Len())
	return values, Read(ctx, a, values, 0, 1)
}
