package sweep

// MeanParts returns the columns' means as unevaluated sums centre + offset, so
// that two large means can be subtracted without loss. It needs Center.
func (o *Operator) MeanParts() (centre, offset []float64) { return o.centre, o.offset }
