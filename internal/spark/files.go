package spark

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/run"
)

//go:embed Files.java
var filesSource []byte

// files is a source whose bytes the workers parse themselves.
type files struct {
	*format.Spread
	driver *Driver
	place  place
	tasks  int // in each pass, once that is settled
}

// place says where a worker finds the files.
type place struct {
	Hadoop bool   // or else each machine has them among its own
	Folder string // in which the names are to be understood, if that matters
}

const (
	// taskBytes is the most that a task should read: a retry should not repeat hours of work.
	taskBytes = 4 << 30
	// fewFiles on the driver's own disk are surveyed sooner than a job starts.
	fewFiles = 16
)

// hadoop returns the file systems that Spark can reach.
func (d *Driver) hadoop(ctx context.Context) (*hadoop, error) {
	if _, err := d.ask(ctx, request{Do: "compile"}, filesSource, nil); err != nil {
		return nil, err
	}
	return newHadoop(func(command string, _ []byte) (answer []byte, err error) {
		_, err = d.ask(ctx, request{Do: "fetch", Command: command}, nil, func(part []byte) error { answer = part; return nil })
		return answer, err
	}), nil
}

// extension returns that of a source's files. If nothing else tells their format, it looks into the first folder.
func (d *Driver) extension(ctx context.Context, s Source) (string, error) {
	if len(s.Paths) == 0 {
		return "", nil
	}
	if own := extensionOf(s.Paths[0]); s.Format != "" || sparkFormats[own] != "" {
		return own, nil
	}
	remote, err := d.hadoop(ctx)
	if err != nil {
		return "", err
	}
	paths, err := remote.expand(s.Paths[0])
	if err != nil {
		return "", err
	}
	return remote.firstExtension(paths[0])
}

// firstExtension returns that of the first file at or below a path whose name tells its format.
func (h *hadoop) firstExtension(name string) (string, error) {
	if e, err := h.entry(name); err != nil || !e.IsDir() {
		return extensionOf(name), err
	}
	entries, err := h.ReadDir(name)
	for _, e := range entries {
		if !format.Hidden(e.Name()) {
			if extension, err := h.firstExtension(name + "/" + e.Name()); err != nil || sparkFormats[extension] != "" {
				return extension, err
			}
		}
	}
	return "", err
}

// openFiles lists the files, and has the workers learn their columns.
func (d *Driver) openFiles(ctx context.Context, s Source, opts options.Read) (*files, error) {
	remote, err := d.hadoop(ctx)
	if err != nil {
		return nil, err
	}
	f := &files{driver: d}
	names, err := f.find(remote, s.Paths)
	if err != nil {
		return nil, err
	}
	opts.Format, opts.FS = s.Format, f.place.files(remote)
	if f.Spread, err = format.List(ctx, opts, names...); err != nil {
		return nil, err
	}
	surveys, err := f.survey(ctx, opts.Threads)
	if err == nil {
		err = f.Join(surveys)
	}
	return f, err
}

func (p place) files(remote *hadoop) fs.FS {
	if p.Hadoop {
		return remote
	}
	return nil
}

var scheme = run.Pattern(`^[A-Za-z][A-Za-z0-9+.-]*:/`)

// ownPath returns the path on this machine that a name stands for, if it does.
func (d *Driver) ownPath(name string) (path string, ok bool) {
	for _, prefix := range []string{"file:///", "file:/"} {
		if rest, ok := strings.CutPrefix(name, prefix); ok {
			return "/" + rest, !strings.HasPrefix(rest, "/") // or it names a host
		}
	}
	return name, d.cluster.OwnFiles && !scheme().MatchString(name)
}

// find expands patterns as Spark does, and settles where the files are.
func (f *files) find(remote *hadoop, paths []string) (names []string, err error) {
	here, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	var qualified []string
	for _, name := range paths {
		path, own := f.driver.ownPath(name)
		relative := own && !filepath.IsAbs(path)
		if relative {
			name, f.place.Folder = "file:"+filepath.Join(here, path), here
		} else if own {
			name = "file:" + path
		}
		if _, err := os.Lstat(path); own && (err == nil || !strings.ContainsAny(path, wildcards)) {
			names, qualified = append(names, path), append(qualified, name)
			continue
		}
		found, err := remote.expand(name)
		if err != nil {
			return nil, err
		}
		for _, match := range found {
			path, _ := f.driver.ownPath(match)
			if within, err := filepath.Rel(here, path); err == nil && relative {
				path = within
			}
			names, qualified = append(names, path), append(qualified, match)
		}
		f.place.Hadoop = f.place.Hadoop || !own
	}
	if f.place.Hadoop {
		f.place.Folder = ""
		return qualified, nil
	}
	return names, nil
}

const wildcards = "*?[{"

// expand returns the full path of a file or folder, or else of all that a pattern matches.
func (h *hadoop) expand(name string) (paths []string, err error) {
	e, err := h.entry(name)
	if err == nil {
		return []string{e.path}, nil
	} else if !errors.Is(err, fs.ErrNotExist) || !strings.ContainsAny(name, wildcards) {
		return nil, &format.FileError{Name: name, Err: errors.New("cannot read " + name + ": " + errors.Unwrap(err).Error())}
	}
	found, err := h.describe("glob", name)
	for _, e := range found {
		if !format.Hidden(e.Name()) {
			h.remember(e.path, e)
			paths = append(paths, e.path)
		}
	}
	if err == nil && paths == nil {
		err = &format.FileError{Name: name, Err: errors.New("no file matches " + name)}
	}
	return paths, err
}

func (f *files) survey(ctx context.Context, threads int) ([]format.Findings, error) {
	if count, _ := f.Size(); count > fewFiles || f.place.Hadoop {
		found, err := f.job(ctx, "survey", 0, task{})
		return found.Findings, err
	}
	shares, err := f.Shares(1)
	if err != nil {
		return nil, err
	}
	found, err := shares[0].Survey(ctx, nil, threads)
	return []format.Findings{found}, err
}

// job gives each task a share. Every task returns a large part, so there is about one for each core.
func (f *files) job(ctx context.Context, step string, tasks int, t task) (part, error) {
	if tasks = cmp.Or(tasks, f.tasks); tasks == 0 {
		a, err := f.driver.ask(ctx, request{Do: "count"}, nil, nil)
		if err != nil {
			return part{}, err
		}
		_, size := f.Size()
		if tasks = max(a.Cores, int(size/taskBytes)+1); step != "survey" { // more cores may yet join
			f.tasks = tasks
		}
	}
	shares, err := f.Shares(tasks)
	if err != nil {
		return part{}, err
	}
	t.Version, t.Files, t.Place = f.driver.Version, true, f.place
	message, err := marshal(&t)
	if err != nil {
		return part{}, err
	}
	var all bytes.Buffer
	_ = send(&all, message) // a buffer takes everything
	for _, share := range shares {
		_ = send(&all, share)
	}
	var m merger
	_, err = f.driver.ask(ctx, request{Do: "read", Step: step, Shares: len(shares)}, all.Bytes(), m.add)
	return m.total, err
}
