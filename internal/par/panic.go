package par

import (
	"fmt"
	"runtime"
	"runtime/debug"
)

// Panic is a panic that was caught on one goroutine, to be reported on another.
type Panic struct {
	Cause string
	Stack []byte // where it began
}

func (p *Panic) Error() string { return fmt.Sprintf("internal error: %s\n\n%s", p.Cause, p.Stack) }

// Catch runs work, and returns its panic: a fault as it is, and any other as a
// [*Panic]. Every goroutine of the library runs under it, because nobody else can
// recover there, and the process may be another program's.
func Catch(work func()) (err error) {
	defer func() {
		cause := recover()
		if _, caught := cause.(*Panic); caught || IsFault(cause) {
			err = cause.(error)
		} else if cause != nil {
			err = &Panic{fmt.Sprint(cause), debug.Stack()}
		}
	}()
	work()
	return nil
}

// IsFault reports whether a panic comes from memory that cannot be read, such as
// a mapped file that was cut short.
func IsFault(cause any) bool {
	_, ok := cause.(interface {
		runtime.Error
		Addr() uintptr
	})
	return ok
}
