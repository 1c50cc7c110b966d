package documents

import (
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/words"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// longestWord is in bytes. What is longer is a hash, or encoded data.
const longestWord = 100

// Words calls use with each word of a text, as [matrix.UnicodeWords] defines them.
// A word may share the text's memory.
func Words(text string, use func(word string)) {
	for tokens := words.FromString(text); tokens.Next(); {
		if word := fold(tokens.Value()); word != "" && len(word) <= longestWord {
			use(word)
		}
	}
}

func isWordy(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// fold returns the one spelling of a word, or "" for spaces, punctuation and symbols.
func fold(token string) string {
	plain, ascii := true, true
	for _, c := range []byte(token) {
		plain, ascii = plain && ('a' <= c && c <= 'z' || '0' <= c && c <= '9'), ascii && c < utf8.RuneSelf
	}
	switch {
	case plain:
		return token
	case !strings.ContainsFunc(token, isWordy):
		return ""
	case ascii:
		token = strings.ToLower(token)
	default:
		token = norm.NFKC.String(cases.Fold().String(norm.NFKC.String(strings.Map(plainRune, token))))
	}
	// Unicode keeps underscores in a word, but Markdown puts them around it.
	return strings.TrimSuffix(strings.Trim(token, "_"), "'s")
}

// plainRune straightens an apostrophe, and drops what is not seen, such as a soft hyphen.
func plainRune(r rune) rune {
	switch {
	case r == '’':
		return '\''
	case unicode.Is(unicode.Cf, r):
		return -1
	}
	return r
}

// functionWords are those of English that say nothing of a subject.
var functionWords = sync.OnceValue(func() map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(`
		a an the this that these those some any each every either neither both all such other another
		i me my myself we our ours ourselves you your yours yourself he him his himself she her hers herself
		it its itself they them their theirs themselves who whom whose which what when where why how there here
		am is are was were be been being have has had having do does did doing will would shall should can could may might must
		i'm i've i'd i'll we're we've you're you've they're they've isn't aren't wasn't weren't don't doesn't didn't
		hasn't haven't hadn't won't wouldn't can't cannot couldn't shouldn't
		and or but nor if then than because as so while until though although whether
		of to in into on onto at by for from with within without about above below over under between among
		through during before after against up down out off upon
		not no only also too very just more most again once`) {
		set[word] = true
	}
	return set
})
