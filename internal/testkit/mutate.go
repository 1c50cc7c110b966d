package testkit

import (
	"iter"
	"math/rand/v2"
	"slices"
	"testing"
)

// extremes are what a length, a count or an index should not be, in binary and in text.
var extremes = []string{
	"\x00\x00\x00\x00", "\xff\xff\xff\xff", "\xff\xff\xff\x7f", "\x7f\xff\xff\xff", "\x00\x00\x00\x01", "\x01\x00\x00\x00",
	"\xff\xff\xff\xff\xff\xff\xff\x7f", "\x00\x00\x00\x00\x01\x00\x00\x00",
	"0", "-1", "9999999", "268435456", "2147483648", "9223372036854775807", "1e999", "nan", "\n", "\r", " ", "\"",
}

// Mutations yields n damaged copies of the seeds, the same in every run, and ten
// times as many in CI. Each has one to three changes.
func Mutations(n int, seeds ...[]byte) iter.Seq[[]byte] {
	if All() && !Race {
		n *= 10
	}
	return func(yield func([]byte) bool) {
		random := rand.New(rand.NewPCG(1, 2))
		for i := range n {
			data := slices.Clone(seeds[i%len(seeds)])
			for range 1 + random.IntN(2)*random.IntN(3) {
				data = mutate(random, data)
			}
			if !yield(data) {
				return
			}
		}
	}
}

func mutate(random *rand.Rand, data []byte) []byte {
	extreme := []byte(extremes[random.IntN(len(extremes))])
	if len(data) == 0 {
		return extreme
	}
	at := random.IntN(len(data))
	end := min(len(data), at+1+random.IntN(16))
	switch random.IntN(8) {
	case 0, 1:
		data[at] ^= 1 << random.IntN(8)
	case 2, 3:
		copy(data[at:], extreme)
	case 4:
		return slices.Insert(data, at, extreme...)
	case 5:
		return slices.Delete(data, at, end)
	case 6:
		return slices.Insert(data, random.IntN(len(data)), slices.Clone(data[at:end])...)
	default:
		return data[:at]
	}
	return data
}

// Fuzz makes check the target of a fuzz test, whose ordinary run tries the seeds
// and their [Mutations]. An input also fails if it makes check allocate 256 MB,
// so a parser that sizes itself needs a smaller limit on its memory.
func Fuzz(f *testing.F, n int, seeds [][]byte, check func(t *testing.T, data []byte)) {
	for _, data := range slices.AppendSeq(slices.Clone(seeds), Mutations(n, seeds...)) {
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		before := Allocated()
		check(t, data)
		if taken := Allocated() - before; taken > 256e6 && !Race { // as in [AllocatesAtMost]
			t.Errorf("%d bytes of input took %d MB: %.400q", len(data), taken/1e6, data)
		}
	})
}
