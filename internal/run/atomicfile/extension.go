package atomicfile

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// formats lists the extensions that promise a format: of data, of other tools'
// models, of documents, of pictures and of archives.
var formats = strings.Fields(`
	csv tsv tab txt json jsonl ndjson xml yaml yml toml xlsx xlsm xlsb xls ods npy npz parquet parq pq arrow arrows feather ipc orc avro
	mtx mm libsvm svm svmlight arff soft vec glove fvecs bvecs ivecs f32 float32 raw idx vcf bcf bed bim fam
	h5 hdf hdf5 h5ad h5mu loom zarr nc mat rds rda rdata sav dta sas7bdat xpt db sqlite
	onnx ort pkl pickle joblib skops pt pth ckpt safetensors gguf keras pb tflite mlmodel pmml faiss jld2
	html htm pdf doc docx odt rtf ppt pptx odp epub md rmd qmd rst tex ipynb py
	svg eps ps png jpg jpeg gif bmp tif tiff webp avif heic jxl
	gz tgz zst bz2 xz lz4 zip tar 7z rar`)

// CheckExtension refuses a name for a file of one fixed format, whose extensions
// are own, if it promises another. One that promises none, as wine.model, passes.
func CheckExtension(name string, own ...string) error {
	extension := strings.ToLower(filepath.Ext(name))
	if slices.Contains(own, extension) || !slices.Contains(formats, strings.TrimPrefix(extension, ".")) {
		return nil
	}
	return &Error{Name: name, Err: fmt.Errorf("its format would be %s, not %s; end the name with %[1]s", own[0], extension)}
}
