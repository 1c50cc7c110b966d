package source

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// patience is how long an error waits for a checksum.
const patience = 10 * time.Second

// Damage reads on to the end of unpacked bytes on which a reader has failed, and
// returns the error of unpacking them, if any. Damage shows as bad data long before
// the checksum tells. To give up, it closes rest.
func Damage(ctx context.Context, failure error, rest io.ReadCloser) error {
	if run.Refused(failure) || errors.As(failure, new(*matrix.OptionError)) || ctx.Err() != nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	defer context.AfterFunc(ctx, func() { rest.Close() })()
	if _, err := io.Copy(io.Discard, rest); ctx.Err() == nil {
		return err
	}
	return nil
}
