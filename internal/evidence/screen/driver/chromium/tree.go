package chromium

import (
	"encoding/json"
	"image"
	"iter"
	"math"
	"strconv"
	"strings"

	"github.com/chromedp/cdproto/accessibility"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/domsnapshot"

	"bob/internal/evidence/screen/driver"
)

// tree is a page's nodes, through all its frames and shadow roots.
type tree struct {
	root             *node
	nodes            map[cdp.BackendNodeID]*node
	frames           map[cdp.FrameID]*frame
	named            map[driver.ID]*node
	address, title   string
	scrollX, scrollY float64
}

type frame struct {
	id    cdp.FrameID
	load  cdp.LoaderID
	place string           // empty unless it is allowed
	byID  map[string]*node // by the attribute
}

type node struct {
	backend  cdp.BackendNodeID
	frame    *frame
	parent   *node
	children []*node

	tag, text, value string
	attr             map[string]string
	box              image.Rectangle
	inset            image.Point // of a frame's content
	drawn, clear     bool        // clear is at opacity 0
	pointer, listens bool
	clipsX, clipsY   bool // what overflows it
	position         string
	checked          bool
	role, name       string            // these three are from the accessibility tree
	props            map[string]string // "value" is among them
	label, labelled  *node
	id               driver.ID // if it is an element of the view
}

var styles = []string{"visibility", "opacity", "cursor", "border-left-width", "padding-left", "border-top-width", "padding-top", "overflow-x", "overflow-y", "position"}

func treeOf(s domsnapshot.CaptureSnapshotResult, scale float64) tree {
	top := s.Documents[0]
	text := func(i domsnapshot.StringIndex) string {
		if i < 0 {
			return ""
		}
		return s.Strings[i]
	}
	t := tree{nodes: map[cdp.BackendNodeID]*node{}, frames: map[cdp.FrameID]*frame{}, named: map[driver.ID]*node{},
		address: text(top.DocumentURL), title: text(top.Title), scrollX: top.ScrollOffsetX, scrollY: top.ScrollOffsetY}
	point := func(x, y float64) image.Point { return image.Pt(int(math.Round(x*scale)), int(math.Round(y*scale))) }

	var read func(d *domsnapshot.DocumentSnapshot, corner image.Point) *node
	read = func(d *domsnapshot.DocumentSnapshot, corner image.Point) *node {
		f := &frame{id: cdp.FrameID(text(d.FrameID)), byID: map[string]*node{}}
		t.frames[f.id] = f
		all := make([]*node, len(d.Nodes.ParentIndex))
		for i, parent := range d.Nodes.ParentIndex {
			n := &node{backend: d.Nodes.BackendNodeID[i], frame: f, tag: strings.ToLower(text(d.Nodes.NodeName[i])), attr: map[string]string{}}
			for pairs := d.Nodes.Attributes[i]; len(pairs) > 1; pairs = pairs[2:] {
				n.attr[text(domsnapshot.StringIndex(pairs[0]))] = text(domsnapshot.StringIndex(pairs[1]))
			}
			if n.tag == "#text" {
				n.text = text(d.Nodes.NodeValue[i])
			}
			all[i] = n
			t.nodes[n.backend] = n
			f.byID[n.attr["id"]] = n
			if parent >= 0 {
				all[parent].adopt(n)
			}
		}
		delete(f.byID, "")
		for _, values := range []*domsnapshot.RareStringData{d.Nodes.InputValue, d.Nodes.TextValue} {
			for j, i := range values.Index {
				all[i].value = text(values.Value[j])
			}
		}
		for _, i := range append(d.Nodes.InputChecked.Index, d.Nodes.OptionSelected.Index...) {
			all[i].checked = true
		}
		for _, i := range d.Nodes.IsClickable.Index {
			all[i].listens = true
		}
		for j, i := range d.Layout.NodeIndex {
			n := all[i]
			r := d.Layout.Bounds[j]
			at := corner.Add(point(r[0]-d.ScrollOffsetX, r[1]-d.ScrollOffsetY))
			n.box = n.box.Union(image.Rectangle{at, at.Add(point(r[2], r[3]))})
			if style := d.Layout.Styles[j]; len(style) == len(styles) {
				word := func(i int) string { return text(domsnapshot.StringIndex(style[i])) }
				n.drawn, n.clear, n.pointer = word(0) == "visible" && !n.box.Empty(), number(word(1)) < 0.05, word(2) == "pointer"
				n.inset = point(number(word(3))+number(word(4)), number(word(5))+number(word(6)))
				if n.text == "" && n.tag != "html" && n.tag != "body" { // a text has its parent's styles, and those two give theirs to the window
					n.clipsX, n.clipsY, n.position = word(7) != "visible", word(8) != "visible", word(9)
				}
			}
		}
		for j, i := range d.Nodes.ContentDocumentIndex.Index {
			if holder := all[i]; holder.drawn {
				holder.adopt(read(s.Documents[d.Nodes.ContentDocumentIndex.Value[j]], holder.box.Min.Add(holder.inset)))
			}
		}
		return all[0]
	}
	t.root = read(top, image.Point{})
	return t
}

func number(css string) float64 {
	n, _ := strconv.ParseFloat(strings.TrimSuffix(css, "px"), 64) // a percentage counts as none
	return n
}

func (n *node) adopt(child *node) { n.children, child.parent = append(n.children, child), n }

func (n *node) hear(ax *accessibility.Node) {
	n.role = said(ax.Role)
	n.name = said(ax.Name)
	n.props = map[string]string{"value": said(ax.Value)}
	for _, p := range ax.Properties {
		n.props[string(p.Name)] = said(p.Value)
	}
}

// said is a value of any type, as text.
func said(v *accessibility.Value) (text string) {
	if v != nil && json.Unmarshal(v.Value, &text) != nil {
		return string(v.Value)
	}
	return text
}

// within yields the node and all below it, in reading order.
func (n *node) within(yield func(*node) bool) { n.walk(yield) }

func (n *node) walk(yield func(*node) bool) bool {
	if !yield(n) {
		return false
	}
	for _, child := range n.children {
		if !child.walk(yield) {
			return false
		}
	}
	return true
}

// upward yields the node and all above it.
func (n *node) upward(yield func(*node) bool) {
	for ; n != nil && yield(n); n = n.parent {
	}
}

func first(nodes iter.Seq[*node], wanted func(*node) bool) *node {
	for n := range nodes {
		if wanted(n) {
			return n
		}
	}
	return nil
}

func (n *node) has(attribute string) bool {
	_, ok := n.attr[attribute]
	return ok
}

func (n *node) visible() bool {
	return n.drawn && first(n.upward, func(n *node) bool { return n.clear }) == nil
}

// clipped reports whether all of a node is outside a box or frame that cuts off what it holds.
func (n *node) clipped() bool {
	box := n.box
	position := n.position
	for around := range n.parent.upward {
		frame := around.tag == "iframe"
		if !frame && (position == "fixed" || position == "absolute" && around.position == "static") || around.position == "" {
			continue // it is not laid out in that one
		}
		to := around.box
		if (frame || around.clipsX) && (box.Max.X <= to.Min.X || box.Min.X >= to.Max.X) || (frame || around.clipsY) && (box.Max.Y <= to.Min.Y || box.Min.Y >= to.Max.Y) {
			return true
		}
		position = around.position
	}
	return false
}

func tidy(text string) string { return strings.Join(strings.Fields(text), " ") }

// words are those that are drawn in a node: all, or the first few hundred bytes of whole texts.
func (n *node) words() (text string) {
	for inner := range n.within {
		if inner.drawn && inner.text != "" {
			text += " " + tidy(inner.text)
			if len(text) > 300 {
				break
			}
		}
	}
	return tidy(text)
}
