package arrow

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math"

	flatbuffers "github.com/google/flatbuffers/go"

	"github.com/eckart-go/eckart/internal/formats/source"
)

// The library makes each list in the metadata as long as it claims to be, and
// running out of memory cannot be recovered from. So the lists are measured
// here first. A fault is a panic, like those of the library, which the caller
// recovers from. The slots are those of Arrow's Schema.fbs, Message.fbs and File.fbs.
const (
	messageType, messageHeader, messageBody, messageMetadata        = 1, 2, 3, 4
	footerSchema, footerDictionaries, footerBatches, footerMetadata = 1, 2, 3, 4
	schemaFields, schemaMetadata                                    = 1, 2
	fieldType, fieldChildren, fieldMetadata                         = 3, 5, 6
	fieldTypeTag, unionTag, unionIDs                                = 2, 14, 1
	dictionaryData, batchBuffers, batchVariadic                     = 1, 2, 4
	isSchema, isDictionary, isBatch                                 = 1, 2, 3
	maxDepth                                                        = 64
)

var errMetadata = errors.New("its metadata claims more than it holds")

// node is a table in a flatbuffer.
type node struct {
	flatbuffers.Table
	room *int // list entries that the buffer can still hold
}

func root(buffer []byte) node {
	room := len(buffer)
	return node{flatbuffers.Table{Bytes: buffer, Pos: flatbuffers.GetUOffsetT(buffer)}, &room}
}

func slot(n int) flatbuffers.VOffsetT { return flatbuffers.VOffsetT(4 + 2*n) }

func (n node) at(place flatbuffers.UOffsetT) node {
	return node{flatbuffers.Table{Bytes: n.Bytes, Pos: n.Indirect(place)}, n.room}
}

func (n node) child(s int) node { return n.at(n.Pos + flatbuffers.UOffsetT(n.Offset(slot(s)))) }

// list returns the place of each entry of a list.
func (n node) list(s, entryBytes int) (places []flatbuffers.UOffsetT) {
	offset := flatbuffers.UOffsetT(n.Offset(slot(s)))
	if offset == 0 {
		return nil
	}
	length := n.VectorLen(offset)
	if *n.room -= length; length < 0 || *n.room < 0 {
		panic(errMetadata)
	}
	for i := range length {
		places = append(places, n.Vector(offset)+flatbuffers.UOffsetT(i*entryBytes))
	}
	return places
}

// checkFields checks a schema or a field, and all the fields below it.
func (n node) checkFields(children, metadata, depth int) {
	if depth > maxDepth {
		panic(errMetadata)
	}
	n.list(metadata, 4)
	for _, place := range n.list(children, 4) {
		field := n.at(place)
		if field.GetByteSlot(slot(fieldTypeTag), 0) == unionTag {
			field.child(fieldType).list(unionIDs, 4)
		}
		field.checkFields(fieldChildren, fieldMetadata, depth+1)
	}
}

// checkMessage returns the length of the body that follows.
func checkMessage(metadata []byte) int64 {
	message := root(metadata)
	message.list(messageMetadata, 4)
	switch header := message.child(messageHeader); message.GetByteSlot(slot(messageType), 0) {
	case isSchema:
		header.checkFields(schemaFields, schemaMetadata, 0)
	case isDictionary:
		header.child(dictionaryData).checkBatch()
	case isBatch:
		header.checkBatch()
	}
	return message.GetInt64Slot(slot(messageBody), 0)
}

func (n node) checkBatch() {
	buffers := uint64(len(n.list(batchBuffers, 16)))
	for _, place := range n.list(batchVariadic, 8) {
		if n.GetUint64(place) > buffers {
			panic(errMetadata)
		}
	}
}

// checkFile checks the footer and the messages that it lists.
func checkFile(in source.Input) error {
	const tail = int64(4 + len("ARROW1"))
	var end [tail]byte
	_, err := in.At.ReadAt(end[:], in.Size-tail)
	size := int64(binary.LittleEndian.Uint32(end[:]))
	if err != nil || string(end[4:]) != "ARROW1" || size > min(maxMetadata, in.Size-tail) {
		return errors.New("it does not end as an Arrow file does")
	}
	buffer := make([]byte, size)
	if _, err := in.At.ReadAt(buffer, in.Size-tail-size); err != nil {
		return err
	}
	footer := root(buffer)
	footer.list(footerMetadata, 4)
	footer.child(footerSchema).checkFields(schemaFields, schemaMetadata, 0)
	for _, block := range append(footer.list(footerDictionaries, 24), footer.list(footerBatches, 24)...) {
		section := io.NewSectionReader(in.At, footer.GetInt64(block), int64(footer.GetUint32(block+8)))
		if err := (&messages{input: bufio.NewReaderSize(section, 16)}).begin(); err != nil {
			return err
		}
	}
	return nil
}

// messages passes on a stream, each message once it is checked. It ends only
// between messages.
type messages struct {
	input *bufio.Reader
	head  bytes.Buffer // what is left of the current message before its body
	body  int64        // and of its body
}

func (m *messages) begin() error {
	length := uint32(math.MaxUint32)
	for tries := 0; length == math.MaxUint32 && tries < 2; tries++ { // old streams lack this marker
		if _, err := io.CopyN(&m.head, m.input, 4); err != nil {
			return cutShort(err)
		}
		length = binary.LittleEndian.Uint32(m.head.Bytes()[m.head.Len()-4:])
	}
	if length > maxMetadata {
		return errMetadata
	}
	if _, err := io.CopyN(&m.head, m.input, int64(length)); err != nil || length == 0 {
		return cutShort(err)
	}
	if m.body = checkMessage(m.head.Bytes()[m.head.Len()-int(length):]); m.body < 0 {
		return errMetadata
	}
	return nil
}

func (m *messages) Read(p []byte) (int, error) {
	if m.head.Len() == 0 && m.body == 0 {
		if _, err := m.input.Peek(1); err != nil {
			return 0, err
		}
		if err := m.begin(); err != nil {
			return 0, err
		}
	}
	if m.head.Len() > 0 {
		return m.head.Read(p)
	}
	n, err := m.input.Read(p[:min(int64(len(p)), m.body)])
	m.body -= int64(n)
	return n, cutShort(err)
}

// cutShort replaces an io.EOF, which the library takes for the end wherever it comes.
func cutShort(err error) error {
	if errors.Is(err, io.EOF) {
		return errors.New("it ends within a message")
	}
	return err
}
