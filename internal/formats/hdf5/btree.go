package hdf5

import "sort"

// The kinds of version 1 B-tree.
const (
	groupNode = 0
	chunkNode = 1
)

// anyLevel is what is expected of a root.
const anyLevel = -1

// oldNode is a node of a version 1 B-tree: children, with a key on either side of each.
type oldNode struct {
	f               *file
	level, children int
	keySize         int
	entries         []byte
}

func (n oldNode) key(i int) cursor { return n.f.over(n.entries[i*(n.keySize+n.f.offsets):]) }

func (n oldNode) child(i int) int {
	c := n.key(i)
	c.skip(n.keySize)
	return c.address()
}

// oldNode reads a node. Levels fall on the way down, so every descent ends.
func (f *file) oldNode(address, kind, level, keySize int) (oldNode, error) {
	prefix := 4 + 2*f.offsets
	data, err := f.blocks.get(blockKey{address, keySize, "TREE"}, func() ([]byte, int, error) {
		c, err := f.marked("TREE", address, 8)
		if err == nil {
			c.skip(2)
			c, err = f.at(address+4, prefix+c.int(2)*(keySize+f.offsets)+keySize)
		}
		return c.rest, len(c.rest), err
	})
	if err != nil {
		return oldNode{}, err
	}
	n := oldNode{f, int(data[1]), (len(data) - prefix) / (keySize + f.offsets), keySize, data[prefix:]}
	if int(data[0]) != kind || level != anyLevel && n.level != level {
		return oldNode{}, malformed("a B-tree")
	}
	return n, nil
}

// The kinds of record in a version 2 B-tree.
const (
	hugeRecords          = 1
	linkRecords          = 5
	attributeRecords     = 8
	chunkRecords         = 10
	filteredChunkRecords = 11
)

// tree is a version 2 B-tree, which has records in its inner nodes too.
type tree struct {
	f          *file
	recordSize int
	root       branch
	countWidth int   // the bytes in which a pointer counts its child's records
	pointers   []int // the bytes of a pointer to a child, by the depth of the parent
}

// branch is the way to a node. Leaves have the depth 0.
type branch struct{ address, records, depth int }

// nodeOverhead is a node's signature, version, kind and checksum.
const nodeOverhead = 10

func (f *file) tree(address, kind int) (*tree, error) {
	c, err := f.block("BTHD", address, 22+f.offsets+f.lengths)
	if err != nil {
		return nil, err
	}
	version, found, nodeSize := c.int(1), c.int(1), c.int(4)
	t := &tree{f: f, recordSize: c.int(2), pointers: []int{0}}
	t.root.depth = c.int(2)
	c.skip(2)
	t.root.address, t.root.records = c.address(), c.int(2)
	if version != 0 || found != kind || t.recordSize == 0 || nodeSize < nodeOverhead+t.recordSize || t.root.depth > 64 {
		return nil, malformed("a B-tree")
	}
	// The widths of the counts follow from the most records that could be below.
	most := (nodeSize - nodeOverhead) / t.recordSize
	t.countWidth = widthOf(most)
	for depth, totalWidth := 0, 0; depth < t.root.depth; depth++ {
		pointer := f.offsets + t.countWidth + totalWidth
		t.pointers = append(t.pointers, pointer)
		own := max(0, nodeSize-nodeOverhead-pointer) / (t.recordSize + pointer)
		most = times(own+1, most) + own
		totalWidth = widthOf(most)
	}
	return t, nil
}

// node is the records of a node, and then its pointers.
type node struct {
	*tree
	branch
	data []byte
}

func (t *tree) node(b branch) (node, error) {
	signature := "BTIN"
	if b.depth == 0 {
		signature = "BTLF"
	}
	c, err := t.f.block(signature, b.address, nodeOverhead+times(b.records, t.recordSize)+times(b.records+1, t.pointers[b.depth]))
	c.skip(2)
	return node{t, b, c.rest}, err
}

func (n node) record(i int) cursor { return n.f.over(n.data[i*n.recordSize:][:n.recordSize]) }

func (n node) child(i int) branch {
	c := n.f.over(n.data[n.records*n.recordSize+i*n.pointers[n.depth]:])
	return branch{c.address(), c.int(n.countWidth), n.depth - 1}
}

// each visits the records in order.
func (t *tree) each(visit func(record cursor) error) error {
	if t.root.address == nowhere {
		return nil
	}
	return t.below(t.root, &allowance{f: t.f}, visit)
}

func (t *tree) below(b branch, budget *allowance, visit func(cursor) error) error {
	n, err := t.node(b)
	if err == nil {
		err = budget.spend(nodeOverhead + len(n.data))
	}
	for i := 0; i <= b.records && err == nil; i++ {
		if b.depth > 0 {
			err = t.below(n.child(i), budget, visit)
		}
		if i < b.records && err == nil {
			err = visit(n.record(i))
		}
	}
	return err
}

// find returns the record for which order is 0. It is negative for those before.
func (t *tree) find(order func(record cursor) int) (record cursor, found bool, err error) {
	for b := t.root; b.address != nowhere; {
		n, err := t.node(b)
		if err != nil {
			return cursor{}, false, err
		}
		i := sort.Search(b.records, func(i int) bool { return order(n.record(i)) >= 0 })
		if i < b.records && order(n.record(i)) == 0 {
			return n.record(i), true, nil
		}
		if b.depth == 0 {
			break
		}
		b = n.child(i)
	}
	return cursor{}, false, nil
}
