package hdf5

import (
	"bytes"
	"io"

	"github.com/klauspost/compress/zlib"
)

type inflater struct {
	source bytes.Reader
	reader io.ReadCloser
}

// zlib fills dst with what src unpacks to.
func (z *inflater) zlib(dst, src []byte) (err error) {
	z.source.Reset(src)
	if resetter, ok := z.reader.(zlib.Resetter); ok {
		err = resetter.Reset(&z.source, nil)
	} else {
		z.reader, err = zlib.NewReader(&z.source)
	}
	if err != nil {
		z.reader = nil
		return errChunk
	}
	if _, err := io.ReadFull(z.reader, dst); err != nil {
		return errChunk
	}
	var more [1]byte
	if n, err := z.reader.Read(more[:]); n > 0 || err != io.EOF {
		return errChecksum
	}
	return nil
}
