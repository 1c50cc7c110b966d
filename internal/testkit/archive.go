package testkit

import (
	"archive/zip"
	"bytes"
	"io"
	"regexp"
	"slices"
	"testing"
)

const memberMark = "\x00member\x00"

var jsonNumber = regexp.MustCompile(`":\[?(\d+)[],}]`)

// FuzzArchive is [Fuzz] for zip files. It changes their members and packs them
// again, because a change to the file itself seldom gets past a checksum.
func FuzzArchive(f *testing.F, n int, files [][]byte, check func(t *testing.T, file []byte)) {
	var seeds [][]byte
	for _, file := range files {
		seed, err := unpack(file)
		if err != nil {
			f.Fatal(err)
		}
		seeds = append(seeds, seed)
	}
	for _, seed := range seeds { // chance would seldom hit just the numbers of a JSON member
		for _, at := range jsonNumber.FindAllSubmatchIndex(seed, -1) {
			for _, number := range []string{"0", "-1", "1", "10000", "2147483648", "9223372036854775807"} {
				f.Add(slices.Concat(seed[:at[2]], []byte(number), seed[at[3]:]))
			}
		}
	}
	Fuzz(f, n, seeds, func(t *testing.T, data []byte) {
		var file bytes.Buffer
		archive := zip.NewWriter(&file)
		for member := range bytes.SplitSeq(data, []byte(memberMark)) {
			name, content, _ := bytes.Cut(member, []byte{0})
			if w, err := archive.CreateHeader(&zip.FileHeader{Name: string(name)}); err == nil {
				_, _ = w.Write(content) // fails only for a folder
			}
		}
		if archive.Close() == nil {
			check(t, file.Bytes())
		}
	})
}

// unpack joins the names and contents of the members.
func unpack(file []byte) ([]byte, error) {
	archive, err := zip.NewReader(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		return nil, err
	}
	var members [][]byte
	for _, m := range archive.File {
		r, err := m.Open()
		if err != nil {
			return nil, err
		}
		content, err := io.ReadAll(r)
		if err != nil {
			return nil, err
		}
		members = append(members, append([]byte(m.Name+"\x00"), content...))
	}
	return bytes.Join(members, []byte(memberMark)), nil
}
