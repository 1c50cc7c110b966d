package documents

import (
	"bytes"
	stdhtml "html"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/eckart-go/eckart/internal/run"
)

// Markup is a language of tags, of whose files only the text is counted.
type Markup int

// The languages.
const (
	Plain Markup = iota
	HTML
	XML
	RTF // is not read
)

// HeadBytes is how much of a file's start tells what it is.
const HeadBytes = 4096

var (
	pageName  = run.Pattern(`(?i)\.x?html?$`)
	pageStart = run.Pattern(`(?is)^\s*(<\?xml[^>]*>\s*)?(<!--.*?-->\s*)*<(!doctype\s+html|html|head|body)[\s>]`)
	declared  = run.Pattern(`(?is)<!--.*?-->|(?:<meta\s[^>]*charset|<\?xml\s[^>]*encoding)\s*=\s*["']?([\w:.-]+)`)
)

// MarkupOf tells the language of a file by its name or its first text.
func MarkupOf(name, head string) Markup {
	head = strings.TrimSpace(head)
	switch {
	case pageName().MatchString(name), strings.HasPrefix(head, "<") && pageStart().MatchString(head):
		return HTML
	case strings.HasPrefix(head, "<?xml "), strings.HasSuffix(strings.ToLower(name), ".xml"):
		return XML
	case strings.HasPrefix(head, `{\rtf`):
		return RTF
	}
	return Plain
}

// declaredEncoding returns the encoding that the head of a page or of XML names, or "". It is
// for a file that is not UTF-8 and whose tags can be read as ASCII, so a claim of Unicode is false.
func declaredEncoding(name, head string) string {
	if markup := MarkupOf(name, head); markup != HTML && markup != XML {
		return ""
	}
	for _, match := range declared().FindAllStringSubmatch(head, -1) {
		if encoding, err := htmlindex.Get(match[1]); err == nil {
			if label, _ := htmlindex.Name(encoding); !strings.HasPrefix(label, "utf-") && label != "replacement" {
				return label
			}
		}
	}
	return ""
}

// eachText calls use with the runs of a file's text that no word goes beyond. In HTML
// those are what a browser shows, and the title.
func (m Markup) eachText(file []byte, use func(text string)) {
	tokens := html.NewTokenizer(bytes.NewReader(file))
	tokens.AllowCDATA(m == XML)
	var text strings.Builder
	unseen := false
	for {
		switch kind := tokens.Next(); kind {
		case html.ErrorToken: // which from memory is only the end
			use(text.String())
			return
		case html.TextToken:
			if raw := string(tokens.Raw()); !unseen {
				text.WriteString(stdhtml.UnescapeString(strings.TrimPrefix(raw, "<![CDATA[")))
			}
		case html.StartTagToken, html.EndTagToken, html.SelfClosingTagToken:
			name, _ := tokens.TagName()
			opens := m == HTML && kind == html.StartTagToken
			if unseen = opens && isUnseen(string(name)); !opens {
				tokens.NextIsNotRawText()
			}
			if m == XML || !isInline(string(name)) {
				use(text.String())
				text.Reset()
			}
		default: // a comment or a declaration
		}
	}
}

// isUnseen reports whether an element holds code, or what stands in for something else.
// The tokenizer gives all its content as one text.
func isUnseen(element string) bool {
	switch element {
	case "script", "style", "noscript", "iframe", "noembed", "noframes":
		return true
	}
	return false
}

// isInline reports whether an element may stand within a word, as it only changes the letters' look.
func isInline(element string) bool {
	switch element {
	case "b", "i", "u", "s", "em", "strong", "span", "font", "mark", "small", "big", "sub", "abbr", "wbr":
		return true
	}
	return false
}
