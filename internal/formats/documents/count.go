package documents

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/eckart-go/eckart/internal/formats/source"
)

// pieceBytes is the most text that is cut into words at once.
const pieceBytes = 64 << 10

// counter counts the words of one document at a time.
type counter struct {
	encoding string
	buffer   *bufio.Reader
	head     []byte // of the file at hand, as it is stored
	index    map[string]int
	words    []string // that differ, in the order in which they come
	counts   []float64
}

func newCounter(encoding string) *counter {
	return &counter{encoding: encoding, buffer: bufio.NewReaderSize(nil, pieceBytes), index: map[string]int{}}
}

// count reads a file. After each piece of it, check is told the number of different words.
//
// The files of a folder were seldom all saved alike, and text in another encoding is hardly
// ever valid UTF-8. So the counter's encoding is for the files that are not, and that
// declare none of their own.
func (c *counter) count(ctx context.Context, path string, check func(words int) error) error {
	if strings.Contains(c.encoding, "2022") { // ISO 2022 has only the bytes of ASCII
		return c.countAs(ctx, path, c.encoding, check)
	}
	err := c.countAs(ctx, path, "", check)
	if _, other := errors.AsType[notText](err); !other {
		return err
	}
	if encoding := cmp.Or(declaredEncoding(path, string(c.head)), c.encoding); encoding != "" {
		return c.countAs(ctx, path, encoding, check)
	}
	return err
}

func (c *counter) countAs(ctx context.Context, path, encoding string, check func(words int) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	for _, word := range c.words { // which costs less than clearing a map that once was large
		delete(c.index, word)
	}
	c.words, c.counts = c.words[:0], c.counts[:0]
	c.buffer.Reset(file)
	stored, _ := c.buffer.Peek(HeadBytes) // an error comes again below
	c.head = append(c.head[:0], stored...)
	in, err := source.Input{Name: path, Reader: c.buffer}.Text(encoding)
	if err != nil {
		return err
	}
	head, err := in.Reader.Peek(HeadBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return in.Errorf("%w", err)
	}
	switch markup := MarkupOf(path, string(head)); markup {
	case Plain:
		return c.countPlain(ctx, in, check)
	case RTF:
		return fmt.Errorf("%s is RTF, whose formatting would count as words; save it as plain text", path)
	default:
		return c.countTagged(file, in, markup, check)
	}
}

// countTagged holds the whole file, since one tag may be most of it.
func (c *counter) countTagged(file *os.File, in source.Input, markup Markup, check func(words int) error) error {
	const copies = 8 // as it is decoded and cut, in buffers that grow by doubling
	info, err := file.Stat()
	if err != nil {
		return err
	}
	held := int(copies * info.Size() / wordBytes)
	if err := check(held); err != nil {
		return err
	}
	whole, err := io.ReadAll(in.Reader)
	if err != nil {
		return in.Errorf("%w", err)
	}
	if err := checkLines(in.Name, 1, whole); err != nil {
		return err
	}
	markup.eachText(whole, func(text string) {
		if err == nil {
			Words(text, c.add)
			err = check(held + len(c.words))
		}
	})
	return err
}

func (c *counter) countPlain(ctx context.Context, in source.Input, check func(words int) error) (err error) {
	for line := 1; err == nil; {
		piece, readErr := in.Reader.Peek(pieceBytes)
		if readErr == nil {
			piece = piece[:lastBreak(piece)]
		} else if !errors.Is(readErr, io.EOF) {
			return in.Errorf("%w", readErr)
		}
		if err := checkLines(in.Name, line, piece); err != nil || len(piece) == 0 {
			return err
		}
		Words(string(piece), c.add)
		line += bytes.Count(piece, []byte("\n"))
		_, _ = in.Reader.Discard(len(piece)) // they are in the buffer
		err = cmp.Or(ctx.Err(), check(len(c.words)))
	}
	return err
}

func (c *counter) add(word string) {
	at, met := c.index[word]
	if !met {
		at, word = len(c.words), strings.Clone(word)
		c.index[word], c.words, c.counts = at, append(c.words, word), append(c.counts, 0)
	}
	c.counts[at]++
}

// lastBreak returns where to end a piece: after white space or, if it has none, between characters.
func lastBreak(text []byte) int {
	if at := bytes.LastIndexAny(text, " \t\r\n"); at >= 0 {
		return at + 1
	}
	at := len(text) - 1
	for at > len(text)-utf8.UTFMax && !utf8.RuneStart(text[at]) {
		at--
	}
	return at
}

// notText is the error of a file with bytes that its encoding does not allow.
type notText struct{ error }

func (e notText) Unwrap() error { return e.error }

// errBinary does not lead with an encoding, which would be that of every file that is not UTF-8.
var errBinary = errors.New("the file has zero bytes, so it is binary, UTF-32, or UTF-16 without a byte-order mark; move it out of the folder, " +
	"save it as UTF-8 or, if all that are not UTF-8 are UTF-16, use Options.Encoding utf-16le")

// checkLines refuses a piece that is not text, and names the line.
func checkLines(path string, line int, piece []byte) error {
	if source.CheckText(piece) == nil {
		return nil
	}
	for text := range bytes.Lines(piece) {
		if err := source.CheckText(text); err != nil {
			if !errors.Is(err, source.ErrZeros) && bytes.IndexByte(piece, 0) >= 0 {
				err = errBinary
			}
			return notText{fmt.Errorf("%s, line %d: %w", path, line, err)}
		}
		line++
	}
	return nil
}
