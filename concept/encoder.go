package concept

import "github.com/eckart-go/eckart/internal/fitted/encoder"

func init() {
	encoder.Register(func(m *Model) encoder.Encoder {
		if m.regression != nil { // it solves a regression for each row
			return encoder.Encoder{}
		}
		return encoder.Linear(m.linear.Spec)
	})
}
