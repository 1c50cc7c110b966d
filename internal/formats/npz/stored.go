package npz

import (
	"archive/zip"
	"context"
	"hash/crc32"

	"github.com/eckart-go/eckart/internal/formats/raw"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/par"
)

const (
	runBytes  = 1 << 21 // are a thread's task
	partBytes = 1 << 18 // are still in the cache when their checksum is taken
)

// verify reads a member that is not compressed, and compares it with its
// checksum. Its last bytes are kept in tail.
func (a *archive) verify(ctx context.Context, name string, in source.Input, tail []byte) error {
	head := in.Size - int64(len(tail))
	sum, err := checksum(ctx, 1, in, 0, head, nil, 0)
	if err == nil {
		sum, err = checksum(ctx, a.opts.Threads, in, head, in.Size-head, tail, sum)
	}
	if err == nil && sum != a.members[name].CRC32 {
		return in.Errorf("the archive is damaged: %w; copy or save it again", zip.ErrChecksum)
	}
	return err
}

// checksum continues sum over size bytes from an offset, which it reads into dst
// unless that is nil.
func checksum(ctx context.Context, threads int, in source.Input, offset, size int64, dst []byte, sum uint32) (uint32, error) {
	sums, buffers := make([]uint32, (size+runBytes-1)/runBytes), make([][]byte, par.Threads(threads))
	err := par.Try(ctx, threads, len(sums), func(worker, i int) error {
		if dst == nil && buffers[worker] == nil {
			buffers[worker] = make([]byte, min(size, partBytes))
		}
		for at := int64(i) * runBytes; at < min(int64(i+1)*runBytes, size); at += partBytes {
			part := buffers[worker]
			if dst != nil {
				part = dst[at:]
			}
			part = part[:min(partBytes, size-at)]
			if err := raw.ReadAt(in, part, offset+at); err != nil {
				return err
			}
			sums[i] = crc32.Update(sums[i], crc32.IEEETable, part)
		}
		return nil
	})
	for i, next := range sums {
		sum = shifted(sum, min(runBytes, size-int64(i)*runBytes)) ^ next
	}
	return sum, err
}

// shifted returns what a checksum adds to that of n bytes that follow. It is a
// polynomial over GF(2), and each bit multiplies it by x.
func shifted(sum uint32, n int64) uint32 {
	for power := uint32(1) << (31 - 8); n > 0; n, power = n/2, times(power, power) {
		if n%2 == 1 {
			sum = times(sum, power)
		}
	}
	return sum
}

// times multiplies modulo the polynomial of CRC-32. The top bit stands for x⁰.
func times(a, b uint32) (product uint32) {
	for ; a != 0; a <<= 1 {
		product ^= b * (a >> 31)
		b = b>>1 ^ crc32.IEEE*(b&1)
	}
	return product
}
