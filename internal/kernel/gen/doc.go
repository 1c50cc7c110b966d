// Package gen holds the programs that write the assembly kernels, one for each
// architecture. Run "go generate ./..." here; the output is committed.
package gen
