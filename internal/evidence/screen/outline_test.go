package screen

import (
	"image"
	"slices"
	"strings"
	"testing"

	"bob/internal/evidence/screen/driver"
)

func TestOutlineKeepsTheRowsNearestToTheScreen(t *testing.T) {
	password := driver.Element{Role: "textbox", Name: "Word", Value: "x", Password: true}
	v := pageWith(button("Far"), password, button("Go"), driver.Element{Role: "button", Name: "Unseen", Hidden: true})
	v.Elements[0].Box = v.Elements[0].Box.Sub(image.Pt(0, 900))
	v.Elements[2].Box = v.Elements[1].Box.Add(image.Pt(100, 0))
	const visible = `textbox "Word" filled password  button "Go"`
	for maxBytes, want := range map[int][]string{
		1000:         {`button "Far"`, visible},
		len(visible): {visible, "(1 row further off are left out)"},
	} {
		// The first two lines are the address and the title.
		if got := strings.Split(outline(v, maxBytes, nil), "\n")[2:]; !slices.Equal(got, want) {
			t.Errorf("in %d bytes: got %q, want %q", maxBytes, got, want)
		}
	}
}

func TestElementsAreFoundByTheirWholeName(t *testing.T) {
	v := pageWith(button("Save"), button("Save as…"), driver.Element{Role: driver.Text, Name: "Save"}, field("Name"),
		button("Name"))
	for description, want := range map[string][]driver.ID{
		"save":              {"1"},
		`the "Save" button`: {"1"},
		"Save as":           {"2"},
		"Name":              {"4", "5"},
		"the Name field":    {"4"},
		"Sav":               nil,
		"the Save link":     nil,
	} {
		var got []driver.ID
		for _, e := range elementsNamed(v, description) {
			got = append(got, e.ID)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q: got %v, want %v", description, got, want)
		}
	}
}
