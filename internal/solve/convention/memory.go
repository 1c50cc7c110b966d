package convention

// ModelMemory returns the bytes of a linear model with k components: those, and
// for each column its mean, its scale, its variance and a reference to its name.
func ModelMemory(k, cols int) float64 { return 8 * float64(cols) * float64(k+5) }

// WorkMemory returns the bytes that applying such a model takes beside it: the
// weights, plain and packed to a kernel's width, the copies of one row, and those
// of the names.
func WorkMemory(k, cols int) float64 { return 8 * float64(cols) * float64(2*k+24) }
