package source

import (
	"io"
	"slices"
	"strings"
	"testing"
)

func TestRoles(t *testing.T) {
	names := []string{"id", "Height", "a-b", "2", "x,y"}
	for _, c := range []struct {
		opts Options
		want []Role
	}{
		{Options{}, []Role{Auto, Auto, Auto, Auto, Auto}},
		{Options{ID: []string{"1"}, Exclude: []string{" height"}}, []Role{Label, Excluded, Auto, Auto, Auto}},
		{Options{Columns: []string{"a-b", "x,y"}}, []Role{Spare, Spare, Variable, Spare, Variable}},
		{Options{Weights: "2"}, []Role{Auto, Auto, Auto, Weight, Auto}},
		{Options{Columns: []string{"3-"}, Exclude: []string{"4"}}, []Role{Spare, Spare, Variable, Excluded, Variable}},
		{Options{Columns: []string{"height:a-b,5"}}, []Role{Spare, Variable, Variable, Spare, Variable}},
		{Options{Wanted: []string{"HEIGHT"}}, []Role{Spare, Variable, Spare, Spare, Spare}},
		{Options{Wanted: []string{"other"}}, []Role{Auto, Auto, Auto, Auto, Auto}},
	} {
		if got, err := c.opts.Roles(names, len(names)); err != nil || !slices.Equal(got, c.want) {
			t.Errorf("%+v: got %v, %v; want %v", c.opts, got, err, c.want)
		}
	}
	for want, opts := range map[string]Options{
		`did you mean "Height"?`: {Columns: []string{"heigth"}},
		`the names are "id"`:     {ID: []string{"zzz"}},
		"run from 1 to 5":        {Exclude: []string{"3-9"}},
		"runs backwards":         {Columns: []string{"4-3"}},
		"takes one column":       {Weights: "3-4"},
		"both --id and --excl":   {ID: []string{"id"}, Exclude: []string{"1"}},
		"leave no column":        {Exclude: []string{"1-"}},
	} {
		if _, err := opts.Roles(names, len(names)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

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
