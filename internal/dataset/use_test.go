//go:build unix

package dataset

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/dataset/scratch"
	"github.com/eckart-go/eckart/matrix"
)

// Workers that wait for their turn must not wait for one that has faulted.
func TestPassOverAFileThatIsCutShort(t *testing.T) {
	const rows, cols = 64, 1 << 13
	errCut := errors.New("cut short")
	for _, threads := range []int{1, 4} {
		file, err := os.Create(filepath.Join(t.TempDir(), "rows"))
		if err != nil || file.Truncate(8*rows*cols) != nil {
			t.Fatal("cannot make the file", err)
		}
		defer file.Close()
		_, err = scratch.Guard(func(loans *scratch.Loans) (int, error) {
			values := scratch.As[float64](scratch.Borrow(loans.Allow(t.Context()), file, 0, 8*rows*cols, func() error { return errCut }))
			d := Of(matrix.Block{Values: matrix.NewDense(rows, cols, values)})
			if err := file.Truncate(8 * (rows - 1) * cols); err != nil {
				t.Fatal(err)
			}
			err := d.Each(t.Context(), Segments{Threads: threads, Rows: 1}, func(_ int, _ matrix.Block, first int) error {
				if first == 5 {
					blas.Norm(values[(rows-1)*cols:])
				}
				return nil
			}, func(int) error { return nil })
			t.Error("the pass ended without a fault:", err)
			return 0, nil
		})
		if !errors.Is(err, errCut) {
			t.Error(err)
		}
	}
}
