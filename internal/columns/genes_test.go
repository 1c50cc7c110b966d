package columns

import (
	"strings"
	"testing"

	"github.com/eckart-go/eckart/matrix"
)

// geneList reads "name=ID" for each gene. A * marks a name that the reader numbered,
// and a first "?" a list that is not from a file of cells.
func geneList(text string) (l GeneList) {
	if rest, plain := strings.CutPrefix(text, "? "); plain {
		return GeneList{Names: strings.Fields(rest)}
	}
	l.Genes = &matrix.Genes{IDs: map[string]string{}, Repeated: map[string]int{}}
	for gene := range strings.FieldsSeq(text) {
		name, id, _ := strings.Cut(gene, "=")
		name, numbered := strings.CutSuffix(name, "*")
		if l.Names = append(l.Names, name); id != "" {
			l.IDs[name] = id
		}
		if numbered {
			symbol := name[:strings.LastIndexByte(name, '-')]
			l.Repeated[symbol] = max(1, l.Repeated[symbol]) + 1
		}
	}
	return l
}

func TestRenameGenes(t *testing.T) {
	const stop = "stop"
	for _, c := range []struct{ why, want, have, names string }{
		{"exchanged", "A=1 A-1*=2 B=3", "A=2 A-1*=1 B=3", "A-1,A,B"},
		{"numbered by scanpy", "A=1 A-1=2 B=3", "A=2 A-1=1 B=3", "A-1,A,B"},
		{"only the second", "A=1 A-1*=2 B=3", "A=2 B=3", "A-1,B"},
		{"only the second is wanted", "A=2 B=3", "A=1 A-1*=2 B=3", "A (1),A,B"},
		{"a third", "A=1 A-1*=2 B=3", "A=4 B=3", "A (4),B"},
		{"a symbol that ends in a number", "N-1=1 N-1-1*=2 N-5=3", "N-5=3 N-1=2 N-1-1*=1", "N-5,N-1-1,N-1"},
		{"versions", "A=ENSG1.1 A-1*=ENSG2.4", "A=ENSG2.5 A-1*=ENSG1", "A-1,A"},
		{"a new ID for a single gene", "A=1 B=3", "B=3 A=9", "B,A"},
		{"a new symbol", "MARCH1=1 B=2 C=3 D=4", "B=2 C=3 D=4 MARCHF1=1", "B,C,D,MARCH1"},
		{"IDs that number the rows", "A=1 B=2 C=3", "A=1 C=2 D=3", "A,C,D"},
		{"few IDs that agree", "A=1 B=2 C=3", "A=1 X=2 C=3", "A,X,C"},
		{"named by IDs", "A=ENSG1 A-1*=ENSG2 B=ENSG3", "ENSG3.7 ENSG2 ENSG1 ENSG4", "B,A-1,A,ENSG4"},
		{"wanted by IDs", "? ENSG1 ENSG2", "A=ENSG2 A-1*=ENSG1", "ENSG2,ENSG1"},
		{"an ID for two", "A=1 B=3", "C=1 D=1 B=3", "C,D,B"},
		{"no IDs, one order", "A B A-1* C", "A A-1* C D", "A,A-1,C,D"},
		{"no IDs, no repeats", "A B", "B A", "B,A"},
		{"no IDs, another order", "A A-1* B", "B A A-1*", stop},
		{"no IDs, one is absent", "A A-1* B", "A B", stop},
		{"no IDs, both are absent", "A A-1* B C", "C B", "C,B"},
		{"other catalogues", "A=1 A-1*=2 B=3", "B=z A=x A-1*=y", stop},
		{"one ID for both", "A=1 A-1*=1 B=3", "B=3 A=1 A-1*=1", stop},
		{"an old model", "? A A-1 B", "A=1 A-1*=2 C=4 B=3", "A,A-1,C,B"},
		{"an old model, another order", "? A A-1 B", "B=3 A=1 A-1*=2", stop},
	} {
		want := geneList(c.want)
		names, err := RenameGenes(want, geneList(c.have), want.Names)
		if err != nil {
			names = []string{stop}
		}
		if got := strings.Join(names, ","); got != c.names {
			t.Errorf("%s: got %s, want %s", c.why, got, c.names)
		}
	}
	if _, err := RenameGenes(geneList("A A-1* B"), geneList("B A A-1*"), []string{"B"}); err != nil {
		t.Error("genes that are not analysed:", err)
	}
}
