package parquet

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"
)

// maxPage is a thousand times the usual size of a page, in bytes; a page has at
// most an eighth as many values.
const maxPage = 1 << 30

// readBytes buffers the header of a page; its body is read directly.
const readBytes = 512

// cursorBytes is the least that an open column takes: no buffer of the library is below 4 KiB.
const cursorBytes = 14 << 10

var errPage = errors.New("a page claims more than the file holds, or than the limit of 1 GiB")

// eachPage calls use with the header and the bytes of every page of a field in a row group.
func (f *file) eachPage(group, field int, use func(format.CompressionCodec, *format.PageHeader, *bufio.Reader) error) (err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("column %q: %w", f.fields[field].Name, err)
		}
	}()
	chunk := &f.File.Metadata().RowGroups[group].Columns[f.leaves[field].index].MetaData
	at := chunk.DataPageOffset
	if chunk.DictionaryPageOffset != 0 {
		at = chunk.DictionaryPageOffset
	}
	end := min(at+chunk.TotalCompressedSize, f.in.Size)
	buffered := bufio.NewReaderSize(nil, 256)
	decoder := thrift.NewDecoder(new(thrift.CompactProtocol).NewReader(buffered))
	for values := int64(0); values < chunk.NumValues; {
		if at < 0 || at >= end {
			return errShort
		}
		section := io.NewSectionReader(f.in.At, at, end-at)
		buffered.Reset(section)
		var h format.PageHeader
		if err := decoder.Decode(&h); err != nil {
			return err
		}
		read, _ := section.Seek(0, io.SeekCurrent)
		at += read - int64(buffered.Buffered())
		count := valuesOf(&h)
		if min(int64(h.CompressedPageSize), int64(h.UncompressedPageSize), count) < 0 || int64(h.CompressedPageSize) > end-at || h.UncompressedPageSize > maxPage ||
			count > min(maxPage/8, chunk.NumValues-values) || int64(h.DictionaryPageHeader.V.NumValues) > 8*int64(h.UncompressedPageSize) {
			return errPage
		}
		if err := use(chunk.Codec, &h, buffered); err != nil {
			return err
		}
		values, at = values+count, at+int64(h.CompressedPageSize)
	}
	return nil
}

func valuesOf(h *format.PageHeader) int64 {
	return int64(h.DataPageHeader.V.NumValues) + int64(h.DataPageHeaderV2.V.NumValues)
}

// Bytes counts the dictionary and the largest page of each field, in the row group
// where they take the most. The library rounds its buffers up by as much as a half.
func (f *file) Bytes(fields []int) (all, most float64, err error) {
	for group := range f.RowGroups() {
		sum := 0.0
		for _, field := range fields {
			var dictionary, page float64
			err := f.eachPage(group, field, func(_ format.CompressionCodec, h *format.PageHeader, _ *bufio.Reader) error {
				size, count := float64(h.UncompressedPageSize), float64(valuesOf(h))
				encoding := max(h.DataPageHeader.V.Encoding, h.DataPageHeaderV2.V.Encoding)
				switch {
				case h.Type == format.DictionaryPage:
					dictionary += 1.5 * size
				case encoding == format.Plain:
					page = max(page, 1.5*(size+2*count))
				case encoding == format.PlainDictionary || encoding == format.RLEDictionary:
					page = max(page, 1.5*(4+2)*count)
				default:
					page = max(page, 1.5*(size+(8+2)*count))
				}
				most = max(most, page+1.5*(size+float64(h.CompressedPageSize)))
				return nil
			})
			if err != nil {
				return 0, 0, err
			}
			sum += cursorBytes + dictionary + page
		}
		all = max(all, sum)
	}
	return all, most, nil
}

// checkPacking refuses a page for which the library would allocate more than its
// header says. It believes the packed bytes, and doubles its buffer for as long as LZ4 fails.
func checkPacking(codec format.CompressionCodec, h *format.PageHeader, page *bufio.Reader) error {
	v2 := h.DataPageHeaderV2.V
	levels := int(v2.RepetitionLevelsByteLength) + int(v2.DefinitionLevelsByteLength)
	size := int(h.CompressedPageSize) - levels
	if codec == format.Uncompressed || v2.IsCompressed.Valid && !v2.IsCompressed.V || size <= 0 {
		return nil
	}
	if _, err := page.Discard(levels); err != nil {
		return err
	}
	start, _ := page.Peek(min(size, zstd.HeaderMaxSize))
	var claimed uint64
	switch codec {
	case format.Lz4, format.LZO:
		return fmt.Errorf("its compression, the obsolete %v, is not supported; write it again with snappy or zstd", codec)
	case format.Snappy:
		claimed, _ = binary.Uvarint(start)
	case format.Zstd:
		var frame zstd.Header
		_ = frame.Decode(start) // the library reports a bad one
		claimed = frame.FrameContentSize
	case format.Lz4Raw:
		packed := make([]byte, size)
		if _, err := io.ReadFull(page, packed); err != nil {
			return err
		}
		_, err := lz4.UncompressBlock(packed, make([]byte, h.UncompressedPageSize))
		return err
	}
	if claimed > uint64(h.UncompressedPageSize) {
		return errors.New("a page unpacks to more than its header says")
	}
	return nil
}
