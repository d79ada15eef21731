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
	controlRoles = []string{"button", "link", "checkbox", "radio", "switch", "textbox", "searchbox", "combobox", "option",
		"tab", "treeitem", "menuitem", "menuitemcheckbox", "menuitemradio", "slider", "spinbutton"}
	fieldTags   = []string{"input", "textarea", "select", "button"}
	pictureTags = []string{"img", "svg", "canvas", "video", "embed", "object"}
	pickerTypes = []string{"date", "time", "datetime-local", "month", "week", "color", "range"}
)

func (n *node) isField() bool { return slices.Contains(fieldTags, n.tag) && n.typeAttr() != "hidden" }

func (n *node) typeAttr() string { return strings.ToLower(n.attr["type"]) }

func (n *node) isControl() bool {
	return n.isField() || n.tag == "summary" || n.tag == "a" && n.hasAttr("href") ||
		slices.Contains(controlRoles, n.role) || n.props["editable"] != "" && n.hasAttr("contenteditable")
}

func (n *node) isPicture() bool { return slices.Contains(pictureTags, n.tag) }

// isClickable reports whether a script has turned a node with no role into a control. A node that contains several
// texts or controls is not one: it only listens for their events.
func (n *node) isClickable() bool {
	interactive := func(n *node) bool {
		return n.handlesClicks || n.attr["draggable"] == "true" || n.pointerCursor && !n.parent.pointerCursor
	}
	if n.text != "" || n.parent == nil || n.labelled != nil || n.tag == "body" || n.tag == "html" || !interactive(n) {
		return false
	}
	texts := 0
	return findNode(n.subtree, func(inner *node) bool {
		if inner.drawn && collapseSpace(inner.text) != "" {
			texts++
		}
		return texts > 1 ||
			inner != n && (inner.isControl() || inner.tag == "#document" || inner.text == "" && interactive(inner))
	}) == nil
}

// elements lists what a person could read or use, and returns the element that has the focus. It assigns the nodes
// their ids.
func (t tree) elements(screen image.Rectangle) (all []driver.Element, focus driver.ID) {
	for n := range t.root.subtree {
		if n.tag == "label" {
			n.labelled = cmp.Or(n.frame.byID[n.attr["for"]], findNode(n.subtree, (*node).isField))
			if n.labelled != nil {
				n.labelled.label = n
			}
		}
	}
	var walk func(n *node, covered string)
	// covered is the text that an enclosing control already reports, which must not be listed twice.
	walk = func(n *node, covered string) {
		if n.frame.place == "" {
			return
		}
		e, listed := n.element(covered)
		if listed {
			n.id = driver.ID(fmt.Sprint(n.frame.loader, "/", n.backend))
			e.ID = n.id
			e.Place = n.frame.place
			t.byElementID[n.id] = n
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
			covered = " " + e.Name + " " + e.Value
		} else if n.labelled != nil {
			covered = " " + cmp.Or(collapseSpace(n.labelled.name), n.visibleText())
		}
		for _, child := range n.children {
			if n.tag != "select" && n.tag != "textarea" {
				walk(child, covered)
			}
		}
	}
	walk(t.root, "")
	return all, focus
}

// element returns the node as an element, and whether it belongs in the view.
func (n *node) element(covered string) (e driver.Element, listed bool) {
	e = driver.Element{Box: n.box, Hidden: !n.visible(), OffScreen: n.clipped()}
	switch {
	case n.tag == "#document":
		return driver.Element{Role: driver.Page, Box: cmp.Or(n.parent, n).box}, true
	case n.isField() && e.Hidden && n.label != nil && n.label.visible():
		// A styled checkbox is hidden itself, and is clicked through its label.
		e.Box = n.label.box
		e.Hidden = false
		e.OffScreen = n.label.clipped()
		n.describe(&e)
	case !n.drawn:
		return e, false
	case n.text != "":
		e.Role = driver.Text
		e.Name = collapseSpace(n.text)
		if strings.Contains(covered, e.Name) {
			return e, false
		}
	case n.isControl(), covered == "" && (n.isPicture() || n.isClickable()):
		n.describe(&e)
	default:
		return e, false
	}
	e.Disabled = n.props["disabled"] == "true" || n.isField() && n.hasAttr("disabled") ||
		findNode(n.ancestry, func(n *node) bool { return n.attr["aria-disabled"] == "true" || n.hasAttr("inert") }) != nil
	e.Context = n.surroundingText()
	return e, true
}

// describe fills in the role, name, value, states and risks of a control or a picture.
func (n *node) describe(e *driver.Element) {
	e.Role = driver.Role(strings.ToLower(n.role))
	e.Name = collapseSpace(n.name)
	e.Value = n.props["value"]
	e.Editable = n.props["editable"] != "" && n.props["readonly"] != "true" || n.hasPicker()
	switch {
	case n.isPicture():
		e.Role = driver.Role(n.tag)
		e.Opaque = e.Name == "" || n.tag != "img"
	case !n.isControl():
		e.Role = "clickable"
	case n.typeAttr() == "file" && n.tag == "input":
		e.Role = driver.File
		e.Risks = []driver.Risk{driver.Upload}
	case e.Role == "", n.hasPicker():
		e.Role = driver.Role(cmp.Or(n.typeAttr(), n.tag))
	}
	if e.Editable && n.isField() {
		e.Value = n.value
		e.Password = n.typeAttr() == "password" || strings.HasSuffix(n.attr["autocomplete"], "-password")
	}
	if !e.Editable && !n.isPicture() && n.tag != "select" {
		e.Words = n.visibleText()
		e.Name = cmp.Or(e.Name, e.Words)
	}
	if n.label != nil {
		e.Name = cmp.Or(e.Name, n.label.visibleText())
	}
	// For an unnamed icon, the markup is the only hint of what it does.
	if e.Name == "" {
		e.Words = collapseSpace(n.attr["id"] + " " + n.attr["class"] + " " + n.attr["name"])
	}
	for _, state := range []string{"checked", "pressed", "selected", "expanded"} {
		if n.props[state] == "true" || state == "checked" && n.checked {
			e.States = append(e.States, state)
		}
	}
	if n.tag == "select" {
		e.Options, e.Value = n.options()
	}
	n.describeDestination(e)
}

// hasPicker reports whether a field has a picker, so that its value is set instead of typed.
func (n *node) hasPicker() bool {
	return n.tag == "input" && slices.Contains(pickerTypes, n.typeAttr())
}

func (n *node) options() (all []string, chosen string) {
	var picked []string
	for option := range n.subtree {
		if option.tag == "option" && !option.hasAttr("disabled") && len(option.children) > 0 {
			all = append(all, collapseSpace(option.children[0].text))
			if option.checked {
				picked = append(picked, all[len(all)-1])
			}
		}
	}
	return all, strings.Join(picked, ", ")
}

// describeDestination adds what the markup says about where a link or a form leads.
func (n *node) describeDestination(e *driver.Element) {
	if n.tag == "a" {
		e.Words = collapseSpace(e.Words + " " + urlAction(n.attr["href"]))
	}
	if n.hasAttr("download") {
		e.Risks = append(e.Risks, driver.Download)
	}
	if n.isCardField() {
		e.Risks = append(e.Risks, driver.Pay)
	}
	if !n.isField() && !e.Editable {
		return
	}
	form := cmp.Or(n.frame.byID[n.attr["form"]], findNode(n.ancestry, func(n *node) bool { return n.tag == "form" }))
	if form == nil {
		// Enter in a field with no form often sends a message, as in a chat.
		if e.Editable && n.role != "searchbox" {
			e.Submits = "send"
		}
		return
	}
	sends := urlAction(cmp.Or(n.attr["formaction"], form.attr["action"]))
	if strings.EqualFold(cmp.Or(n.attr["formmethod"], form.attr["method"]), "post") {
		sends += " send"
	}
	if findNode(form.subtree, (*node).isCardField) != nil {
		sends += " pay"
	}
	if n.isSubmitButton() {
		e.Words = collapseSpace(e.Words + " " + sends)
	} else if button := findNode(form.subtree, (*node).isSubmitButton); n.tag != "button" && button != nil {
		e.Submits = button.name + " " + button.visibleText() + " " + urlAction(button.attr["formaction"]) + " " + sends
	} else if n.tag != "button" {
		e.Submits = sends
	}
}

func (n *node) isCardField() bool { return strings.Contains(n.attr["autocomplete"], "cc-") }

func (n *node) isSubmitButton() bool {
	return n.isField() && (n.typeAttr() == "submit" || n.typeAttr() == "image" || n.tag == "button" && n.typeAttr() == "")
}

// urlAction applies [driver.URLAction] to an address. It returns "" if the address is invalid.
func urlAction(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return driver.URLAction(u)
}

// surroundingText returns the text of the nearest ancestor that has more text than the node, such as its row.
func (n *node) surroundingText() string {
	own := n.visibleText()
	for ancestor := range n.ancestry {
		if words := ancestor.visibleText(); words != own {
			return words
		}
	}
	return ""
}

// clickTarget returns the element that receives a click on the node at p. It returns "" for a nil node, which is one
// that appeared after the observation.
func (n *node) clickTarget(p image.Point) driver.ID {
	if n == nil || n.tag == "iframe" {
		return ""
	}
	for _, child := range n.children {
		if child.text != "" && child.id != "" && p.In(child.box) {
			return child.id
		}
	}
	for ancestor := range n.ancestry {
		if ancestor.frame != n.frame {
			break
		}
		if ancestor.labelled != nil {
			return ancestor.labelled.id
		}
		if ancestor.id != "" {
			return ancestor.id
		}
	}
	return ""
}
