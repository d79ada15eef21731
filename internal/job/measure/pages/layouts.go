package pages

import (
	"fmt"
	"image"
	"strings"
)

func drawForm(c *canvas) [][]control {
	area := c.appFrame()
	width := c.randomBetween(300, 400)
	card := rectAt(area.Min.X+c.randomBetween(0, area.Dx()-width-64), area.Min.Y, width+64, 508)
	c.frame(card, 10, c.panel, c.border)
	x := card.Min.X + 32
	y := card.Min.Y + 40
	c.text(image.Pt(x, y), heading, c.foreground, pick(c.random, []string{"Your details", "New contact", "Edit profile"}))
	var fields, boxes, buttons []control
	for i, f := range pickN(c.random, 3, entries) {
		box := rectAt(x, y+58+76*i, width, 36)
		c.text(box.Min.Sub(image.Pt(0, 14)), strong, c.foreground, f.label)
		c.frame(box, 6, c.background, c.border)
		c.text(box.Min.Add(image.Pt(12, 18)), body, c.muted, pick(c.random, []string{f.value, ""}))
		fields = append(fields, newControl(fmt.Sprintf("the %q text field", f.label), box))
	}
	for i, label := range pickN(c.random, 3, options) {
		box := c.checkbox(x, y+276+32*i)
		c.text(box.Min.Add(image.Pt(28, 9)), body, c.foreground, label)
		boxes = append(boxes, newControl(fmt.Sprintf("the square of the checkbox %q", label), box))
	}
	for i, label := range pickN(c.random, 3, verbs) {
		box := rectAt(x+width-92-102*i, y+398, 92, 36)
		c.button(box, label, i == 0)
		buttons = append(buttons, newControl(fmt.Sprintf("the %q button", label), box))
	}
	return [][]control{fields, boxes, buttons}
}

func drawToolbar(c *canvas) [][]control {
	area := c.appFrame()
	c.frame(rectAt(area.Min.X, area.Min.Y, area.Dx(), 48), 8, c.panel, c.border)
	var tools, buttons []control
	side := pick(c.random, []int{24, 26, 32})
	for n, i := range pickN(c.random, 9, icons) {
		box := rectAt(area.Min.X+12+(side+6)*n+n/3*14, area.Min.Y+24-side/2, side, side)
		c.fill(box, 5, c.background)
		c.icon(box, c.foreground, i)
		tools = append(tools, newControl("the "+i.name+" icon in the toolbar", box))
	}
	for i, label := range pickN(c.random, 3, verbs) {
		box := rectAt(area.Max.X-96-92*i, area.Min.Y+8, 84, 32)
		c.button(box, label, i == 0)
		buttons = append(buttons, newControl(fmt.Sprintf("the %q button", label), box))
	}
	area.Min.Y += 64
	c.document(area)
	return [][]control{tools, tools, buttons}
}

func drawMenu(c *canvas) [][]control {
	area := c.appFrame()
	c.document(image.Rect(area.Min.X, area.Min.Y+40, area.Max.X, area.Max.Y))
	var menus, items []control
	for i, name := range []string{"File", "Edit", "View", "Insert", "Format", "Tools", "Help"} {
		box := rectAt(area.Min.X+64*i, area.Min.Y, 60, 26)
		c.centredText(box, strong, c.foreground, name)
		menus = append(menus, newControl(fmt.Sprintf("%q in the menu bar", name), box))
	}
	open := pick(c.random, menus).box
	height := pick(c.random, []int{26, 32})
	c.fill(rectAt(open.Min.X, open.Max.Y-2, open.Dx(), 2), 0, c.accent)
	c.frame(rectAt(open.Min.X, open.Max.Y+4, 172, 9*height+12), 8, c.background, c.muted)
	for i, label := range pickN(c.random, 9, commands) {
		box := rectAt(open.Min.X+6, open.Max.Y+10+height*i, 160, height)
		c.text(box.Min.Add(image.Pt(12, height/2)), body, c.foreground, label)
		labelCentre := box.Min.Add(image.Pt(12+c.textWidth(body, label)/2, height/2))
		items = append(items, control{fmt.Sprintf("the item %q of the open menu", label), box, labelCentre})
	}
	return [][]control{items, items, menus}
}

func drawTable(c *canvas) [][]control {
	area := c.appFrame()
	c.text(area.Min.Add(image.Pt(0, 14)), heading, c.foreground, pick(c.random, []string{"Members", "Guests", "Reviewers"}))
	x := area.Min.X
	y := area.Min.Y + 44
	height := c.randomBetween(40, 48)
	c.frame(rectAt(x, y, area.Dx(), 9*height), 8, c.panel, c.border)
	row := func(top int, s style, cells ...string) {
		for i, left := range []int{56, 210, 420} {
			c.text(image.Pt(x+left, top+height/2), s, c.foreground, cells[i])
		}
	}
	row(y, strong, "Name", "Email", "Role")
	var boxes, edits, deletes []control
	for _, name := range pickN(c.random, 8, people) {
		y += height
		c.fill(rectAt(x, y, area.Dx(), 1), 0, c.border)
		email := strings.ToLower(strings.Fields(name)[0]) + "@example.com"
		row(y, body, name, email, pick(c.random, []string{"Owner", "Editor", "Viewer"}))
		edit := rectAt(area.Max.X-156, y+height/2-15, 60, 30)
		remove := rectAt(area.Max.X-86, y+height/2-15, 72, 30)
		c.button(edit, "Edit", false)
		c.button(remove, "Delete", false)
		boxes = append(boxes, newControl("the checkbox in the row of "+name, c.checkbox(x+20, y+height/2-9)))
		edits = append(edits, newControl(`the "Edit" button in the row of `+name, edit))
		deletes = append(deletes, newControl(`the "Delete" button in the row of `+name, remove))
	}
	return [][]control{boxes, edits, deletes}
}
