package format

import (
	"errors"
	"io"
	"strings"

	"github.com/klauspost/compress/gzip"
)

// bgzfEnd is the empty block that ends a whole file of bgzip (SAM specification,
// section 4.1.2). A writer that was stopped leaves whole blocks, and often whole
// lines, so nothing else shows that the file is short.
const bgzfEnd = "\x1f\x8b\x08\x04\x00\x00\x00\x00\x00\xff\x06\x00BC\x02\x00\x1b\x00\x03\x00\x00\x00\x00\x00\x00\x00\x00\x00"

func isBGZF(head string) bool {
	return len(head) >= 16 && strings.HasPrefix(head, bgzfEnd[:4]) && head[10:16] == bgzfEnd[10:16]
}

func openBGZF(packed io.Reader, _ int64) (io.ReadCloser, error) {
	return gzip.NewReader(&bgzfBlocks{Reader: packed})
}

// bgzfBlocks fails at its end, unless that is [bgzfEnd].
type bgzfBlocks struct {
	io.Reader
	last []byte
}

func (b *bgzfBlocks) Read(p []byte) (int, error) {
	n, err := b.Reader.Read(p)
	b.last = append(b.last, p[max(0, n-len(bgzfEnd)):n]...)
	b.last = append(b.last[:0], b.last[max(0, len(b.last)-len(bgzfEnd)):]...)
	if errors.Is(err, io.EOF) && string(b.last) != bgzfEnd {
		err = errors.New("it lacks the block with which bgzip ends a file; to read it as it is, pipe it through zcat")
	}
	return n, err
}
