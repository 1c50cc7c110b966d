package dataset

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/eckart-go/eckart/matrix"
)

// cursor reads a stream in pieces of any length.
type cursor struct {
	stream matrix.Stream
	labels bool
	live   bool         // a piece ends where a block does
	rows   int          // delivered so far
	rest   matrix.Block // what is left of the stream's current block
	err    error
}

// fill copies up to size rows into b. After the last row or an error it
// returns io.EOF.
func (c *cursor) fill(ctx context.Context, b *Buffer, size int) (matrix.Block, error) {
	b.reset()
	for b.rows < size && c.err == nil {
		if c.rest.Len() == 0 {
			if c.live && b.rows > 0 {
				break
			}
			if c.rest, c.err = next(ctx, c.stream, c.labels); !c.labels {
				c.rest.Labels = nil
			}
			continue
		}
		n := min(size-b.rows, c.rest.Len())
		b.Add(c.rest.Slice(0, n))
		c.rest, c.rows = c.rest.Slice(n, c.rest.Len()), c.rows+n
	}
	if err := c.err; err != nil && (b.rows == 0 || !errors.Is(err, io.EOF)) {
		c.err = io.EOF
		return matrix.Block{}, err
	}
	return b.Block(), nil
}

// next returns a stream's next block, which it holds to the schema.
func next(ctx context.Context, stream matrix.Stream, labels bool) (matrix.Block, error) {
	if err := ctx.Err(); err != nil {
		return matrix.Block{}, err
	}
	block, err := stream.Next(ctx)
	if err != io.EOF && errors.Is(err, io.EOF) { //nolint:errorlint // only io.EOF itself is the end
		return block, fmt.Errorf("%s: %w", err.Error(), io.ErrUnexpectedEOF)
	}
	if errors.Is(err, io.EOF) && block.Len() > 0 {
		return block, matrix.ShapeErrorf("the stream gave rows together with io.EOF; give the end in a call of its own")
	}
	if err != nil {
		return block, err
	}
	return block, checkBlock(stream.Schema(), block, labels)
}

// drain reads to the end of a stream.
func drain(ctx context.Context, stream matrix.Stream) (err error) {
	for err == nil {
		_, err = next(ctx, stream, false)
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
