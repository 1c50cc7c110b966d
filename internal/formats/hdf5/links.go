package hdf5

import (
	"slices"
	"strings"
)

// The kinds of link.
const (
	hardLink     = 0
	softLink     = 1
	externalLink = 64
)

// link is a member of a group.
type link struct {
	name    string
	kind    int
	address int    // of a hard link
	target  string // of any other
}

func (o *Object) readLinks() (links []link, err error) {
	if m, old := o.header.find(symbolTableMessage); old {
		links, err = o.f.symbolTable(o.f.over(m.data))
	} else {
		err = o.each(linkMessage, linkInfoMessage, func(c cursor) error {
			links = append(links, parseLink(&c))
			return c.check("a link")
		})
	}
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(links, func(a, b link) int { return strings.Compare(a.name, b.name) })
	return links, nil
}

func parseLink(c *cursor) (l link) {
	c.skip(1)
	flags := c.int(1)
	l.kind = c.int(flags >> 3 & 1)
	c.skip(flags>>2&1*8 + flags>>4&1) // the order of creation, and the character set
	l.name = string(c.bytes(c.int(1 << (flags & 3))))
	if l.kind == hardLink {
		l.address = c.address()
	} else {
		l.target = string(c.bytes(c.int(2)))
	}
	return l
}

// each visits an object's links or attributes: a few are in its header, and many
// are in a heap, with an index of their names, which the info message points to.
func (o *Object) each(kind, info int, visit func(cursor) error) error {
	for _, m := range o.header {
		if m.kind != kind {
			continue
		}
		c, err := o.f.content(m)
		if err == nil {
			err = visit(c)
		}
		if err != nil {
			return err
		}
	}
	m, found := o.header.find(info)
	if !found {
		return nil
	}
	counter, records := 8, linkRecords
	if kind == attributeMessage {
		counter, records = 2, attributeRecords
	}
	c := o.f.over(m.data)
	c.skip(1)
	c.skip(c.int(1) & 1 * counter)
	heapAt, treeAt := c.address(), c.address()
	if c.short || heapAt == nowhere {
		return c.check("the header of an object")
	}
	heap, err := o.f.fractalHeap(heapAt)
	if err != nil {
		return err
	}
	names, err := o.f.tree(treeAt, records)
	if err != nil {
		return err
	}
	budget := allowance{f: o.f}
	return names.each(func(record cursor) error {
		if kind == linkMessage {
			record.skip(4) // the hash of the name
		} else if len(record.rest) > 8 && record.rest[8]&sharedFlag != 0 {
			return errSharedTable
		}
		data, err := heap.object(record)
		if err == nil {
			err = budget.spend(len(data))
		}
		if err != nil {
			return err
		}
		return visit(o.f.over(data))
	})
}

// symbols reads a group of the original kind, whose names are in a local heap.
type symbols struct {
	allowance
	heap  string
	links []link
}

func (f *file) symbolTable(c cursor) ([]link, error) {
	treeAt, heapAt := c.address(), c.address()
	c, err := f.marked("HEAP", heapAt, 8+2*f.lengths+f.offsets)
	if err != nil {
		return nil, err
	}
	c.skip(4)
	size, _, address := c.length(), c.length(), c.address()
	if c, err = f.at(address, size); err != nil {
		return nil, err
	}
	s := symbols{allowance: allowance{f: f}, heap: string(c.rest)}
	err = s.node(treeAt, anyLevel)
	return s.links, err
}

func (s *symbols) node(address, level int) error {
	n, err := s.f.oldNode(address, groupNode, level, s.f.lengths)
	if err == nil {
		err = s.spend(8 + len(n.entries))
	}
	for i := 0; i < n.children && err == nil; i++ {
		if n.level > 0 {
			err = s.node(n.child(i), n.level-1)
		} else {
			err = s.leaf(n.child(i))
		}
	}
	return err
}

func (s *symbols) leaf(address int) error {
	c, err := s.f.marked("SNOD", address, 8)
	if err != nil {
		return err
	}
	c.skip(2)
	size := c.int(2) * (s.f.lengths + s.f.offsets + 24)
	if err := s.spend(8 + size); err != nil {
		return err
	}
	for c, err = s.f.at(address+8, size); err == nil && len(c.rest) > 0; {
		var l link
		name := c.length()
		l.address = c.address()
		cached := c.int(4)
		c.skip(4)
		target := c.int(4)
		c.skip(12)
		if l.name, err = s.text(name); err == nil && cached == 2 {
			l.kind = softLink
			l.target, err = s.text(target)
		}
		s.links = append(s.links, l)
	}
	return err
}

func (s *symbols) text(offset int) (string, error) {
	text, _, ended := strings.Cut(s.heap[min(offset, len(s.heap)):], "\x00")
	if !ended || text == "" {
		return "", malformed("a name in the group")
	}
	return text, s.spend(len(text))
}
