package hdf5

// The kinds of message in the header of an object.
const (
	spaceMessage         = 0x01
	linkInfoMessage      = 0x02
	typeMessage          = 0x03
	oldFillMessage       = 0x04
	fillMessage          = 0x05
	linkMessage          = 0x06
	externalMessage      = 0x07
	layoutMessage        = 0x08
	filtersMessage       = 0x0b
	attributeMessage     = 0x0c
	continuationMessage  = 0x10
	symbolTableMessage   = 0x11
	attributeInfoMessage = 0x15
	lastKnownMessage     = 0x18
)

// The flags of a message.
const (
	sharedFlag = 0x02 // the message only says where the real one is
	vitalFlag  = 0x80 // a reader that does not know it must stop
)

type message struct {
	kind, flags int
	data        []byte
}

// header is all that is said of an object.
type header []message

func (h header) find(kind int) (message, bool) {
	for _, m := range h {
		if m.kind == kind {
			return m, true
		}
	}
	return message{}, false
}

func (h header) has(kind int) bool {
	_, found := h.find(kind)
	return found
}

// header reads the header at an address, with its continuations.
func (f *file) header(address int) (header, error) {
	c, version, ordered, err := f.firstMessages(address)
	if err != nil {
		return nil, err
	}
	kindWidth, gap := 2, 3
	if version == 2 {
		kindWidth, gap = 1, 2*ordered
	}
	var h header
	var pending []cursor
	budget := allowance{f: f}
	for {
		for len(c.rest) >= kindWidth+3+gap {
			kind, size, flags := c.int(kindWidth), c.int(2), c.int(1)
			c.skip(gap)
			switch data := c.bytes(size); {
			case c.short:
				return nil, malformed("the header of an object")
			case kind == continuationMessage:
				pending = append(pending, f.over(data))
			case kind > lastKnownMessage && flags&vitalFlag != 0:
				return nil, unsupported("a header message of type %d", kind)
			case kind != 0:
				h = append(h, message{kind, flags, data})
			}
		}
		if len(pending) == 0 {
			return h, nil
		}
		address, size := pending[0].address(), pending[0].length()
		pending = pending[1:]
		if err := budget.spend(size); err != nil {
			return nil, err
		}
		if version == 2 {
			c, err = f.block("OCHK", address, size)
		} else {
			c, err = f.at(address, size)
		}
		if err != nil {
			return nil, err
		}
	}
}

// firstMessages returns the first block of a header. Ordered is 1 if each message
// says when it was made.
func (f *file) firstMessages(address int) (c cursor, version, ordered int, err error) {
	const oldPrefix, longestPrefix = 16, 34
	if c, err = f.at(address, max(oldPrefix, min(longestPrefix, f.size-address))); err != nil {
		return c, 0, 0, err
	}
	read := len(c.rest)
	if c.rest[0] == 1 {
		c.skip(8)
		c, err = f.at(address+oldPrefix, c.int(4))
		return c, 1, 0, err
	}
	if string(c.bytes(5)) != "OHDR\x02" {
		return c, 0, 0, damaged("there is no object at byte %d, where one should be", f.base+int64(address))
	}
	flags := c.int(1)
	c.skip(flags>>5&1*16 + flags>>4&1*4) // times, and limits for attributes
	size := c.int(1 << (flags & 3))
	prefix := read - len(c.rest)
	c, err = f.block("OHDR", address, prefix+size+4)
	c.skip(prefix - 4)
	return c, 2, flags >> 2 & 1, err
}

// content returns the fields of a message, which if shared are in another header.
func (f *file) content(m message) (cursor, error) {
	c := f.over(m.data)
	if m.flags&sharedFlag == 0 {
		return c, nil
	}
	switch version, place := c.int(1), c.int(1); {
	case version == 1:
		c.skip(6 + f.lengths)
	case version == 3 && place == 1:
		return c, errSharedTable
	}
	other, err := f.header(c.address())
	if err != nil {
		return c, err
	}
	m, found := other.find(m.kind)
	if c.short || !found || m.flags&sharedFlag != 0 {
		return c, malformed("a shared message")
	}
	return f.over(m.data), nil
}

var errSharedTable = unsupported("a table of shared header messages")
