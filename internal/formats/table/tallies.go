package table

import (
	"bytes"
	"strings"
)

// tallies are the rows in which HTSeq and STAR count the reads of no gene.
var tallies = strings.Fields(`__no_feature __ambiguous __too_low_aQual __not_aligned __alignment_not_unique
	N_unmapped N_multimapping N_noFeature N_ambiguous`)

// tally returns the one of the tallies that a line starts with, or "".
func (d dialect) tally(line []byte) string {
	if len(line) > 0 && line[0] == '"' {
		line = line[1:]
	}
	if len(line) < 2 || line[1] != '_' || d.words {
		return ""
	}
	for _, name := range tallies {
		if rest, ok := bytes.CutPrefix(line, []byte(name)); ok && len(rest) > 0 && (rest[0] == '"' || rest[0] == '\t' || rest[0] == d.sep[0]) {
			return name
		}
	}
	return ""
}
