package autoencoder

import "github.com/eckart-go/eckart/internal/fitted/encoder"

func init() {
	encoder.Register(func(m *Model) encoder.Encoder {
		e := encoder.Encoder{Mean: m.standard.mean, Scale: m.standard.scale}
		for l := range m.net.code() {
			layer := encoder.Layer{Weights: m.net.weights(l), Bias: m.net.layers[l].Row(m.net.widths[l])}
			if m.net.hidden(l + 1) {
				layer.Activation = string(m.net.activation)
			}
			e.Layers = append(e.Layers, layer)
		}
		return e
	})
}
