package chromium

import (
	"cmp"
	"fmt"
	"image"
	"net/url"
	"slices"
	"strings"

	"bob/internal/evidence/screen/driver"
)

var (
	controlRoles = []string{"button", "link", "checkbox", "radio", "switch", "textbox", "searchbox", "combobox", "option", "tab", "treeitem",
		"menuitem", "menuitemcheckbox", "menuitemradio", "slider", "spinbutton"}
	fieldTags   = []string{"input", "textarea", "select", "button"}
	pictureTags = []string{"img", "svg", "canvas", "video", "embed", "object"}
)

func (n *node) field() bool { return slices.Contains(fieldTags, n.tag) && n.kind() != "hidden" }

func (n *node) kind() string { return strings.ToLower(n.attr["type"]) }

func (n *node) control() bool {
	return n.field() || n.tag == "summary" || n.tag == "a" && n.has("href") || slices.Contains(controlRoles, n.role) || n.props["editable"] != "" && n.has("contenteditable")
}

func (n *node) picture() bool { return slices.Contains(pictureTags, n.tag) }

// clickable reports whether a script has made a control of a node with no role. One that holds several things is only their listener.
func (n *node) clickable() bool {
	wired := func(n *node) bool {
		return n.listens || n.attr["draggable"] == "true" || n.pointer && !n.parent.pointer
	}
	if n.text != "" || n.parent == nil || n.labelled != nil || n.tag == "body" || n.tag == "html" || !wired(n) {
		return false
	}
	texts := 0
	return first(n.within, func(inner *node) bool {
		if inner.drawn && tidy(inner.text) != "" {
			texts++
		}
		return texts > 1 || inner != n && (inner.control() || inner.tag == "#document" || inner.text == "" && wired(inner))
	}) == nil
}

// elements lists what a person could read or use.
func (t tree) elements(screen image.Rectangle) (all []driver.Element, focus driver.ID) {
	for n := range t.root.within {
		if n.tag == "label" {
			n.labelled = cmp.Or(n.frame.byID[n.attr["for"]], first(n.within, (*node).field))
			if n.labelled != nil {
				n.labelled.label = n
			}
		}
	}
	var walk func(n *node, told string)
	walk = func(n *node, told string) { // told is what the control around it has said already
		if n.frame.place == "" {
			return
		}
		e, listed := n.element(told)
		if listed {
			n.id = driver.ID(fmt.Sprint(n.frame.load, "/", n.backend))
			e.ID = n.id
			e.Place = n.frame.place
			t.named[n.id] = n
			if n == t.root {
				e.Box = screen
				focus = n.id
			}
			e.OffScreen = e.OffScreen || !e.Box.Overlaps(screen)
			all = append(all, e)
		}
		if n.props["focused"] == "true" && (n.parent != nil || n.id != "") {
			focus = n.id
		}
		if listed && e.Role != driver.Page && !e.Opaque {
			told = " " + e.Name + " " + e.Value
		} else if n.labelled != nil {
			told = " " + cmp.Or(tidy(n.labelled.name), n.words())
		}
		for _, child := range n.children {
			if n.tag != "select" && n.tag != "textarea" {
				walk(child, told)
			}
		}
	}
	walk(t.root, "")
	return all, focus
}

func (n *node) element(told string) (e driver.Element, listed bool) {
	e = driver.Element{Box: n.box, Hidden: !n.visible(), OffScreen: n.clipped()}
	switch {
	case n.tag == "#document":
		return driver.Element{Role: driver.Page, Box: cmp.Or(n.parent, n).box}, true
	case n.field() && e.Hidden && n.label != nil && n.label.visible(): // a styled checkbox
		e.Box = n.label.box
		e.Hidden = false
		e.OffScreen = n.label.clipped()
		n.describe(&e)
	case !n.drawn:
		return e, false
	case n.text != "":
		e.Role = driver.Text
		e.Name = tidy(n.text)
		if strings.Contains(told, e.Name) {
			return e, false
		}
	case n.control(), told == "" && (n.picture() || n.clickable()):
		n.describe(&e)
	default:
		return e, false
	}
	e.Disabled = n.props["disabled"] == "true" || n.field() && n.has("disabled") ||
		first(n.upward, func(n *node) bool { return n.attr["aria-disabled"] == "true" || n.has("inert") }) != nil
	e.Context = n.context()
	return e, true
}

func (n *node) describe(e *driver.Element) {
	e.Role = driver.Role(strings.ToLower(n.role))
	e.Name = tidy(n.name)
	e.Value = n.props["value"]
	e.Editable = n.props["editable"] != "" && n.props["readonly"] != "true" || n.picked()
	switch {
	case n.picture():
		e.Role = driver.Role(n.tag)
		e.Opaque = e.Name == "" || n.tag != "img"
	case !n.control():
		e.Role = "clickable"
	case n.kind() == "file" && n.tag == "input":
		e.Role = driver.File
		e.Risks = []driver.Risk{driver.Upload}
	case e.Role == "", n.picked():
		e.Role = driver.Role(cmp.Or(n.kind(), n.tag))
	}
	if e.Editable && n.field() {
		e.Value = n.value
		e.Password = n.kind() == "password" || strings.HasSuffix(n.attr["autocomplete"], "-password")
	}
	if !e.Editable && !n.picture() && n.tag != "select" {
		e.Words = n.words()
		e.Name = cmp.Or(e.Name, e.Words)
	}
	if n.label != nil {
		e.Name = cmp.Or(e.Name, n.label.words())
	}
	if e.Name == "" { // an icon's markup is all that hints at what it does
		e.Words = tidy(n.attr["id"] + " " + n.attr["class"] + " " + n.attr["name"])
	}
	for _, state := range []string{"checked", "pressed", "selected", "expanded"} {
		if n.props[state] == "true" || state == "checked" && n.checked {
			e.States = append(e.States, state)
		}
	}
	if n.tag == "select" {
		e.Options, e.Value = n.options()
	}
	n.leadsTo(e)
}

// picked reports whether a field has a picker, and so is set rather than typed in.
func (n *node) picked() bool {
	return n.tag == "input" && slices.Contains([]string{"date", "time", "datetime-local", "month", "week", "color", "range"}, n.kind())
}

func (n *node) options() (all []string, chosen string) {
	var picked []string
	for option := range n.within {
		if option.tag == "option" && !option.has("disabled") && len(option.children) > 0 {
			all = append(all, tidy(option.children[0].text))
			if option.checked {
				picked = append(picked, all[len(all)-1])
			}
		}
	}
	return all, strings.Join(picked, ", ")
}

// leadsTo adds what the markup says of where a link or a form goes.
func (n *node) leadsTo(e *driver.Element) {
	if n.tag == "a" {
		e.Words = tidy(e.Words + " " + pathOf(n.attr["href"]))
	}
	if n.has("download") {
		e.Risks = append(e.Risks, driver.Download)
	}
	if n.card() {
		e.Risks = append(e.Risks, driver.Pay)
	}
	if !n.field() && !e.Editable {
		return
	}
	form := cmp.Or(n.frame.byID[n.attr["form"]], first(n.upward, func(n *node) bool { return n.tag == "form" }))
	if form == nil {
		if e.Editable && n.role != "searchbox" { // as in a chat
			e.Submits = "send"
		}
		return
	}
	sends := pathOf(cmp.Or(n.attr["formaction"], form.attr["action"]))
	if strings.EqualFold(cmp.Or(n.attr["formmethod"], form.attr["method"]), "post") {
		sends += " send"
	}
	if first(form.within, (*node).card) != nil {
		sends += " pay"
	}
	if n.submits() {
		e.Words = tidy(e.Words + " " + sends)
	} else if button := first(form.within, (*node).submits); n.tag != "button" && button != nil {
		e.Submits = button.name + " " + button.words() + " " + pathOf(button.attr["formaction"]) + " " + sends
	} else if n.tag != "button" {
		e.Submits = sends
	}
}

func (n *node) card() bool { return strings.Contains(n.attr["autocomplete"], "cc-") }

func (n *node) submits() bool {
	return n.field() && (n.kind() == "submit" || n.kind() == "image" || n.tag == "button" && n.kind() == "")
}

// pathOf is the last part of a path, and the query: where an address names a deed.
func pathOf(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return driver.URLAction(u)
}

// context is the words of the nearest thing around a node that has others too, such as its row.
func (n *node) context() string {
	own := n.words()
	for around := range n.upward {
		if words := around.words(); words != own {
			return words
		}
	}
	return ""
}

// reached is the element that gets a click on a node. A node that came after the look is of none.
func (n *node) reached(p image.Point) driver.ID {
	if n == nil || n.tag == "iframe" {
		return ""
	}
	for _, child := range n.children {
		if child.text != "" && child.id != "" && p.In(child.box) {
			return child.id
		}
	}
	for around := range n.upward {
		if around.frame != n.frame {
			break
		} else if around.labelled != nil {
			return around.labelled.id
		} else if around.id != "" {
			return around.id
		}
	}
	return ""
}
