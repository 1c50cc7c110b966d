package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/bits"

	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"
)

// The library allocates whatever the bytes of a page claim, and running out of
// memory cannot be recovered from. So the claims are compared with the header first.

var errClaim = errors.New("a page unpacks to more than its header says")

// inspector checks the pages of a column.
type inspector struct {
	leaf
	packed, plain []byte
}

func sized(buffer *[]byte, size int64) []byte {
	if int64(cap(*buffer)) < size {
		*buffer = make([]byte, size)
	}
	return (*buffer)[:size]
}

func (x *inspector) check(codec format.CompressionCodec, h *format.PageHeader, page *io.SectionReader) error {
	v2 := h.DataPageHeaderV2.V
	if v2.IsCompressed.Valid && !v2.IsCompressed.V {
		codec = format.Uncompressed
	}
	repetitions, levels := int64(v2.RepetitionLevelsByteLength), int64(v2.RepetitionLevelsByteLength)+int64(v2.DefinitionLevelsByteLength)
	// A checksum guards the runs. Without one they are seen only where unpacking twice costs little.
	runs := h.CRC == 0 && h.Type != format.DictionaryPage
	size := page.Size()
	switch {
	case codec == format.Lz4 || codec == format.LZO:
		return fmt.Errorf("its compression, the obsolete %v, is not supported; write it again with snappy or zstd", codec)
	case repetitions < 0 || levels < repetitions || levels > size:
		return errPage
	case codec == format.Lz4Raw || runs && (codec == format.Uncompressed || codec == format.Snappy):
	default:
		size, runs = min(size, levels+zstd.HeaderMaxSize), false
	}
	all := sized(&x.packed, size)
	if _, err := io.ReadFull(page, all); err != nil {
		return err
	}
	count := uint64(valuesOf(h))
	if !x.levelsFit(all[:repetitions], all[repetitions:levels], count) {
		return errClaim
	}
	values, err := x.unpack(codec, all[levels:], int64(h.UncompressedPageSize), runs)
	if err != nil || !runs {
		return err
	}
	encoding := v2.Encoding
	if v1 := h.DataPageHeader; v1.Valid {
		var parts [2][]byte
		for i, present := range []bool{x.listed > 0, x.defined > 0} {
			if present && v1.V.DefinitionLevelEncoding != format.RLE {
				return nil // packed bits, which have no runs and no length
			} else if present {
				parts[i], values = prefixed(values)
			}
		}
		if encoding = v1.V.Encoding; !x.levelsFit(parts[0], parts[1], count) {
			return errClaim
		}
	}
	if !valuesFit(encoding, values, count) {
		return errClaim
	}
	return nil
}

// unpack checks the size that packed bytes claim, and unpacks them if they are wanted.
func (x *inspector) unpack(codec format.CompressionCodec, packed []byte, size int64, wanted bool) ([]byte, error) {
	switch {
	case len(packed) == 0:
	case codec == format.Snappy:
		if claimed, _ := binary.Uvarint(packed); claimed > uint64(size) {
			return nil, errClaim
		} else if wanted {
			return snappy.Decode(sized(&x.plain, size), packed)
		}
	case codec == format.Zstd:
		var frame zstd.Header
		if frame.Decode(packed) == nil && frame.FrameContentSize > uint64(size) {
			return nil, errClaim
		}
	case codec == format.Lz4Raw: // the library doubles its buffer for as long as this fails
		n, err := lz4.UncompressBlock(packed, sized(&x.plain, size))
		return x.plain[:n], err
	}
	return packed, nil
}

// prefixed splits off bytes that follow their length.
func prefixed(data []byte) (part, rest []byte) {
	if len(data) < 4 {
		return nil, nil
	}
	end := min(4+uint64(binary.LittleEndian.Uint32(data)), uint64(len(data)))
	return data[4:end], data[end:]
}

func (x *inspector) levelsFit(repetitions, definitions []byte, count uint64) bool {
	return runsFit(repetitions, 1, count) && runsFit(definitions, bits.Len8(x.defined), count)
}

// padding is more than any writer adds to fill its last run or block.
const padding = 1 << 16

func valuesFit(encoding format.Encoding, data []byte, count uint64) bool {
	switch encoding {
	case oldDictionary, format.RLEDictionary:
		return len(data) == 0 || runsFit(data[1:], int(data[0]), count)
	case format.RLE:
		data, _ = prefixed(data)
		return runsFit(data, 1, count)
	case format.DeltaBinaryPacked, format.DeltaLengthByteArray:
		_, ok := afterDeltas(data, count)
		return ok
	case format.DeltaByteArray:
		return stringsFit(data, count)
	}
	return true
}

// stringsFit checks strings that are stored as the lengths of what each shares with
// the one before, the lengths of the rest, and the rest.
func stringsFit(data []byte, count uint64) bool {
	var lengths [2][]int32
	for i := range lengths {
		rest, ok := afterDeltas(data, count)
		if !ok {
			return false
		}
		lengths[i], _ = parquet.DeltaBinaryPacked.DecodeInt32(nil, data) // the library reports a fault
		data = rest
	}
	last, room := 0, len(data)
	for i := range min(len(lengths[0]), len(lengths[1])) {
		shared, own := int(lengths[0][i]), int(lengths[1][i])
		if shared < 0 || shared > last || own < 0 || own > room {
			return false
		}
		last, room = shared+own, room-own
	}
	return true
}

// afterDeltas returns what follows a list of packed differences, unless it claims too many.
func afterDeltas(data []byte, count uint64) (rest []byte, ok bool) {
	skip := func(n uint64) { data = data[min(n, uint64(len(data))):] }
	number := func() uint64 {
		value, n := binary.Uvarint(data)
		skip(uint64(max(1, n)))
		return value
	}
	block, parts, total := number(), number(), number()
	if block > padding || parts > block || total > count+padding {
		return nil, false
	}
	number() // the first value
	for done := uint64(1); done < total && parts > 0 && len(data) > 0; {
		number() // the least difference
		widths := data[:min(parts, uint64(len(data)))]
		skip(parts)
		for i := 0; i < len(widths) && done < total; i, done = i+1, done+block/parts {
			skip(uint64(widths[i]) * (block / parts) / 8)
		}
	}
	return data, true
}

// runsFit adds up the runs of Parquet's hybrid of run lengths and packed bits.
// The library reports those that are cut short.
func runsFit(data []byte, width int, count uint64) bool {
	for room := count + padding; len(data) > 0; {
		header, n := binary.Uvarint(data)
		if n <= 0 {
			break
		}
		values, size := min(header>>1, room+1), uint64(width+7)/8
		if header&1 == 1 {
			values, size = 8*values, values*uint64(width)
		}
		if values > room {
			return false
		}
		if values == 0 {
			size = 0
		}
		room, data = room-values, data[min(uint64(n)+size, uint64(len(data))):]
	}
	return true
}
