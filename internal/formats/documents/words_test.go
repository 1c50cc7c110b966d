package documents

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/eckart-go/eckart/internal/testkit"
)

func wordsOf(text string) (all []string) {
	Words(text, func(word string) { all = append(all, word) })
	return all
}

// Saved models rely on these rules. Other rules need another [matrix.Tokenizer].
func TestWords(t *testing.T) {
	for text, want := range map[string]string{
		"The cat's HAT, (well-known) -- 3.5 x86!":        "the cat hat well known 3.5 x86",
		"Don’t _stress_ **bold** snake_case ___ 🙂":       "don't stress bold snake_case",
		"Straße STRASSE cafe\u0301 Café ﬁne ＡＢ":          "strasse strasse café café fine ab",
		"hy\u00adphen\u00a0ΟΔΟΣ\r\nοδος 猫犬":              "hyphen οδοσ οδοσ 猫 犬",
		"a " + strings.Repeat("x", longestWord+1) + " b": "a b",
	} {
		if got := strings.Join(wordsOf(text), " "); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func count(t *testing.T, text string) (*counter, error) {
	c, path := newCounter(""), filepath.Join(t.TempDir(), "a.txt")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return c, c.count(context.Background(), path, func(int) error { return nil })
}

func TestNoWordIsCutBetweenPieces(t *testing.T) {
	const n = 25_000
	c, err := count(t, strings.Repeat("années\n", n)+strings.Repeat("猫", n))
	if err != nil || !slices.Equal(c.words, []string{"années", "猫"}) || !slices.Equal(c.counts, []float64{n, n}) {
		t.Errorf("got %q, %v and %v", c.words, c.counts, err)
	}
	if _, err := count(t, strings.Repeat("word\n", n)+"caf\xe9"); err == nil || !strings.Contains(err.Error(), "line 25001: ") {
		t.Errorf("got %v", err)
	}
}

func FuzzWords(f *testing.F) {
	testkit.Fuzz(f, 100, [][]byte{[]byte("The cat’s _hat_, 3.5 Straße 猫\u00ad")}, func(t *testing.T, text []byte) {
		for _, word := range wordsOf(string(text)) {
			if word == "" || len(word) > longestWord || utf8.Valid(text) && !utf8.ValidString(word) {
				t.Errorf("%q gives the word %q", text, word)
			}
		}
	})
}
