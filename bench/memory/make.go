//go:build unix

package main

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

// maker makes the input at a path, with so many times its usual rows.
type maker func(path string, times int) error

// prepare makes those of the arguments that are inputs, unless dir has them.
func prepare(dir string, times int, args []string) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	for _, name := range args {
		path := filepath.Join(dir, name)
		if _, err := os.Stat(path); err == nil || inputs[name] == nil {
			continue
		}
		if err := inputs[name](path, times); err != nil {
			return fmt.Errorf("making %s: %w", path, err)
		}
	}
	return nil
}

// byCommand has the program make an input, which is the command's last argument.
func byCommand(line string) maker {
	return func(path string, times int) error {
		args := strings.Fields(line)
		if err := prepare(filepath.Dir(path), times, args); err != nil {
			return err
		}
		command := exec.Command(*program, append(args, filepath.Base(path))...)
		command.Dir = filepath.Dir(path)
		if output, err := command.CombinedOutput(); err != nil {
			return fmt.Errorf("%w: %s", err, output)
		}
		return nil
	}
}

// written makes a file that appears whole. Its writer keeps the first error.
func written(write func(w *bufio.Writer, times int)) maker {
	return func(path string, times int) error {
		file, err := os.Create(path + ".part")
		if err != nil {
			return err
		}
		w := bufio.NewWriter(file)
		write(w, times)
		if err := cmp.Or(w.Flush(), file.Close()); err != nil {
			return err
		}
		return os.Rename(file.Name(), path)
	}
}

// cells calls use with each cell of a table of rank 8 plus noise, row by row.
// The given share of the cells is missing.
func cells(rows, cols int, gaps float64, use func(i, j int, value float64)) {
	random := rand.New(rand.NewPCG(1, 2))
	var scores [8]float64
	for i := range rows {
		for c := range scores {
			scores[c] = random.NormFloat64() * 8 / float64(c+1)
		}
		for j := range cols {
			value, signs := random.Float64(), uint64(j+1)*0x9e3779b97f4a7c15>>40
			for c, score := range scores {
				value += score * (float64(signs>>c&1) - .5)
			}
			if gaps > 0 && random.Float64() < gaps {
				value = math.NaN()
			}
			use(i, j, value)
		}
	}
}

// csv is a table with a header and a column of labels.
func csv(rows, cols int, gaps float64) maker {
	return written(func(w *bufio.Writer, times int) {
		fmt.Fprint(w, "name")
		for j := range cols {
			fmt.Fprint(w, ",x", j)
		}
		cells(times*rows, cols, gaps, func(i, j int, value float64) {
			if j == 0 {
				fmt.Fprint(w, "\nrow", i)
			}
			_, _ = w.Write(strconv.AppendFloat(append(w.AvailableBuffer(), ','), math.Round(100*value)/100, 'f', -1, 64))
		})
		fmt.Fprintln(w)
	})
}

// survey is a table of eight answers in words, and four numbers.
func survey(rows int) maker {
	return written(func(w *bufio.Writer, times int) {
		fmt.Fprint(w, "q0,q1,q2,q3,q4,q5,q6,q7,a,b,c,d")
		answers := []string{"never", "seldom", "sometimes", "often", "always"}
		cells(times*rows, 12, 0, func(_, j int, value float64) {
			fmt.Fprint(w, map[bool]string{true: "\n", false: ","}[j == 0])
			if j < 8 {
				fmt.Fprint(w, answers[int(math.Abs(value))%len(answers)])
			} else {
				fmt.Fprintf(w, "%.2f", value)
			}
		})
		fmt.Fprintln(w)
	})
}

// npy is an array of type "<f8", "<f4" or "|i1". In the last, -128 is a gap.
func npy(kind string, rows, cols int, gaps float64) maker {
	return written(func(w *bufio.Writer, times int) {
		npyHeader(w, kind, times*rows, cols)
		cells(times*rows, cols, gaps, func(_, _ int, value float64) {
			b := w.AvailableBuffer()
			switch {
			case kind == "<f8":
				b = binary.LittleEndian.AppendUint64(b, math.Float64bits(value))
			case kind == "<f4":
				b = binary.LittleEndian.AppendUint32(b, math.Float32bits(float32(value)))
			case math.IsNaN(value):
				b = append(b, 128)
			default:
				b = append(b, byte(int8(value)))
			}
			_, _ = w.Write(b)
		})
	})
}

func npyHeader(w *bufio.Writer, kind string, rows, cols int) {
	fmt.Fprintf(w, "\x93NUMPY\x01\x00\x76\x00%-117s\n", fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%d, %d), }", kind, rows, cols))
}

// square is a matrix whose entries grow in number as the rows of others do.
func square(side int, entry func(i, j int) int) maker {
	return written(func(w *bufio.Writer, times int) {
		n := int(float64(side) * math.Sqrt(float64(times)))
		npyHeader(w, "<f8", n, n)
		for at := range n * n {
			_, _ = w.Write(binary.LittleEndian.AppendUint64(w.AvailableBuffer(), math.Float64bits(float64(entry(at/n, at%n)))))
		}
	})
}

// entries calls use with so many counts in each row, at rising columns. The first
// of each band of columns are the most likely.
func entries(rows, cols, each int, use func(i, j, count int)) {
	random, band := rand.New(rand.NewPCG(3, 4)), cols/each
	for i := range rows {
		for e := range each {
			use(i, e*band+int(float64(band)*math.Pow(random.Float64(), 4)), 1+random.IntN(5))
		}
	}
}

const marketHeader = "%%MatrixMarket matrix coordinate real general\n"

func market(rows, cols, each int) maker {
	return written(func(w *bufio.Writer, times int) {
		fmt.Fprintf(w, "%s%d %d %d\n", marketHeader, times*rows, cols, times*rows*each)
		entries(times*rows, cols, each, func(i, j, count int) { fmt.Fprintln(w, i+1, j+1, count) })
	})
}

// vast is a sparse square matrix with three entries.
func vast(side int) maker {
	return written(func(w *bufio.Writer, times int) {
		fmt.Fprintf(w, "%s%d %d 3\n1 1 3\n2 5 2\n9 7 1\n", marketHeader, times*side, side)
	})
}

func ratings(rows, cols, each int) maker {
	return written(func(w *bufio.Writer, times int) {
		fmt.Fprintln(w, "user,item,rating")
		entries(times*rows, cols, each, func(i, j, count int) { fmt.Fprintf(w, "u%d,i%d,%d\n", i, j, count) })
	})
}

// waves is a picture that is computed as it is encoded.
type waves struct{ image.Rectangle }

func (waves) ColorModel() color.Model { return color.RGBAModel }

func (waves) At(x, y int) color.Color {
	return color.RGBA{uint8(x * y >> 10), uint8((x + 2*y) >> 3), uint8(x ^ y), 255}
}

func picture(rows, cols int) maker {
	return written(func(w *bufio.Writer, times int) { _ = png.Encode(w, waves{image.Rect(0, 0, cols, times*rows)}) })
}
