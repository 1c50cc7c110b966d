package source

import (
	"io"
	"testing"
)

func TestText(t *testing.T) {
	for data, encoding := range map[string]string{
		"aé": "", "\xef\xbb\xbfaé": "latin1", "a\xe9": "windows-1252", "\xff\xfea\x00\xe9\x00": "",
	} {
		in, err := Bytes("f", []byte(data)).Text(encoding)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := io.ReadAll(in.Reader); err != nil || string(got) != "aé" {
			t.Errorf("%q: got %q, %v", data, got, err)
		}
	}
	if CheckText([]byte("a\xe9")) == nil || CheckText([]byte("a\x00")) == nil || CheckText([]byte("aé")) != nil {
		t.Error("CheckText does not tell text from other bytes")
	}
}
