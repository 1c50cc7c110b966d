package arrow

import (
	"encoding/binary"
	"errors"
	"io"
	"slices"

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
	dictionaryID, dictionaryData, dictionaryDelta                   = 0, 1, 2
	batchBuffers, batchCompression, batchVariadic                   = 2, 3, 4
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

// checkFields checks a schema or a field, and all the fields below it, which it counts.
func (n node) checkFields(children, metadata, depth int) (count int) {
	if depth > maxDepth {
		panic(errMetadata)
	}
	n.list(metadata, 4)
	for _, place := range n.list(children, 4) {
		field := n.at(place)
		if field.GetByteSlot(slot(fieldTypeTag), 0) == unionTag {
			field.child(fieldType).list(unionIDs, 4)
		}
		count += 1 + field.checkFields(fieldChildren, fieldMetadata, depth+1)
	}
	return count
}

// message is what the metadata says of one.
type message struct {
	kind             byte
	metadata, fields int
	body             int64
	packed           []int64 // where in the body each compressed buffer starts, rising
	id               int64   // of a dictionary
	delta            bool    // the dictionary adds to an earlier one
}

func checkMessage(metadata []byte) message {
	top := root(metadata)
	top.list(messageMetadata, 4)
	m := message{kind: top.GetByteSlot(slot(messageType), 0), metadata: len(metadata), body: top.GetInt64Slot(slot(messageBody), 0)}
	switch header := top.child(messageHeader); m.kind {
	case isSchema:
		m.fields = header.checkFields(schemaFields, schemaMetadata, 0)
	case isDictionary:
		m.id, m.delta = header.GetInt64Slot(slot(dictionaryID), 0), header.GetBoolSlot(slot(dictionaryDelta), false)
		m.packed = header.child(dictionaryData).checkBatch(m.body)
	case isBatch:
		m.packed = header.checkBatch(m.body)
	}
	if m.body < 0 {
		panic(errMetadata)
	}
	return m
}

// checkBatch returns the offsets of the compressed buffers.
func (n node) checkBatch(body int64) (packed []int64) {
	buffers := n.list(batchBuffers, 16)
	for _, place := range n.list(batchVariadic, 8) {
		if n.GetUint64(place) > uint64(len(buffers)) {
			panic(errMetadata)
		}
	}
	for _, place := range buffers {
		offset, length := n.GetInt64(place), n.GetInt64(place+8)
		if length < 0 || length > 0 && (offset < 0 || length > body-offset) {
			panic(errMetadata)
		}
		if length > 0 && n.Offset(slot(batchCompression)) != 0 {
			packed = append(packed, offset)
		}
	}
	slices.Sort(packed)
	return packed
}

// mostRatio is beyond what zstd reaches: 128 KiB in a block of 4 bytes.
const mostRatio = 1 << 15

// unpacked returns the size of the compressed buffers, each of which starts with its own.
func (m message) unpacked(readAt func(p []byte, offset int64) (int, error)) (size float64, err error) {
	var prefix [8]byte
	for _, offset := range m.packed {
		if _, err := readAt(prefix[:], offset); err != nil {
			return 0, cutShort(err)
		}
		size += float64(max(0, int64(binary.LittleEndian.Uint64(prefix[:]))))
	}
	if size > mostRatio*float64(m.body) {
		return 0, errMetadata
	}
	return size, nil
}

// checkFile checks the footer and the messages that it lists, and draws their memory.
func checkFile(in source.Input, b *budget) error {
	const tail = int64(4 + len("ARROW1"))
	var end [tail]byte
	_, err := in.At.ReadAt(end[:], in.Size-tail)
	size := int64(binary.LittleEndian.Uint32(end[:]))
	if err != nil || string(end[4:]) != "ARROW1" || size > min(maxMetadata, in.Size-tail) {
		return errors.New("it does not end as an Arrow file does")
	}
	buffer, err := b.read(io.NewSectionReader(in.At, in.Size-tail-size, size), size)
	if err != nil {
		return err
	}
	footer := root(buffer)
	footer.list(footerMetadata, 4)
	b.note(message{kind: isSchema, metadata: len(buffer), fields: footer.child(footerSchema).checkFields(schemaFields, schemaMetadata, 0)}, 0)
	for _, block := range append(footer.list(footerDictionaries, 24), footer.list(footerBatches, 24)...) {
		start, length := footer.GetInt64(block), int64(footer.GetUint32(block+8))
		metadata, err := readMetadata(io.NewSectionReader(in.At, start, length), b)
		if err != nil {
			return err
		}
		m := checkMessage(metadata)
		if m.body != footer.GetInt64(block+16) || m.body > in.Size-start-length {
			return errMetadata
		}
		unpacked, err := m.unpacked(io.NewSectionReader(in.At, start+length, m.body).ReadAt)
		if err != nil {
			return err
		}
		b.note(m, unpacked)
	}
	return b.draw()
}
