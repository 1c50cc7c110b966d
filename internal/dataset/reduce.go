package dataset

import (
	"context"

	"github.com/eckart-go/eckart/matrix"
)

// Pass is work on rows whose results for separate shards can be merged. Its
// exported fields are all that a shard elsewhere is told.
type Pass interface {
	Run(ctx context.Context, d *Set, threads int) (Part, error)
}

// Part is the result of a pass over some rows.
type Part interface {
	// Merge returns the result for these rows and then those of another part of
	// the same pass. It may change its receiver.
	Merge(threads int, other Part) (Part, error)
}

// Remote is rows that lie in shards elsewhere.
type Remote interface {
	// Reduce has every shard make the changes and run the pass, and merges the
	// parts. Again says that more passes over the same rows are sure to follow.
	Reduce(ctx context.Context, changes []Change, pass Pass, again bool) (Part, error)
	// RowEntries returns about how many values a row stores.
	RowEntries() int
}

// Elsewhere returns the set of remote rows, which source describes.
func Elsewhere(source matrix.Dataset, remote Remote) *Set {
	return &Set{Dataset: source, remote: remote, fresh: true}
}

// Reduce runs a pass over all the rows, wherever they are. Again says that
// another pass is sure to follow.
func Reduce[P Part](ctx context.Context, d *Set, pass Pass, threads int, again bool) (result P, err error) {
	var part Part
	if again {
		d.Repeat(ctx)
	}
	if d.remote != nil {
		part, err = d.remote.Reduce(ctx, d.changes, pass, again)
	} else {
		part, err = pass.Run(ctx, d, threads)
	}
	if err != nil {
		return result, err
	}
	return part.(P), nil
}
