package pages

import (
	"fmt"
	"image"
	"strings"
)

func form(c *canvas) [][]control {
	room := c.shell()
	width := c.between(300, 400)
	card := at(room.Min.X+c.between(0, room.Dx()-width-64), room.Min.Y, width+64, 508)
	c.frame(card, 10, c.panel, c.line)
	x := card.Min.X + 32
	y := card.Min.Y + 40
	c.text(image.Pt(x, y), heading, c.ink, pick(c.random, []string{"Your details", "New contact", "Edit profile"}))
	var fields, boxes, buttons []control
	for i, f := range some(c.random, 3, entries) {
		box := at(x, y+58+76*i, width, 36)
		c.text(box.Min.Sub(image.Pt(0, 14)), strong, c.ink, f.label)
		c.frame(box, 6, c.ground, c.line)
		c.text(box.Min.Add(image.Pt(12, 18)), body, c.faint, pick(c.random, []string{f.value, ""}))
		fields = append(fields, boxed(fmt.Sprintf("the %q text field", f.label), box))
	}
	for i, label := range some(c.random, 3, options) {
		box := c.checkbox(x, y+276+32*i)
		c.text(box.Min.Add(image.Pt(28, 9)), body, c.ink, label)
		boxes = append(boxes, boxed(fmt.Sprintf("the square of the checkbox %q", label), box))
	}
	for i, label := range some(c.random, 3, verbs) {
		box := at(x+width-92-102*i, y+398, 92, 36)
		c.button(box, label, i == 0)
		buttons = append(buttons, boxed(fmt.Sprintf("the %q button", label), box))
	}
	return [][]control{fields, boxes, buttons}
}

func toolbar(c *canvas) [][]control {
	room := c.shell()
	c.frame(at(room.Min.X, room.Min.Y, room.Dx(), 48), 8, c.panel, c.line)
	var tools, buttons []control
	side := pick(c.random, []int{24, 26, 32})
	for n, i := range some(c.random, 9, icons) {
		box := at(room.Min.X+12+(side+6)*n+n/3*14, room.Min.Y+24-side/2, side, side)
		c.fill(box, 5, c.ground)
		c.icon(box, c.ink, i)
		tools = append(tools, boxed("the "+i.name+" icon in the toolbar", box))
	}
	for i, label := range some(c.random, 3, verbs) {
		box := at(room.Max.X-96-92*i, room.Min.Y+8, 84, 32)
		c.button(box, label, i == 0)
		buttons = append(buttons, boxed(fmt.Sprintf("the %q button", label), box))
	}
	room.Min.Y += 64
	c.document(room)
	return [][]control{tools, tools, buttons}
}

func menu(c *canvas) [][]control {
	room := c.shell()
	c.document(image.Rect(room.Min.X, room.Min.Y+40, room.Max.X, room.Max.Y))
	var menus, items []control
	for i, name := range []string{"File", "Edit", "View", "Insert", "Format", "Tools", "Help"} {
		box := at(room.Min.X+64*i, room.Min.Y, 60, 26)
		c.centred(box, strong, c.ink, name)
		menus = append(menus, boxed(fmt.Sprintf("%q in the menu bar", name), box))
	}
	open := pick(c.random, menus).box
	height := pick(c.random, []int{26, 32})
	c.fill(at(open.Min.X, open.Max.Y-2, open.Dx(), 2), 0, c.accent)
	c.frame(at(open.Min.X, open.Max.Y+4, 172, 9*height+12), 8, c.ground, c.faint)
	for i, label := range some(c.random, 9, commands) {
		box := at(open.Min.X+6, open.Max.Y+10+height*i, 160, height)
		c.text(box.Min.Add(image.Pt(12, height/2)), body, c.ink, label)
		items = append(items, control{fmt.Sprintf("the item %q of the open menu", label), box, box.Min.Add(image.Pt(12+c.width(body, label)/2, height/2))})
	}
	return [][]control{items, items, menus}
}

func table(c *canvas) [][]control {
	room := c.shell()
	c.text(room.Min.Add(image.Pt(0, 14)), heading, c.ink, pick(c.random, []string{"Members", "Guests", "Reviewers"}))
	x := room.Min.X
	y := room.Min.Y + 44
	height := c.between(40, 48)
	c.frame(at(x, y, room.Dx(), 9*height), 8, c.panel, c.line)
	row := func(top int, s style, cells ...string) {
		for i, left := range []int{56, 210, 420} {
			c.text(image.Pt(x+left, top+height/2), s, c.ink, cells[i])
		}
	}
	row(y, strong, "Name", "Email", "Role")
	var boxes, edits, deletes []control
	for _, name := range some(c.random, 8, people) {
		y += height
		c.fill(at(x, y, room.Dx(), 1), 0, c.line)
		row(y, body, name, strings.ToLower(strings.Fields(name)[0])+"@example.com", pick(c.random, []string{"Owner", "Editor", "Viewer"}))
		edit := at(room.Max.X-156, y+height/2-15, 60, 30)
		remove := at(room.Max.X-86, y+height/2-15, 72, 30)
		c.button(edit, "Edit", false)
		c.button(remove, "Delete", false)
		boxes = append(boxes, boxed("the checkbox in the row of "+name, c.checkbox(x+20, y+height/2-9)))
		edits = append(edits, boxed(`the "Edit" button in the row of `+name, edit))
		deletes = append(deletes, boxed(`the "Delete" button in the row of `+name, remove))
	}
	return [][]control{boxes, edits, deletes}
}
