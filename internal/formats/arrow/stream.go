package arrow

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"math"

	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// stream gives the library the messages of a stream, each once it has been checked
// and its memory drawn.
type stream struct {
	input  *bufio.Reader
	budget *budget
}

var errNoEnd = errors.New("it lacks the mark with which a stream is closed")

// readMetadata reads the start of a message, which is nil for the mark of the end.
func readMetadata(r io.Reader, b *budget) ([]byte, error) {
	length := uint32(math.MaxUint32)
	for tries := 0; length == math.MaxUint32 && tries < 2; tries++ { // old streams lack this marker
		if err := binary.Read(r, binary.LittleEndian, &length); errors.Is(err, io.EOF) {
			return nil, errNoEnd
		} else if err != nil {
			return nil, cutShort(err)
		}
	}
	if length > maxMetadata {
		return nil, errMetadata
	}
	if length == 0 {
		return nil, nil
	}
	return b.read(r, int64(length))
}

func (s *stream) Message() (*ipc.Message, error) {
	metadata, err := readMetadata(s.input, s.budget)
	if err != nil {
		return nil, err
	}
	if metadata == nil {
		// Only at its very end does a compressed file show its checksum.
		if _, err = s.input.Peek(1); err == nil {
			err = errors.New("more follows the end of its stream")
		}
		return nil, err
	}
	m := checkMessage(metadata)
	// A body that does not fit is passed over, for a figure that covers it unpacked.
	var body []byte
	rest, at := s.input, int64(0)
	refusal := s.budget.fits(m)
	if refusal == nil {
		if body, err = s.budget.read(s.input, m.body); err != nil {
			return nil, err
		}
		rest = bufio.NewReaderSize(bytes.NewReader(body), 16)
	}
	unpacked, err := m.unpacked(func(p []byte, offset int64) (int, error) {
		if _, err := rest.Discard(int(offset - at)); err != nil {
			return 0, err
		}
		at = offset + int64(len(p))
		return io.ReadFull(rest, p)
	})
	if refusal != nil && err == nil {
		_, err = rest.Discard(int(m.body - at)) // lest a damaged size be blamed on memory
	}
	if err != nil {
		return nil, cutShort(err)
	}
	s.budget.note(m, unpacked)
	if err := cmp.Or(s.budget.draw(), refusal); err != nil {
		return nil, err
	}
	return ipc.NewMessage(memory.NewBufferBytes(metadata), memory.NewBufferBytes(body)), nil
}

// Retain and Release leave the messages to the garbage collector.
func (*stream) Retain()  {}
func (*stream) Release() {}

// cutShort replaces an io.EOF, which the library takes for the end wherever it comes.
func cutShort(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("it ends within a message")
	}
	return err
}
