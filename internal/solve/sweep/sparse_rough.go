package sweep

import "context"

// roughSparse is [Operator.Rough] for a sparse matrix, which has no such form.
func (o *Operator) roughSparse(context.Context, Product, float64) (Rough, error) { return nil, nil }
