package matrix

// SupplementaryNumber is a column of numbers that had no part in the fit. Here and below,
// a slice has an entry for each component, and a count is a sum of weights.
type SupplementaryNumber struct {
	Name         string    `json:"name"`
	Count        float64   `json:"count"`        // of the rows that have a value
	Correlations []float64 `json:"correlations"` // with the scores of those rows
	Cos2         []float64 `json:"cos2"`         // their squares
}

// SupplementaryFactor is a column of categories that had no part in the fit.
type SupplementaryFactor struct {
	Name string `json:"name"`
	// Eta2 is the share of a component's variance that lies between the categories.
	Eta2       []float64  `json:"eta2"`
	Categories []Category `json:"categories"`
}

// Category is the rows that have one value in such a column. Empty cells make the category "(missing)".
type Category struct {
	Name     string    `json:"name"`
	Count    float64   `json:"count"`
	Centroid []float64 `json:"centroid"` // the mean of their scores
	// Coordinates are where it lies among the other categories of a CA, an MCA or a FAMD. A PCA has none.
	Coordinates []float64 `json:"coordinates,omitempty"`
	// VTests say how many standard errors the centroid is from the centre. For rows picked
	// at random they are about normal, so few are beyond ±2. In a CA that holds only for counts
	// that are picked one by one.
	VTests []float64 `json:"v_tests"`
}
