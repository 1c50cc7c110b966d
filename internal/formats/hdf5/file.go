// Package hdf5 reads HDF5 files, as the HDF5 File Format Specification (version 3)
// describes them: groups, attributes, and data sets of numbers, text and tables.
// It refuses other features by name, and only when what has them is read.
//
// Errors name the object, and leave the name of the file to the caller. Everything
// is safe for concurrent use.
package hdf5

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/eckart-go/eckart/internal/run"
)

// Signature begins a file, or follows its user block.
const Signature = "\x89HDF\r\n\x1a\n"

// nowhere is the address of what has not been allocated.
const nowhere = -1

// file is what all the objects of a file share.
type file struct {
	ctx     context.Context // whose account pays for the file's structures
	r       io.ReaderAt
	base    int64 // where the address 0 is
	size    int   // the bytes from there on
	offsets int   // the bytes in an address
	lengths int   // and in a length
	root    *Object

	blocks memo[blockKey, []byte] // of indexes and heaps, already checked
	heaps  memo[int, collection]
}

// findSuperblock looks behind a user block too, whose size is a power of two.
func findSuperblock(r io.ReaderAt, size int64) int64 {
	var found [len(Signature)]byte
	for at := int64(0); at < size; at = max(512, 2*at) {
		if n, _ := r.ReadAt(found[:], at); string(found[:n]) == Signature {
			return at
		}
	}
	return nowhere
}

// Open returns the root group of a file of size bytes.
func Open(ctx context.Context, r io.ReaderAt, size int64) (*Object, error) {
	base := findSuperblock(r, size)
	if base == nowhere {
		return nil, errors.New("it is not an HDF5 file")
	}
	f := &file{ctx: ctx, r: r, base: base, size: int(size - base)}
	root, err := f.superblock()
	if err != nil {
		return nil, err
	}
	if f.root, err = f.object("/", root); err == nil && !f.root.IsGroup() {
		return nil, damaged("the root is not a group")
	}
	return f.root, err
}

// superblock returns the address of the root group.
func (f *file) superblock() (root int, err error) {
	c, err := f.at(0, min(f.size, 128))
	if err != nil {
		return 0, err
	}
	whole := c.rest
	c.skip(len(Signature))
	version := c.int(1)
	if version > 3 {
		return 0, unsupported("version %d of the superblock", version)
	}
	if version < 2 {
		c.skip(4)
	}
	f.offsets, f.lengths = c.int(1), c.int(1)
	for _, width := range []int{f.offsets, f.lengths} {
		if width != 2 && width != 4 && width != 8 && !c.short {
			return 0, damaged("the superblock gives addresses of %d bytes", width)
		}
	}
	flags, driver := 0, nowhere
	if version < 2 {
		c.skip(9 + 4*version)
	} else {
		flags = c.int(1)
	}
	base := c.address()
	c.address()
	end := c.address()
	if version < 2 {
		driver = c.address()
		c.skip(f.lengths)
	}
	root = c.address()
	if version >= 2 {
		c.skip(4)
	}
	const writing = 1 | 4 // alone, or beside readers
	switch {
	case c.short:
		return 0, fmt.Errorf("the file ends within its first block; %s", again)
	case version >= 2 && !sealed(whole[:len(whole)-len(c.rest)]):
		return 0, damaged("the superblock fails its checksum")
	case version == 3 && flags&writing != 0:
		return 0, errors.New("the program that writes the file has not closed it; let it finish or, if it has died, run h5clear -s on the file")
	case driver != nowhere:
		return 0, errors.New("it is one part of an HDF5 file that is split over several (the family or multi driver); join the parts with h5repart -family_to_single, or write one file")
	case end-base > f.size:
		return 0, fmt.Errorf("the file ends early, after %s of %s bytes; %s", run.Grouped(f.size+int(f.base)), run.Grouped(end-base+int(f.base)), again)
	}
	return root, nil
}

const again = "fetch or write it again"

func damaged(format string, args ...any) error {
	return fmt.Errorf("the file is damaged: %s; %s", fmt.Sprintf(format, args...), again)
}

// malformed reports a structure that contradicts itself or the specification.
func malformed(what string) error { return damaged("%s is malformed", what) }

func unsupported(format string, args ...any) error {
	return fmt.Errorf("%s is not supported; read the values with h5py, and write them to a new file with its default settings", fmt.Sprintf(format, args...))
}

// within puts the path of an object before an error, if there is one.
func within(path string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%q: %w", path, err)
}

// holds returns an error unless the file has n bytes at an address.
func (f *file) holds(address, n int) error {
	if address < 0 || n < 0 || n > f.size-address {
		return damaged("it refers to bytes beyond its end")
	}
	return nil
}

func (f *file) readAt(dst []byte, address int) error {
	if err := f.holds(address, len(dst)); err != nil {
		return err
	}
	n, err := f.r.ReadAt(dst, f.base+int64(address))
	switch {
	case n == len(dst):
		return nil
	case errors.Is(err, io.EOF):
		return fmt.Errorf("the file ends early; %s", again)
	}
	return err
}

// small is a number of bytes that is not worth asking the ledger for.
const small = 1 << 20

// at reads the n bytes at an address.
func (f *file) at(address, n int) (cursor, error) {
	err := f.holds(address, n)
	if err == nil && n > small {
		err = run.Check(f.ctx, "reading the structure of an HDF5 file", float64(n))
	}
	if err != nil {
		return cursor{}, err
	}
	data := make([]byte, n)
	return f.over(data), f.readAt(data, address)
}

// blockKey tells apart the ways in which a damaged file may use one address.
type blockKey struct {
	address, size int
	signature     string
}

// block returns what lies between the signature and the checksum of a structure
// of n bytes. A page of an array has no signature.
func (f *file) block(signature string, address, n int) (cursor, error) {
	data, err := f.blocks.get(blockKey{address, n, signature}, func() ([]byte, int, error) {
		c, err := f.at(address, n)
		switch {
		case err != nil:
			return nil, 0, err
		case n < len(signature)+4 || string(c.rest[:len(signature)]) != signature:
			return nil, 0, f.misplaced(signature, address)
		case !sealed(c.rest):
			return nil, 0, f.corrupt(address)
		}
		return c.rest[len(signature) : n-4], n, nil
	})
	return f.over(data), err
}

// marked returns what follows the signature of a structure that has no checksum.
func (f *file) marked(signature string, address, n int) (cursor, error) {
	c, err := f.at(address, n)
	if err == nil && string(c.bytes(len(signature))) != signature {
		err = f.misplaced(signature, address)
	}
	return c, err
}

func (f *file) misplaced(signature string, address int) error {
	return damaged("the %s block is not at byte %d, where it should be", signature, f.base+int64(address))
}

func (f *file) corrupt(address int) error {
	return damaged("the block at byte %d fails its checksum", f.base+int64(address))
}

// allowance ends a walk that goes in circles: the parts of one structure do not
// overlap, so together they are no larger than the file.
type allowance struct {
	f              *file
	spent, checked int
}

func (a *allowance) spend(bytes int) error {
	if err := a.f.holds(0, bytes); err != nil {
		return err
	}
	if a.spent += bytes; a.spent > a.f.size {
		return damaged("one of its structures contains itself")
	}
	if a.spent < a.checked+small {
		return nil
	}
	a.checked = a.spent
	if err := a.f.ctx.Err(); err != nil {
		return err
	}
	return run.Check(a.f.ctx, "reading the structure of an HDF5 file", 4*float64(a.spent))
}
