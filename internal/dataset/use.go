package dataset

import (
	"context"

	"github.com/eckart-go/eckart/internal/dataset/scratch"
	"github.com/eckart-go/eckart/matrix"
)

// Use is [Open] for work that keeps nothing of the set. The rows that the set
// holds may then be a file itself, mapped into memory; see [scratch.Guard].
func Use[T any](ctx context.Context, stream matrix.Stream, work func(*Set) (T, error)) (T, error) {
	return scratch.Guard(func(loans *scratch.Loans) (result T, err error) {
		d, err := Open(ctx, stream)
		if err != nil {
			return result, err
		}
		if _, outlives := stream.(*Set); !outlives {
			d.loans = loans
		}
		return work(d)
	})
}
