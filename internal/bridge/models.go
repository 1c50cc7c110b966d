package bridge

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"reflect"
	"slices"

	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/internal/report/summary"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/kpca"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/model"
	"github.com/eckart-go/eckart/nmf"
	"github.com/eckart-go/eckart/pca"
	"github.com/eckart-go/eckart/svd"
)

func (j *job) about(context.Context) error {
	setValue(&j.reply, "version", run.Version())
	setValue(&j.reply, "kernel", run.Kernel())
	setValue(&j.reply, "reading_options", slices.Sorted(maps.Keys(fieldsOf(reflect.ValueOf(&format.Options{}).Elem()))))
	return nil
}

// linear is a model with components.
type linear interface {
	result
	Components() *matrix.Dense[float64]
	SingularValues() []float64
}

// deliver makes content the call's model, and describes it.
func (j *job) deliver(content model.Content) {
	j.made = content
	if m, ok := content.(interface{ Contract() matrix.Contract }); ok {
		c := m.Contract()
		setValue(&j.reply, "columns", c.Cols)
		setValue(&j.reply, "names", c.Names)
		setValue(&j.reply, "scores", len(c.Scores))
		setValue(&j.reply, "codes", c.Codes)
		variables, _ := c.Variables()
		kept := make([]int, variables)
		for v := range kept {
			kept[v] = c.Column(v)
		}
		setVector(&j.reply, "kept", kept)
	}
	if m, ok := content.(interface{ Dims() (int, int) }); ok {
		rows, _ := m.Dims()
		setValue(&j.reply, "rows", rows)
	}
	if m, ok := content.(linear); ok {
		j.setResult(m, m.SingularValues())
		j.setDense("components", m.Components())
	} else if m, ok := content.(interface{ Remarks() []matrix.Remark }); ok {
		j.say(m.Remarks())
	}
	switch m := content.(type) {
	case *pca.Model:
		setVector(&j.reply, "mean", m.Mean())
		setVector(&j.reply, "scale", m.Scale())
		setVector(&j.reply, "explained_variance", m.ExplainedVariance())
		setVector(&j.reply, "explained_variance_ratio", m.ExplainedVarianceRatio())
		j.setFloat("noise_variance", m.NoiseVariance())
		j.Values["options"] = settingsOf(pcaSettings{Options: m.Options(), Quantize: m.Contract().Codes})
		if curve := m.CrossValidation(); curve != nil {
			setVector(&j.reply, "cross_validation", curve)
		}
		if a := m.Alignment(); a != nil {
			j.setFloat("drift", a.Drift)
		}
	case *nmf.Model:
		j.describeParts(m)
	case *kpca.Model:
		j.describeKernel(m)
	case *svd.Model:
		j.Values["options"] = settingsOf(m.Options())
	}
}

// settingsOf returns the options that are set, as a request would give them.
func settingsOf[O any](options O) json.RawMessage {
	s := settings{}
	for name, f := range fieldsOf(reflect.ValueOf(&options).Elem()) {
		if f.IsZero() || f.Kind() == reflect.Pointer || f.Kind() == reflect.Interface {
			continue
		}
		if sign, ok := reflect.TypeAssert[matrix.Sign](f.Value); ok {
			s[name] = json.RawMessage(signs[sign])
		} else if value, err := json.Marshal(f.Interface()); err == nil {
			s[name] = value
		}
	}
	text, _ := json.Marshal(s) // its values are JSON already
	return text
}

// load opens a model file, which is at the request's path or in its buffer.
func (j *job) load(context.Context) (err error) {
	var saved model.Saved
	if len(j.buffers) > 0 {
		saved, err = model.Read(bytes.NewReader(j.buffers[0]))
	} else {
		saved, err = model.ReadFile(string(j.Path))
	}
	if err == nil {
		j.deliver(saved.Content)
		setValue(&j.reply, "kind", saved.Kind)
	}
	return err
}

// file returns the request's model as it is saved.
func (j *job) file() ([]byte, error) {
	content, err := contentOf[model.Content](j.Model, "a model")
	if err != nil {
		return nil, err
	}
	var file bytes.Buffer
	err = content.Save(&file)
	return file.Bytes(), err
}

// save writes a model to the request's path or, without one, into the reply.
func (j *job) save(context.Context) error {
	if j.Path == "" {
		file, err := j.file()
		setVector(&j.reply, "file", file)
		return err
	}
	content, err := contentOf[model.Content](j.Model, "a model")
	if err != nil {
		return err
	}
	return model.SaveFile(string(j.Path), content)
}

// info gives what "eckart info --json" gives for the model's file.
func (j *job) info(context.Context) error {
	file, err := j.file()
	if err != nil {
		return err
	}
	saved, err := model.Read(bytes.NewReader(file))
	if err != nil {
		return err
	}
	var remarks []matrix.Remark
	if m, ok := saved.Content.(interface{ Remarks() []matrix.Remark }); ok {
		remarks = m.Remarks()
	}
	text, err := summary.JSON(summary.Info(saved, nil), remarks)
	j.Values["info"] = json.RawMessage(text)
	return err
}
