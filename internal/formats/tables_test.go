// These tests hold the readers of tables, in every format, to the same rules.
package formats_test

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"testing"

	arrowgo "github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
	parquetgo "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/formats/arrow"
	"github.com/eckart-go/eckart/internal/formats/declared"
	"github.com/eckart-go/eckart/internal/formats/jsonl"
	"github.com/eckart-go/eckart/internal/formats/parquet"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/formats/table"
	"github.com/eckart-go/eckart/internal/formats/xlsx"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
)

const name = "data.in"

var (
	openJSON    = table.Typed(jsonl.Open)
	openParquet = table.Typed(parquet.Open)
	openArrow   = table.Typed(arrow.Open)
	triplets    = options.Read{Triplets: []string{"1,2,3"}}
)

func must(t testing.TB, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// digest stands for all that was read, however it was cut into blocks.
type digest struct {
	rows, text int
	sum        float64
}

// read makes a pass within so many bytes of memory.
func read(t testing.TB, open source.Opener, in source.Input, opts options.Read, limit int64) (d digest, err error) {
	ctx := run.Begin(context.Background(), limit)
	defer run.End(ctx)
	r, err := open(ctx, in, opts)
	if err != nil {
		return d, err
	}
	defer r.Close()
	for {
		b, err := r.Next(ctx)
		if errors.Is(err, io.EOF) {
			return d, nil
		}
		if err != nil {
			return d, err
		}
		must(t, b.Validate())
		for i := range b.Len() {
			d.rows++
			for j := range min(3, r.Schema().Cols) {
				d.sum += float64(d.rows+j) * b.Values.At(i, j)
			}
			for _, labels := range b.Labels {
				d.text += len(labels[i])
			}
		}
	}
}

func file[T string | []byte](data T) source.Input { return source.Bytes(name, []byte(data)) }

func pipe[T string | []byte](data T) source.Input {
	return source.Input{Name: name, Reader: bufio.NewReader(bytes.NewReader([]byte(data)))}
}

func written(t testing.TB, create source.Creator, rows, cols int) []byte {
	all := matrix.Table{Block: matrix.Block{Values: testkit.Normal[float64](1, rows, cols), Labels: [][]string{slices.Repeat([]string{"ab"}, rows)}}, LabelNames: []string{"who"}}
	var out bytes.Buffer
	w, err := create(&out, all.Schema(), source.WriteOptions{})
	must(t, err)
	must(t, w.Write(all.Block), w.Close())
	return out.Bytes()
}

type embedded struct {
	Who  string    `parquet:"who,dict"`
	Size *int32    `parquet:"size,optional"`
	List []float32 `parquet:"list,list"`
}

func listsInParquet(t testing.TB, rows, length int, opts ...parquetgo.WriterOption) []byte {
	all := make([]embedded, rows)
	for i := range all {
		all[i] = embedded{Who: "ab", Size: new(int32(i)), List: slices.Repeat([]float32{float32(i) + .5}, length)}
	}
	var out bytes.Buffer
	must(t, parquetgo.Write(&out, all, opts...))
	return out.Bytes()
}

// listsInArrow returns a stream of two batches, with a dictionary.
func listsInArrow(t testing.TB, opts ...ipc.Option) []byte {
	schema := arrowgo.NewSchema([]arrowgo.Field{
		{Name: "who", Type: &arrowgo.DictionaryType{IndexType: arrowgo.PrimitiveTypes.Int8, ValueType: arrowgo.BinaryTypes.String}},
		{Name: "list", Type: arrowgo.ListOf(arrowgo.PrimitiveTypes.Float64)},
	}, nil)
	batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(`[{"who":"a","list":[1.5,2]},{"who":"b","list":[3.25,1]}]`))
	var out bytes.Buffer
	w := ipc.NewWriter(&out, append(opts, ipc.WithSchema(schema))...)
	must(t, err, w.Write(batch), w.Write(batch), w.Close())
	return out.Bytes()
}

const (
	arff   = "% a\n@relation r\n@attribute 'a b' real\n@attribute y integer\n@attribute c {u,'v w'}\n@data\n1.5,2,u\n?,3,'v w'\n{0 4,2 u}\n"
	geo    = "!Series_title\t\"t\"\n!series_matrix_table_begin\n\"ID_REF\"\t\"GSM1\"\t\"GSM2\"\n\"p\"\t1.5\t2\n\"q\"\t3\t1\n!series_matrix_table_end"
	pandas = `{"x":{"a":1.5,"b":3,"c":4},"y":{"a":2,"b":null,"c":7},"t":{"a":"\u00e9","b":"\"","c":""}}`
)

func TestCutShort(t *testing.T) {
	for what, c := range map[string]struct {
		open source.Opener
		data string
		from int
	}{
		"a quoted cell": {table.Open, "x,who\n1.5,a\n3,\"b\nc\"", 15},
		"JSON Lines":    {openJSON, "{\"x\":1.5}\n{\"x\":25,\"y\":\"}\"}", 11},
		"pandas":        {openJSON, pandas, 0},
		"GEO":           {declared.OpenGEO, geo, 0},
		"a workbook":    {xlsx.Open, string(written(t, xlsx.Create, 2, 2)), 0},
		"Parquet":       {openParquet, string(written(t, parquet.Create, 2, 2)), 0},
		"an Arrow file": {openArrow, string(written(t, arrow.CreateFile, 2, 2)), 0},
		"a stream":      {openArrow, string(listsInArrow(t)), 0},
	} {
		if _, err := read(t, c.open, file(c.data), options.Read{}, 0); err != nil {
			t.Errorf("%s: %v", what, err)
		}
		for n := c.from; n < len(c.data); n++ {
			if d, err := read(t, c.open, file(c.data[:n]), options.Read{}, 0); err == nil {
				t.Errorf("%s: %d bytes of %d gave %d rows", what, n, len(c.data), d.rows)
			}
		}
	}
}

// A decompressor reports a bad checksum after the last byte.
func TestFailureAtTheEnd(t *testing.T) {
	for what, c := range map[string]struct {
		open source.Opener
		data string
	}{
		"CSV":        {table.Open, "x,y\n1.5,2\n3,1\nnote\n"},
		"long CSV":   {table.Open, "x,y\n" + strings.Repeat("1.5000000000000,2.5000000000000\n", 9000) + "note\n"},
		"JSON Lines": {openJSON, "[1,2]\n[3,1]\n"},
		"ARFF":       {declared.OpenARFF, arff},
		"GEO":        {declared.OpenGEO, geo + "\n!more\n"},
		"Arrow":      {openArrow, string(listsInArrow(t))},
	} {
		r, w := io.Pipe()
		w.CloseWithError(errors.New("bad checksum"))
		in := source.Input{Name: name, Reader: bufio.NewReader(io.MultiReader(strings.NewReader(c.data), r))}
		if _, err := read(t, c.open, in, options.Read{SkipFooter: 1}, 0); err == nil || !strings.Contains(err.Error(), "bad checksum") {
			t.Errorf("%s: got %v", what, err)
		}
	}
	if _, err := read(t, openArrow, pipe(bytes.Repeat(listsInArrow(t), 2)), options.Read{}, 0); err == nil {
		t.Error("the second of two streams was left out")
	}
}

func TestChecksums(t *testing.T) {
	number := []byte{0x0a, 0x40} // the high bytes of 3.25
	var plain bytes.Buffer
	must(t, parquetgo.Write(&plain, []struct{ X float64 }{{1}, {3.25}, {9}}))
	var coded bytes.Buffer
	must(t, parquetgo.Write(&coded, []struct {
		X float64 `parquet:"x,dict"`
	}{{1}, {3.25}, {9}}))
	for what, c := range map[string]struct {
		open source.Opener
		data []byte
	}{
		"a page": {openParquet, plain.Bytes()}, "a dictionary": {openParquet, coded.Bytes()}, "zstd": {openArrow, listsInArrow(t, ipc.WithZstd())},
	} {
		_, whole := read(t, c.open, file(c.data), options.Read{}, 0)
		c.data[bytes.Index(c.data, number)] ^= 1
		if _, err := read(t, c.open, file(c.data), options.Read{}, 0); whole != nil || err == nil || !strings.Contains(strings.ToLower(err.Error()), "crc") {
			t.Errorf("%s: got %v, and after damage %v", what, whole, err)
		}
	}
}

func TestParquetRowCounts(t *testing.T) {
	for _, data := range [][]byte{listsInParquet(t, 37, 2), written(t, parquet.Create, 37, 2)} {
		// In the footer the file's count precedes a list, and the group's follows its size.
		for count, want := range map[byte]string{36: "more rows", 38: "fewer rows"} {
			damaged := slices.Clone(data)
			for _, at := range []int{bytes.Index(data, []byte{0x16, 2 * 37, 0x19}), bytes.LastIndex(data, []byte{0x16, 2 * 37})} {
				damaged[at+1] = 2 * count
			}
			if _, err := read(t, openParquet, file(damaged), options.Read{}, 0); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("with %d rows announced: %v", count, err)
			}
		}
	}
}

// No checksum guards these pages, and a few bytes can claim gigabytes.
func TestParquetClaims(t *testing.T) {
	var out bytes.Buffer
	must(t, parquetgo.Write(&out, []struct {
		X float64 `parquet:"x,dict"`
		N int64   `parquet:"n,delta"`
		S string  `parquet:"s,delta"`
	}{{1.5, 7, "abcdefgh"}, {3, 1 << 50, "ijklmnop"}, {1.5, 2, "qrstuvwx"}}))
	data := withoutChecksums(out.Bytes())
	_, err := read(t, openParquet, file(data), options.Read{}, 0)
	must(t, err)
	for at := range len(data) - int(binary.LittleEndian.Uint32(data[len(data)-8:])) {
		damaged := slices.Clone(data)
		copy(damaged[at:], "\xfe\xff\xff\x7f")
		testkit.AllocatesAtMost(t, fmt.Sprint("damage at byte ", at), 64<<20, func() { _, _ = read(t, openParquet, file(damaged), options.Read{}, 32<<20) })
	}
}

// withoutChecksums makes that of each page 0, in as many bytes.
func withoutChecksums(data []byte) []byte {
	end := len(data) - 8 - int(binary.LittleEndian.Uint32(data[len(data)-8:]))
	for at := 4; at < end; {
		var h format.PageHeader
		r := new(thrift.CompactProtocol).NewReaderFromBytes(data[at:])
		if thrift.NewDecoder(r).Decode(&h) != nil {
			break // the indexes follow the pages
		}
		sum := binary.AppendVarint(nil, int64(h.CRC))
		copy(data[at+bytes.Index(data[at:], sum):], append(bytes.Repeat([]byte{0x80}, len(sum)-1), 0))
		at += r.BytesRead() + int(h.CompressedPageSize)
	}
	return data
}

// A job that does not fit is refused before it takes the memory, and fits in what the refusal names.
func TestRefusalsNameEnough(t *testing.T) {
	const limit = 4 << 20
	long := strings.Repeat("x", 2*limit)
	var pairs strings.Builder
	for i := range 120_000 {
		fmt.Fprintf(&pairs, "user number %d,%d,1\n", i, i%7)
	}
	for what, c := range map[string]struct {
		open  source.Opener
		in    func(string) source.Input
		data  string
		opts  options.Read
		churn int64 // garbage that counting makes
	}{
		"a line":         {open: table.Open, in: pipe[string], data: "n,x\na,1.5\n" + long + ",2\n"},
		"a late line":    {open: table.Open, in: file[string], data: "n,x\n" + strings.Repeat("abcdefghijklmnopqrstuvwxyz,1.5\n", 9000) + long + ",2\n"},
		"wide rows":      {open: table.Open, in: file[string], data: strings.Repeat(strings.Repeat("1.5,", 40_000)+"2\n", 3)},
		"JSON Lines":     {open: openJSON, in: pipe[string], data: `{"n":"` + long + `","x":1.5}` + "\n"},
		"ARFF":           {open: declared.OpenARFF, in: file[string], data: arff + "1,2," + long[:limit/2] + "\n"},
		"triplets":       {open: table.Open, in: file[string], data: pairs.String(), opts: triplets, churn: 24 << 20},
		"a Parquet page": {open: openParquet, in: file[string], data: string(listsInParquet(t, 8, 1<<17, parquetgo.PageBufferSize(1<<30)))},
		"an Arrow file":  {open: openArrow, in: file[string], data: string(written(t, arrow.CreateFile, 32, 4000))},
		"a stream":       {open: openArrow, in: pipe[string], data: string(written(t, arrow.CreateStream, 32, 4000))},
	} {
		var err error
		in := c.in(c.data)
		testkit.AllocatesAtMost(t, what, 3*limit+c.churn, func() { _, err = read(t, c.open, in, c.opts, limit) })
		refusal, ok := errors.AsType[*matrix.MemoryError](err)
		if !ok {
			t.Errorf("%s gave %v", what, err)
			continue
		}
		if _, err := read(t, c.open, c.in(c.data), c.opts, refusal.Need); err != nil {
			t.Errorf("%s: %v", what, err)
		}
	}
}

func TestThreadsShrinkToTheMemory(t *testing.T) {
	data := written(t, table.CreateCSV, 2000, 20)
	data = append(data, bytes.Repeat(data[bytes.IndexByte(data, '\n')+1:], 16)...)
	want, err := read(t, table.Open, file(data), options.Read{Threads: 1}, 0)
	must(t, err)
	var got digest
	testkit.AllocatesAtMost(t, "64 threads", 8<<20, func() { got, err = read(t, table.Open, file(data), options.Read{Threads: 64}, 20<<20) })
	if err != nil || got != want {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}

func TestSmallFilesCostLittle(t *testing.T) {
	for data, open := range map[string]source.Opener{"x,y\n1.5,2\n3,1\n": table.Open, "[1,2]\n": openJSON, arff: declared.OpenARFF} {
		for _, in := range []source.Input{file(data), pipe(data)} {
			var err error
			testkit.AllocatesAtMost(t, strconv.Quote(data), 200e3, func() { _, err = read(t, open, in, options.Read{Threads: 16}, 0) })
			must(t, err)
		}
	}
}

// fuzz wants any bytes to give sound rows, or an error of one line that names the file.
func fuzz[T string | []byte](f *testing.F, n int, open source.Opener, opts options.Read, seeds ...T) {
	var all [][]byte
	for _, seed := range seeds {
		all = append(all, []byte(seed))
	}
	opts.Threads = 1
	testkit.Fuzz(f, n, all, func(t *testing.T, data []byte) {
		_, err := read(t, open, file(data), opts, 32<<20)
		if err != nil && (strings.Contains(err.Error(), "\n") || !strings.Contains(err.Error(), name)) {
			t.Errorf("the error is %q", err)
		}
	})
}

func FuzzJSONLines(f *testing.F) {
	fuzz(f, 200, openJSON, options.Read{}, "[1,2e3]\n[null,NaN]\n", `{"a":{"b":[{"c":"\u00e9"}]},"v":[1,2],"t":[["]"]]}`+"\n"+`{"v":null}`, `{"id":1,"p":"12%","x":2}`+"\r\n"+`{"x":3,"p":"5%"}`)
}

func FuzzPandas(f *testing.F) { fuzz(f, 200, openJSON, options.Read{}, pandas) }

func FuzzARFF(f *testing.F) { fuzz(f, 200, declared.OpenARFF, options.Read{}, arff) }

func FuzzGEO(f *testing.F) { fuzz(f, 200, declared.OpenGEO, options.Read{}, geo) }

func FuzzTriplets(f *testing.F) {
	fuzz(f, 200, table.Open, triplets, "U,i,", "u,i,r\na,x,1\na,x,2.5\n\"b\",y,\n", "a::x::5::9\nb::y::3::9\n", "# c\n1 2 3\n2 1 4\n")
}

func FuzzArrow(f *testing.F) {
	fuzz(f, 400, openArrow, options.Read{}, written(f, arrow.CreateFile, 3, 2), listsInArrow(f), listsInArrow(f, ipc.WithLZ4()), listsInArrow(f, ipc.WithZstd()))
}

func FuzzParquet(f *testing.F) {
	fuzz(f, 400, openParquet, options.Read{}, written(f, parquet.Create, 3, 2), withoutChecksums(listsInParquet(f, 9, 2)),
		listsInParquet(f, 9, 2, parquetgo.Compression(&parquetgo.Lz4Raw)), listsInParquet(f, 9, 2, parquetgo.Compression(&parquetgo.Zstd), parquetgo.DataPageVersion(1)))
}
