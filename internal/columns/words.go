package columns

import (
	"slices"
	"strings"
)

// missingWords are what R, Python, databases and spreadsheets write for no value.
var missingWords = func() map[string]bool {
	words := map[string]bool{}
	for word := range strings.FieldsSeq(`NA na N/A n/a N/a n.a. N.A. <NA> NaN nan NAN -nan -NaN NULL null Null None \N
		#N/A #NA #DIV/0! #VALUE! #REF! #NAME? #NUM! #NULL! #SPILL! #CALC! #ERROR!
		#NV #WERT! #ZAHL! #BEZUG! #VALEUR! #NOMBRE! #N/D #¡DIV/0! #¡VALOR!`) {
		words[word] = true
	}
	return words
}()

// MissingWords returns the words that programs write for no value. The caller must not change them.
func MissingWords() map[string]bool { return missingWords }

var summaryWords = append([]string{"grand total", "mean", "average"}, totalWords...)

// IsSummaryWord reports whether a name is one, such as Total, for a row or column that sums up others.
func IsSummaryWord(text string) bool {
	if len(text) < 3 || len(text) > 12 || text[len(text)-1]-'0' < 10 {
		return false
	}
	text = strings.TrimRight(text, ": ")
	return slices.ContainsFunc(summaryWords, func(word string) bool { return len(word) == len(text) && strings.EqualFold(word, text) })
}
