package spark

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// hadoop is every file system that Spark can reach, as an [fs.FS] whose names are
// Hadoop's paths. Files.java is the other end.
type hadoop struct {
	// call sends a command and its data, and returns the answer.
	call func(command string, data []byte) ([]byte, error)

	mutex sync.Mutex // one command at a time
	known map[string]entry
}

func newHadoop(call func(command string, data []byte) ([]byte, error)) *hadoop {
	return &hadoop{call: call, known: map[string]entry{}}
}

func (h *hadoop) ask(data []byte, verb, name string, more ...string) ([]byte, error) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	answer, err := h.call(strings.Join(append([]string{verb, name}, more...), "\x00"), data)
	switch {
	case err != nil:
	case len(answer) > 0 && answer[0] == '+':
		return answer[1:], nil
	case string(answer) == "?":
		err = fs.ErrNotExist
	default:
		line, _, _ := strings.Cut(strings.TrimPrefix(string(answer), "-"), "\n")
		err = errors.New(line)
	}
	return nil, &fs.PathError{Op: verb, Path: name, Err: err}
}

// describe asks for a list of files.
func (h *hadoop) describe(verb, name string) (all []entry, err error) {
	answer, err := h.ask(nil, verb, name)
	for fields := strings.Split(string(answer), "\x00"); err == nil && len(fields) >= 2; fields = fields[2:] {
		e := entry{path: fields[0]}
		e.size, err = strconv.ParseInt(fields[1], 10, 64)
		all = append(all, e)
	}
	return all, err
}

// remember spares a later question about a file that was listed.
func (h *hadoop) remember(name string, e entry) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	h.known[name] = e
}

func (h *hadoop) entry(name string) (entry, error) {
	h.mutex.Lock()
	e, ok := h.known[name]
	if h.mutex.Unlock(); ok {
		return e, nil
	}
	found, err := h.describe("stat", name)
	if err != nil {
		return e, err
	}
	h.remember(name, found[0])
	return found[0], nil
}

// Stat implements [fs.StatFS].
func (h *hadoop) Stat(name string) (fs.FileInfo, error) { return h.entry(name) }

// ReadDir implements [fs.ReadDirFS].
func (h *hadoop) ReadDir(name string) (entries []fs.DirEntry, err error) {
	all, err := h.describe("list", name)
	for _, e := range all {
		h.remember(strings.TrimSuffix(name, "/")+"/"+e.Name(), e)
		entries = append(entries, fs.FileInfoToDirEntry(e))
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, err
}

// Open implements [fs.FS].
func (h *hadoop) Open(name string) (fs.File, error) {
	e, err := h.entry(name)
	if err != nil {
		return nil, err
	}
	f := &remoteFile{from: h, name: name, entry: e, blocks: map[int64][]byte{}}
	f.Reader = io.NewSectionReader(f, 0, e.size)
	return f, nil
}

// entry is a file, or with a negative size a folder.
type entry struct {
	path string
	size int64
}

func (e entry) Name() string       { return path.Base(e.path) }
func (e entry) Size() int64        { return max(e.size, 0) }
func (e entry) IsDir() bool        { return e.size < 0 }
func (e entry) ModTime() time.Time { return time.Time{} }
func (e entry) Sys() any           { return nil }

func (e entry) Mode() fs.FileMode {
	if e.IsDir() {
		return fs.ModeDir
	}
	return 0
}

// remoteFile keeps the blocks around its small reads, since a reader of Parquet
// makes several for the header of each page.
type remoteFile struct {
	io.Reader
	from  *hadoop
	name  string
	entry entry

	mutex  sync.Mutex
	blocks map[int64][]byte
}

const (
	blockBytes  = 32 << 10
	mostBlocks  = 1024
	longestRead = 8 << 20
)

func (f *remoteFile) Stat() (fs.FileInfo, error) { return f.entry, nil }
func (f *remoteFile) Close() error               { return nil }

func (f *remoteFile) ReadAt(p []byte, offset int64) (n int, err error) {
	if offset < 0 {
		return 0, fs.ErrInvalid
	}
	f.mutex.Lock()
	defer f.mutex.Unlock()
	for n < len(p) {
		at := offset + int64(n)
		if at >= f.entry.size {
			return n, io.EOF
		}
		start := at - at%blockBytes
		data := f.blocks[start]
		if data == nil && len(p)-n >= blockBytes {
			start = at
			data, err = f.fetch(at, min(len(p)-n, longestRead))
		} else if data == nil {
			if len(f.blocks) == mostBlocks {
				clear(f.blocks)
			}
			data, err = f.fetch(start, blockBytes)
			f.blocks[start] = data
		}
		if err != nil {
			return n, err
		}
		n += copy(p[n:], data[at-start:])
	}
	return n, nil
}

func (f *remoteFile) fetch(offset int64, length int) ([]byte, error) {
	return f.from.ask(nil, "read", f.name, fmt.Sprint(offset), fmt.Sprint(min(int64(length), f.entry.size-offset)))
}

// remoteOutput is a file that appears at Commit.
type remoteOutput struct {
	to   *hadoop
	name string
}

func (o remoteOutput) Write(p []byte) (int, error) {
	if _, err := o.to.ask(p, "write", o.name); err != nil {
		return 0, err
	}
	return len(p), nil
}

func (o remoteOutput) Commit() error {
	_, err := o.to.ask(nil, "finish", o.name)
	return err
}
