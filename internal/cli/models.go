package cli

import (
	"context"
	"fmt"
	"os"

	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/model"
)

// readModel reads a model file of any kind.
func (a *app) readModel(name string) (model.Saved, error) {
	if name != "-" {
		return model.ReadFile(name)
	}
	saved, err := model.Read(a.stdin)
	return saved, about(name, err)
}

// loadModel reads a model file whose content must be an M, which is called kind.
func loadModel[M model.Content](a *app, name, kind string) (M, error) {
	saved, err := a.readModel(name)
	m, ok := saved.Content.(M)
	if err == nil && !ok {
		err = about(name, fmt.Errorf("the file is of kind %q, not %q", saved.Kind, kind))
	}
	return m, err
}

// loadEncoder reads a model that encodes rows.
func (a *app) loadEncoder(name string) (model.Model, error) {
	defer foreseeUse(name)()
	saved, err := a.readModel(name)
	if err != nil {
		return nil, err
	}
	m, err := saved.Model()
	if err != nil {
		return nil, about(name, fmt.Errorf("%w; 'eckart info' describes it", err))
	}
	return m, nil
}

// foreseeUse makes a refusal to open a model cover its use too, until the model
// says what that takes or done is called. A model of very many columns is refused
// before their number is known, and takes a multiple of its size.
func foreseeUse(name string) (done func()) {
	process, guess := context.Background(), 0.0
	if info, err := os.Stat(name); err == nil {
		guess = 16 * float64(info.Size())
	}
	run.Foresee(process, guess)
	return func() {
		if run.Foreseen(process) == guess {
			run.Foresee(process, 0)
		}
	}
}

// loadFirst loads the first k components of a model, or all if k is 0.
func (a *app) loadFirst(name string, k int) (model.Model, error) {
	m, err := a.loadEncoder(name)
	if err != nil {
		return nil, err
	}
	m, err = model.Truncate(m, k)
	return m, about(name, err)
}
