package matrix

// Layout is the shape that rows had in their file, beyond their names. What a
// model makes of them keeps it, and writers follow it as far as their format can.
type Layout struct {
	Form Form
	List string // the name of the column that holds the variables, if one does
	// Fixed says that the lists' type gives their length, as Arrow's can.
	Fixed bool
	// Labels gives, by name, the types of the labels that were not text.
	Labels map[string]LabelType
	// Codes, if not empty, says that the values are a quantizer's. Blocks hold
	// them as floats all the same, so that one can be missing.
	Codes Codes
}

// ListName is the name of a column of lists that came without one.
const ListName = "vector"

// Form says how a file holds the variables of a row.
type Form string

// The forms.
const (
	FormColumns Form = ""      // a column for each variable
	FormArray   Form = "array" // the same without names, which JSON writes as a list
	FormList    Form = "list"  // one column of lists; text tables have none, and give a column for each variable
	FormCell    Form = "cell"  // one column of lists, which text tables spell as pgvector does: [1,2,3]
)

// LabelType is what the text of a label stands for. An empty text is a null.
type LabelType string

// The types of labels.
const (
	LabelText     LabelType = ""
	LabelInt32    LabelType = "int32"
	LabelInteger  LabelType = "int64"
	LabelUnsigned LabelType = "uint64"
	LabelReal     LabelType = "float64"
	LabelBoolean  LabelType = "bool"
)

// Codes names a way to quantize scores.
type Codes string

// The quantizers.
const (
	CodesInt8 Codes = "int8" // whole numbers from -127 to 127
	CodesBit  Codes = "bit"  // 0 and 1
)
