package model_test

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/eckart-go/eckart/autoencoder"
	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/model"
	"github.com/eckart-go/eckart/pca"
)

// site is a record of a VCF. A call is the copies of alt, or -1.
type site struct {
	id, ref, alt string
	position     int
	calls        []int
}

// cohort draws three populations. Every tenth variant is A/T, and the others A/G.
func cohort(samples, variants int) []site {
	random, sites := rand.New(rand.NewPCG(1, 2)), make([]site, variants)
	for j := range sites {
		sites[j] = site{fmt.Sprint("rs", j), "A", "TGGGGGGGGG"[j%10:][:1], j + 1, []int{0, 2}}
		frequencies := [3]float64{random.Float64(), random.Float64(), random.Float64()}
		for i := 2; i < samples; i++ {
			call := int(random.Float64()+frequencies[i%3]) + int(random.Float64()+frequencies[i%3])
			if random.IntN(50) == 0 {
				call = -1
			}
			sites[j].calls = append(sites[j].calls, call)
		}
	}
	return sites
}

// changed returns the sites after an edit of each, which may not write to their calls.
func changed(sites []site, edit func(j int, s *site)) []site {
	sites = slices.Clone(sites)
	for j := range sites {
		edit(j, &sites[j])
	}
	return sites
}

func openSites(t *testing.T, sites []site) *format.Reader {
	t.Helper()
	var text bytes.Buffer
	text.WriteString("#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT")
	for i := range sites[0].calls {
		fmt.Fprint(&text, "\ts", i)
	}
	for _, s := range sites {
		fmt.Fprintf(&text, "\n1\t%d\t%s\t%s\t%s\t.\t.\t.\tGT", s.position, s.id, s.ref, s.alt)
		for _, call := range s.calls {
			text.WriteString([]string{"\t./.", "\t0/0", "\t0/1", "\t1/1"}[call+1])
		}
	}
	r, err := format.Open(t.Context(), format.Options{Stdin: &text}, "-")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { r.Close() })
	return r
}

// unpacked hides the calls of a data set, so that its rows are used.
type unpacked struct{ *format.Reader }

func (u unpacked) Abilities() matrix.Abilities {
	can := u.Reader.Abilities()
	can.Calls = nil
	return can
}

func fitSites(t *testing.T, stream matrix.Stream, opts pca.Options) *pca.Model {
	t.Helper()
	m, err := pca.FitStream(t.Context(), stream, opts)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// scoreSites returns the scores and the remarks, which must be the same by variant and by row.
func scoreSites(t *testing.T, m model.Model, sites []site) (scores []float64, remarks string) {
	t.Helper()
	for _, stream := range []matrix.Stream{openSites(t, sites), unpacked{openSites(t, sites)}} {
		rows, err := model.Transform(t.Context(), m, stream, matrix.TransformOptions{})
		if err != nil {
			return nil, err.Error()
		}
		table, err := rows.Table(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		got, said := table.Values.(*matrix.Dense[float64]).Data, fmt.Sprint(rows.Remarks())
		if scores != nil {
			if testkit.Near(t, "by row", got, scores, 1e-10); said != remarks {
				t.Errorf("by row the remarks are %s, and by variant %s", said, remarks)
			}
		}
		scores, remarks = got, said
	}
	return scores, remarks
}

func TestGenotypesAreFittedAsTheirStandardizedMatrix(t *testing.T) {
	for _, shape := range [][2]int{{61, 300}, {203, 40}} {
		sites := cohort(shape[0], shape[1])
		z := matrix.NewDense[float64](shape[0], shape[1], nil)
		for j, s := range sites {
			var copies, alleles float64
			for _, call := range s.calls {
				if call >= 0 {
					copies, alleles = copies+float64(call), alleles+2
				}
			}
			for i, call := range s.calls {
				if p := copies / alleles; call >= 0 {
					z.Row(i)[j] = (float64(call) - 2*p) / math.Sqrt(2*p*(1-p))
				}
			}
		}
		plain := fitSites(t, matrix.TableOf(z).Stream(), pca.Options{K: 2, Solver: matrix.SolverDense})
		want, err := plain.Transform(t.Context(), z, matrix.TransformOptions{})
		if err != nil {
			t.Fatal(err)
		}
		for name, m := range map[string]*pca.Model{
			"packed":    fitSites(t, openSites(t, sites), pca.Options{K: 2, Tol: 1e-12}),
			"from rows": fitSites(t, unpacked{openSites(t, sites)}, pca.Options{K: 2, Tol: 1e-12}),
			"dense":     fitSites(t, openSites(t, sites), pca.Options{K: 2, Solver: matrix.SolverDense}),
		} {
			got, _ := scoreSites(t, m, sites)
			testkit.Near(t, name, got, want.Data, 1e-5)
			testkit.Near(t, name, m.ExplainedVarianceRatio(), plain.ExplainedVarianceRatio(), 1e-10)
		}
	}
}

func TestAllelesAreMatched(t *testing.T) {
	sites := cohort(30, 100)
	var file bytes.Buffer
	if err := fitSites(t, openSites(t, sites), pca.Options{K: 2}).Save(&file); err != nil {
		t.Fatal(err)
	}
	m, err := pca.Load(&file)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		edit  func(j int, s *site)
		aside func(j int) bool // the variants that should count as missing
		says  string
	}{
		{edit: func(j int, s *site) {
			if j%4 == 0 {
				s.ref, s.alt, s.calls = s.alt, s.ref, slices.Clone(s.calls)
				for i, call := range s.calls {
					s.calls[i] = []int{-1, 2, 1, 0}[call+1]
				}
			}
		}, says: "flipped 25 variants"},
		{edit: func(_ int, s *site) { s.id = "." }},
		{edit: func(_ int, s *site) { s.position += 1000 }},
		{func(j int, s *site) {
			if j < 3 {
				s.alt = "C"
			}
		}, func(j int) bool { return j < 3 }, "set aside 3 variants whose alleles"},
		{func(j int, s *site) {
			if j%10 == 1 {
				s.ref, s.alt = "T", "C"
			}
		}, func(j int) bool { return j%10 <= 1 }, "set aside 10 variants of A/T or C/G"},
		{func(j int, s *site) {
			if j >= 60 {
				s.id, s.position = ".", 1000+j
			}
		}, func(j int) bool { return j >= 60 }, "has 60 of the model's 100 variants"},
	} {
		want, _ := scoreSites(t, m, changed(sites, func(j int, s *site) {
			if c.aside != nil && c.aside(j) {
				s.calls = slices.Repeat([]int{-1}, len(s.calls))
			}
		}))
		other := changed(sites, c.edit)
		slices.Reverse(other)
		got, remarks := scoreSites(t, m, other)
		if testkit.Near(t, c.says, got, want, 1e-10); !strings.Contains(remarks, c.says) {
			t.Errorf("got %s, want %s", remarks, c.says)
		}
	}
	if scores, refusal := scoreSites(t, m, sites[:49]); scores != nil || !strings.Contains(refusal, "only 49 of the model's 100 variants") {
		t.Error(refusal)
	}
}

func TestGenotypesInOtherModels(t *testing.T) {
	sites := cohort(30, 20)
	old := fitSites(t, openSites(t, sites), pca.Options{K: 2})
	fewer := changed(sites, func(_ int, s *site) { s.calls = s.calls[:20] })
	aligned, err := fitSites(t, openSites(t, fewer), pca.Options{K: 2}).Align(t.Context(), old)
	if err != nil {
		t.Fatal(err)
	}
	if scores, said := scoreSites(t, aligned, sites); scores == nil {
		t.Error(said)
	}
	swapped := changed(sites, func(_ int, s *site) { s.ref, s.alt = s.alt, s.ref })
	if _, err := fitSites(t, openSites(t, swapped), pca.Options{K: 2}).Align(t.Context(), old); !strings.Contains(fmt.Sprint(err), "alleles") {
		t.Errorf("aligning across other alleles: %v", err)
	}

	complete := changed(sites, func(j int, s *site) { s.calls = slices.Repeat([]int{j % 3, 1, 2}, 10) })
	network, err := autoencoder.FitStream(t.Context(), openSites(t, complete), autoencoder.Options{K: 1, Epochs: 1})
	var file bytes.Buffer
	if err == nil {
		err = network.Save(&file)
	}
	if err == nil {
		network, err = autoencoder.Load(&file)
	}
	if err != nil || len(network.Contract().Variants) != len(sites) {
		t.Errorf("an autoencoder lost its variants: %v", err)
	}
}

func TestGenotypesAreStreamedInLittleMemory(t *testing.T) {
	data := openSites(t, cohort(1500, 1500))
	var m *pca.Model
	opts := pca.Options{K: 2, NoHeldOut: true}
	want := fitSites(t, data, opts)
	for opts.Memory = 1e6; m == nil && opts.Memory < 1e8; opts.Memory += 2e5 {
		m, _ = pca.FitStream(t.Context(), data, opts)
	}
	if m == nil || !slices.ContainsFunc(m.Remarks(), func(r matrix.Remark) bool { return r.Code == "streamed" }) {
		t.Fatalf("the calls were not streamed in %d bytes", opts.Memory)
	}
	testkit.Near(t, "shares", m.ExplainedVarianceRatio(), want.ExplainedVarianceRatio(), 1e-6)
}

func TestAFileOfVariantSitesAloneIsRefused(t *testing.T) {
	sites := cohort(60, 1000)
	m := fitSites(t, openSites(t, sites), pca.Options{K: 2})
	one := changed(sites, func(_ int, s *site) { s.calls = s.calls[7:8] })
	if scores, said := scoreSites(t, m, one[:700]); scores == nil {
		t.Errorf("a sample that lacks variants at random: %s", said)
	}
	one = slices.DeleteFunc(one, func(s site) bool { return s.calls[0] == 0 })
	if scores, said := scoreSites(t, m, one); scores != nil || !strings.Contains(said, "every call is 0/0") {
		t.Errorf("the scores are %v, with %s", scores, said)
	}
	if _, err := model.Outliers(t.Context(), m, openSites(t, one), pca.MonitorOptions{}); err == nil {
		t.Error("it was monitored")
	}
}
