package parquet

import (
	"errors"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// maxPage is a thousand times the usual size of a page, in bytes; a page has at
// most an eighth as many values.
const maxPage = 1 << 30

// readBytes buffers the header of a page; its body is read directly.
const readBytes = 512

// cursorBytes is the least that an open column takes: no buffer of the library is below 4 KiB.
const cursorBytes = 14 << 10

const oldDictionary = format.PlainDictionary //nolint:staticcheck // files still have it

var errPage = errors.New("a page claims more than the file holds, or than the limit of 1 GiB")

// eachPage calls use with the header and the bytes of every page of a field in a row group.
func (f *file) eachPage(group, field int, use func(format.CompressionCodec, *format.PageHeader, *io.SectionReader) error) (err error) {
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
	var buffer []byte
	for values := int64(0); values < chunk.NumValues; {
		if at < 0 || at >= end {
			return errShort
		}
		h, length, err := f.headerAt(at, end, &buffer)
		if err != nil {
			return err
		}
		at += int64(length)
		count := valuesOf(&h)
		if min(int64(h.CompressedPageSize), int64(h.UncompressedPageSize), count) < 0 || int64(h.CompressedPageSize) > end-at || h.UncompressedPageSize > maxPage ||
			count > min(maxPage/8, chunk.NumValues-values) || int64(h.DictionaryPageHeader.V.NumValues) > 8*int64(h.UncompressedPageSize) {
			return errPage
		}
		if err := use(chunk.Codec, &h, io.NewSectionReader(f.in.At, at, int64(h.CompressedPageSize))); err != nil {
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
	passed := int64(0)
	for group, stored := range f.RowGroups() {
		first := passed
		if passed += stored.NumRows(); first > 0 && !f.in.Slice.HasRun(first, stored.NumRows(), f.NumRows()) {
			continue // the first rows are always read, for the roles
		}
		sum := 0.0
		for _, field := range fields {
			var dictionary, page float64
			err := f.eachPage(group, field, func(_ format.CompressionCodec, h *format.PageHeader, _ *io.SectionReader) error {
				size, count := float64(h.UncompressedPageSize), float64(valuesOf(h))
				encoding := max(h.DataPageHeader.V.Encoding, h.DataPageHeaderV2.V.Encoding)
				switch {
				case h.Type == format.DictionaryPage:
					dictionary += 1.5 * size
				case encoding == format.Plain:
					page = max(page, 1.5*(size+2*count))
				case encoding == oldDictionary || encoding == format.RLEDictionary:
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

// decode reads Thrift from bytes, and returns how many it took. From a stream the
// library would allocate each string as long as it claims to be.
func decode[T any](data []byte, into *T) (int, error) {
	r := new(thrift.CompactProtocol).NewReaderFromBytes(data)
	err := thrift.NewDecoder(r).Decode(into)
	return r.BytesRead(), err
}

// headerAt reads the header of a page, which ends before end, and returns its length.
func (f *file) headerAt(at, end int64, buffer *[]byte) (h format.PageHeader, length int, err error) {
	const longest = 16 << 20 // as Arrow allows, for statistics of long strings
	for size := int64(256); ; size *= 16 {
		data := sized(buffer, min(size, end-at))
		if n, err := f.in.At.ReadAt(data, at); n < len(data) {
			return h, 0, err
		}
		h = format.PageHeader{}
		if length, err = decode(data, &h); err == nil || size >= min(longest, end-at) {
			return h, length, err
		}
	}
}
