package table

// IsMissing reports whether a trimmed cell is empty, or one of the words that
// programs write for no value.
func IsMissing(text []byte) bool { return (&notation{}).missing(text) }
