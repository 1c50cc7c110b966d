package svd

import "github.com/eckart-go/eckart/internal/fitted/encoder"

func init() {
	encoder.Register(func(m *Model) encoder.Encoder { return encoder.Linear(m.linear.Spec) })
}
