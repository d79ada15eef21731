package screen

import (
	"fmt"
	"image"
	"image/draw"
	"slices"
	"strings"
	"testing"
	"time"

	"bob/internal/evidence/screen/driver"
)

const testOrigin = "https://app.test"

func allowsTestOrigin(place string) bool { return strings.HasPrefix(place, testOrigin) }

// pageWith returns a view of a page that shows the elements, one below the other. The first has the focus.
func pageWith(elements ...driver.Element) driver.View {
	v := driver.View{Shot: image.NewRGBA(image.Rect(0, 0, 200, 120)), Scale: 1, Address: testOrigin + "/", Tree: true, Focus: "1"}
	for i, e := range elements {
		e.ID = driver.ID(fmt.Sprint(i + 1))
		e.Place = testOrigin
		e.Box = image.Rect(10, 20*i, 110, 20*i+20)
		v.Elements = append(v.Elements, e)
	}
	return v
}

func button(name string) driver.Element { return driver.Element{Role: "button", Name: name} }

func field(name string) driver.Element {
	return driver.Element{Role: "textbox", Name: name, Editable: true}
}

// proposalFor aims an input at the first element of a page that has not changed since the model saw it.
func proposalFor(in driver.Input, elements ...driver.Element) proposal {
	return proposal{
		Input:       in,
		aims:        []aim{{target: "1", hit: "1", point: image.Pt(60, 10)}},
		seen:        pageWith(elements...),
		now:         pageWith(elements...),
		allows:      allowsTestOrigin,
		actionsLeft: 1,
	}
}

func TestGateRefusals(t *testing.T) {
	// Each case changes a valid click on one of two "Edit" buttons. An empty want means that the gate passes it.
	for _, c := range []struct {
		name   string
		change func(p *proposal, target *driver.Element)
		want   string
	}{
		{"unchanged", func(*proposal, *driver.Element) {}, ""},
		{"no action left", func(p *proposal, _ *driver.Element) { p.actionsLeft = 0 }, "limit of actions"},
		{"over the rate", func(p *proposal, _ *driver.Element) { p.rateDelay = time.Second }, "too soon"},
		{"no aim", func(p *proposal, _ *driver.Element) { p.aims = nil }, "no target"},
		{"another page", func(p *proposal, _ *driver.Element) { p.now.Address += "next" }, "another page"},
		{"replaced", func(_ *proposal, e *driver.Element) { e.ID = "9" }, "is gone"},
		{"another origin", func(_ *proposal, e *driver.Element) { e.Place = "https://other.test" }, "allow-list"},
		{"hidden", func(_ *proposal, e *driver.Element) { e.Hidden = true }, "not visible"},
		{"disabled", func(_ *proposal, e *driver.Element) { e.Disabled = true }, "disabled"},
		{"relabelled", func(_ *proposal, e *driver.Element) { e.Name = "Exit" }, "target has changed"},
		{"in another row", func(_ *proposal, e *driver.Element) { e.Context = "Bob" }, "words around"},
		{"new text around a unique target", func(p *proposal, e *driver.Element) {
			e.Context = "Bob"
			p.now.Elements[1].Name = "View"
		}, ""},
		{"moved", func(_ *proposal, e *driver.Element) { e.Box.Max.X++ }, "has moved"},
		{"off the screen", func(p *proposal, _ *driver.Element) { p.aims[0].point.Y = 500 }, "off the screen"},
		{"covered", func(p *proposal, _ *driver.Element) { p.aims[0].hit = "2" }, "may be covered"},
		{"repainted", func(p *proposal, e *driver.Element) { paint(p.now.Shot, e.Box) }, "part of the screen has changed"},
		{"repainted elsewhere", func(p *proposal, _ *driver.Element) { paint(p.now.Shot, p.now.Elements[1].Box) }, ""},
		{"a caret", func(p *proposal, _ *driver.Element) { paint(p.now.Shot, image.Rect(50, 2, 51, 18)) }, ""},
		{"located once", func(p *proposal, _ *driver.Element) { p.aims[0].visionOnly = true }, "same place twice"},
		{"located in two places", func(p *proposal, _ *driver.Element) { locateAgainAt(p, 90, 10) }, "same place twice"},
		{"located twice", func(p *proposal, _ *driver.Element) { locateAgainAt(p, 64, 12) }, ""},
		{"text for a button", func(p *proposal, _ *driver.Element) { p.Kind = driver.Type }, "takes no text"},
		{"an option of a button", func(p *proposal, _ *driver.Element) { p.Kind = driver.Select }, "that option"},
		{"a secret for a canvas", func(p *proposal, e *driver.Element) {
			p.Kind = driver.Type
			p.secret = true
			e.Opaque = true
		}, "a secret is typed only"},
		{"a key after the focus moved", func(p *proposal, _ *driver.Element) {
			p.Kind = driver.Key
			p.now.Focus = "2"
		}, "focus has moved"},
		{"a drag to a covered place", func(p *proposal, _ *driver.Element) {
			p.Kind = driver.Drag
			p.aims = append(p.aims, aim{target: "2", point: image.Pt(60, 30)})
		}, "may be covered"},
		{"navigation to another origin", func(p *proposal, _ *driver.Element) {
			p.Input = driver.Input{Kind: driver.Navigate, Text: "https://other.test/"}
		}, "allow-list"},
	} {
		p := proposalFor(driver.Input{Kind: driver.Click}, button("Edit"), button("Edit"))
		c.change(&p, &p.now.Elements[0])
		_, err := gate(p)
		if (err == nil) != (c.want == "") || !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%s: got %v, want %q", c.name, err, c.want)
		}
	}
}

func paint(shot *image.RGBA, area image.Rectangle) {
	draw.Draw(shot, area, image.White, image.Point{}, draw.Src)
}

func locateAgainAt(p *proposal, x, y int) {
	p.aims[0].visionOnly = true
	p.aims[0].secondPoint = new(image.Pt(x, y))
}

func TestGateRisks(t *testing.T) {
	click := driver.Input{Kind: driver.Click}
	key := func(name string) driver.Input {
		chord, err := driver.ParseChord(name)
		if err != nil {
			t.Fatal(err)
		}
		return driver.Input{Kind: driver.Key, Key: chord}
	}
	chat := driver.Element{Role: "textbox", Editable: true, Submits: "send"}
	password := driver.Element{Role: "textbox", Editable: true, Password: true}
	list := driver.Element{Role: "combobox", Options: []string{"Archive", "Delete"}}
	for _, c := range []struct {
		name   string
		input  driver.Input
		target driver.Element
		want   driver.Risk
	}{
		{"a harmless button", click, button("Next"), ""},
		{"a button that pays", click, button("Pay now"), driver.Pay},
		{"a link whose path deletes", click, driver.Element{Role: "link", Name: "Tidy", Words: "Tidy delete"}, driver.Delete},
		{"an icon", click, button("★"), driver.Blind},
		{"an unnamed checkbox", click, driver.Element{Role: "checkbox"}, ""},
		{"a canvas", click, driver.Element{Role: "canvas", Opaque: true}, driver.Blind},
		{"a click into a field", click, field("Payment reference"), ""},
		{"a password", driver.Input{Kind: driver.Type}, password, driver.Password},
		{"a harmless option", driver.Input{Kind: driver.Select, Text: "Archive"}, list, ""},
		{"an option that deletes", driver.Input{Kind: driver.Select, Text: "Delete"}, list, driver.Delete},
		{"Enter in a chat", key("Enter"), chat, driver.Send},
		{"Space on a button", key("Space"), button("Buy"), driver.Pay},
		{"Tab from a button", key("Tab"), button("Buy"), ""},
		{"select all in a field", key("ctrl+a"), chat, ""},
		{"another shortcut", key("ctrl+Enter"), chat, driver.Blind},
		{"a letter outside a field", key("e"), button("Next"), driver.Blind},
		{"Delete in a field", key("Delete"), chat, ""},
		{"Delete outside a field", key("Delete"), button("Next"), driver.Delete},
		{"an address that deletes", driver.Input{Kind: driver.Navigate, Text: testOrigin + "/7/delete"}, chat, driver.Delete},
	} {
		var want []driver.Risk
		if c.want != "" {
			want = append(want, c.want)
		}
		if got, err := gate(proposalFor(c.input, c.target)); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %v, %v; want %v", c.name, got, err, want)
		}
	}
}
