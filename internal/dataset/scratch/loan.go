package scratch

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"runtime/debug"

	"github.com/eckart-go/eckart/internal/par"
)

// Loans are mappings of files that others can write to. The bytes of such a
// mapping may change, and to read past a new end of the file is a fault, so it
// exists only within [Guard].
type Loans struct{ all []*loan }

type loan struct {
	Mapper
	name      string
	unchanged func() error
}

type loansKey struct{}

// Guard runs work, and then ends its loans. If a file has changed meanwhile,
// that is the error, whatever work made of it. Work may read a loan on its own
// goroutine and in the tasks of [par.Do].
func Guard[T any](work func(*Loans) (T, error)) (result T, err error) {
	var loans Loans
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		var changed error
		for _, l := range loans.all {
			l.Close()
			changed = cmp.Or(changed, l.unchanged())
		}
		if loans.all == nil {
			return
		}
		if cause := recover(); cause != nil && changed == nil {
			if !par.IsFault(cause) {
				panic(cause)
			}
			changed = fmt.Errorf("cannot read %s: its disk or network gave an error", loans.all[0].name)
		}
		if changed != nil {
			result, err = *new(T), changed
		}
	}()
	return work(&loans)
}

// Allow returns a context in which [Borrow] adds to the loans, unless they are nil.
func (l *Loans) Allow(ctx context.Context) context.Context {
	return context.WithValue(ctx, loansKey{}, l)
}

// Borrow maps part of a file if the context allows that, and otherwise returns
// nil. The function unchanged reports a file that is no longer as it was.
func Borrow(ctx context.Context, file *os.File, offset, size int64, unchanged func() error) []byte {
	loans, _ := ctx.Value(loansKey{}).(*Loans)
	if loans == nil {
		return nil
	}
	l := &loan{name: file.Name(), unchanged: unchanged}
	loans.all = append(loans.all, l)
	return l.Map(file, offset, size)
}
