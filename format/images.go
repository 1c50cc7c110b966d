package format

import (
	"context"
	"sync/atomic"

	"github.com/eckart-go/eckart/internal/formats/images"
	"github.com/eckart-go/eckart/internal/formats/source"
)

var imageFolder = folderKind{kind: kind{name: "images"}, matches: images.Matches, open: openImages}

func openImages(ctx context.Context, dir string, opts source.Options, _ func(string) (source.Input, error)) (source.Reader, error) {
	r, err := images.Open(ctx, dir, compareNaturally, opts)
	if err != nil {
		return nil, err
	}
	return r, nil
}

// joinImages ties a folder of images to the first one of its data set.
func joinImages(first *atomic.Pointer[images.Reader], r source.Reader) error {
	folder, ok := r.(*images.Reader)
	if !ok || first == nil {
		return nil
	}
	first.CompareAndSwap(nil, folder)
	return folder.Join(first.Load())
}
