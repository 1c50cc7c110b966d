package columns

import (
	"slices"
	"strings"
	"testing"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/matrix"
)

func setAside(o options.Read, names ...string) string {
	all := make([]Column, len(names))
	for j, name := range names {
		all[j] = Column{Name: name, Kind: Number}
	}
	p, err := Assign(o, all)
	if err != nil {
		return err.Error()
	}
	return Spell(nil, p.Labels)
}

func TestIdentifiersByName(t *testing.T) {
	for name := range strings.SplitSeq("id|ID|uid|row_id|FID|IID|#OTU ID|zip|ZIP code|postcode|Respondent|Sample Number|Sample code number|year|date|Date Egg date|Unnamed: 0|PassengerId|userid|id_student|resp_no|SubjNr|No.", "|") {
		if got := setAside(options.Read{}, "a", name, "b"); got != "2" {
			t.Errorf("%q: the labels are %q", name, got)
		}
	}
	for name := range strings.SplitSeq("width|humid|HUMID|acid|lipid|years_of_service|income_per_year|sales_to_date|number|number of samples|sample_size|NO|ID1|id_01|post|time|body mass index|patient_age|votes_no|rooms_num|resp|", "|") {
		if got := setAside(options.Read{}, "a", name, "b"); got != "" {
			t.Errorf("%q became a label", name)
		}
	}
}

func TestIdentifiersByPlace(t *testing.T) {
	for header, want := range map[string]string{
		",a,b": "1", "id,year": "", "tag,lot,PC1,PC2": "1-2", "tag,SV1": "1", "tag,PCo1,PCo2": "1", "tag,C1,C2": "1", "tag,year,Z1,Z2": "1-2",
		"PC1,PC2,a": "", "Fz,C1,Cz,C2": "", "age,mass,C1,C2": "", "a,V1,V2": "",
		"tag,lot,PCo1": "1-2", "tag,Dim1,Dim2": "1", "tag,Part1,Part2": "1", "age,mass,Part1,Part2": "", "mass,Dim1,Dim2,price": "",
	} {
		if got := setAside(options.Read{}, strings.Split(header, ",")...); got != want {
			t.Errorf("%s: the labels are %q, want %q", header, got, want)
		}
	}
	if got := setAside(options.Read{}, slices.Concat([]string{"year"}, Numbered("w", vocabulary), []string{"date", "doc_id"})...); got != "1,103" {
		t.Errorf("among counts of words, the labels are %q", got)
	}
}

func TestOptionsWinOverNames(t *testing.T) {
	for _, o := range []options.Read{
		{Columns: []string{"1-3"}},
		{Expect: matrix.Contract{Cols: 3}},
		{Expect: matrix.Contract{Cols: 3, Names: []string{"year", "a", "b"}}},
	} {
		if got := setAside(o, "year", "a", "b"); got != "" {
			t.Errorf("%+v: the labels are %q", o, got)
		}
	}
}

func TestAnnotationsAreNoSamples(t *testing.T) {
	for header, want := range map[string][2]string{ // as it is, and transposed
		"gene_id,gene_length,a,b,GC": {"1", "1-2,5"}, "Geneid,Length,a,b": {"", "2"}, "a,ENTREZID,b": {"2", "2"},
		"label,Group,numOtus,Otu1,Otu2": {"1-3", "1-3"}, "length,width,label": {"", ""},
	} {
		for i, o := range []options.Read{{}, {Transpose: true}} {
			if got := setAside(o, strings.Split(header, ",")...); got != want[i] {
				t.Errorf("%s, transposed %t: the labels are %q, want %q", header, o.Transpose, got, want[i])
			}
		}
	}
}
