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

// tree holds the DOM nodes of a page, including those in frames and shadow roots.
type tree struct {
	root             *node
	nodes            map[cdp.BackendNodeID]*node
	frames           map[cdp.FrameID]*frame
	byElementID      map[driver.ID]*node
	address, title   string
	scrollX, scrollY float64
}

type frame struct {
	id     cdp.FrameID
	loader cdp.LoaderID
	// place is the frame's origin, or "" if that is not allowed.
	place string
	// byID indexes the nodes by their id attribute.
	byID map[string]*node
}

type node struct {
	backend  cdp.BackendNodeID
	frame    *frame
	parent   *node
	children []*node

	tag, text, value string
	attr             map[string]string
	box              image.Rectangle
	// inset is the offset of an iframe's content from the corner of its box.
	inset image.Point
	// drawn is true if the node is visible and has a size. transparent is true if its opacity is near 0.
	drawn, transparent           bool
	pointerCursor, handlesClicks bool
	// clipsX and clipsY are true if the node hides content that overflows it.
	clipsX, clipsY bool
	position       string
	checked        bool
	// role, name and props come from the accessibility tree.
	role, name string
	// props includes the key "value".
	props map[string]string
	// label is the <label> of a field, and labelled is the field of a <label>.
	label, labelled *node
	// id is set if the node is an element of the view.
	id driver.ID
}

// computedStyles lists the styles that a snapshot includes. newTree reads them by position.
var computedStyles = []string{"visibility", "opacity", "cursor", "border-left-width", "padding-left", "border-top-width",
	"padding-top", "overflow-x", "overflow-y", "position"}

// newTree builds the tree of a DOM snapshot, with boxes in pixels of the screenshot.
func newTree(s domsnapshot.CaptureSnapshotResult, scale float64) tree {
	top := s.Documents[0]
	text := func(i domsnapshot.StringIndex) string {
		if i < 0 {
			return ""
		}
		return s.Strings[i]
	}
	t := tree{nodes: map[cdp.BackendNodeID]*node{}, frames: map[cdp.FrameID]*frame{}, byElementID: map[driver.ID]*node{},
		address: text(top.DocumentURL), title: text(top.Title), scrollX: top.ScrollOffsetX, scrollY: top.ScrollOffsetY}
	point := func(x, y float64) image.Point { return image.Pt(int(math.Round(x*scale)), int(math.Round(y*scale))) }

	var read func(d *domsnapshot.DocumentSnapshot, corner image.Point) *node
	read = func(d *domsnapshot.DocumentSnapshot, corner image.Point) *node {
		f := &frame{id: cdp.FrameID(text(d.FrameID)), byID: map[string]*node{}}
		t.frames[f.id] = f
		all := make([]*node, len(d.Nodes.ParentIndex))
		for i, parent := range d.Nodes.ParentIndex {
			n := &node{
				backend: d.Nodes.BackendNodeID[i],
				frame:   f,
				tag:     strings.ToLower(text(d.Nodes.NodeName[i])),
				attr:    map[string]string{},
			}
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
				all[parent].appendChild(n)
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
			all[i].handlesClicks = true
		}
		for j, i := range d.Layout.NodeIndex {
			n := all[i]
			r := d.Layout.Bounds[j]
			at := corner.Add(point(r[0]-d.ScrollOffsetX, r[1]-d.ScrollOffsetY))
			n.box = n.box.Union(image.Rectangle{at, at.Add(point(r[2], r[3]))})
			if style := d.Layout.Styles[j]; len(style) == len(computedStyles) {
				word := func(i int) string { return text(domsnapshot.StringIndex(style[i])) }
				n.drawn = word(0) == "visible" && !n.box.Empty()
				n.transparent = cssNumber(word(1)) < 0.05
				n.pointerCursor = word(2) == "pointer"
				n.inset = point(cssNumber(word(3))+cssNumber(word(4)), cssNumber(word(5))+cssNumber(word(6)))
				// A text node reports its parent's styles, and the overflow of html and body applies to the window.
				if n.text == "" && n.tag != "html" && n.tag != "body" {
					n.clipsX = word(7) != "visible"
					n.clipsY = word(8) != "visible"
					n.position = word(9)
				}
			}
		}
		for j, i := range d.Nodes.ContentDocumentIndex.Index {
			if holder := all[i]; holder.drawn {
				holder.appendChild(read(s.Documents[d.Nodes.ContentDocumentIndex.Value[j]], holder.box.Min.Add(holder.inset)))
			}
		}
		return all[0]
	}
	t.root = read(top, image.Point{})
	return t
}

func cssNumber(css string) float64 {
	// A percentage does not parse, and counts as zero.
	n, _ := strconv.ParseFloat(strings.TrimSuffix(css, "px"), 64)
	return n
}

func (n *node) appendChild(child *node) {
	n.children = append(n.children, child)
	child.parent = n
}

func (n *node) setAccessibility(ax *accessibility.Node) {
	n.role = axText(ax.Role)
	n.name = axText(ax.Name)
	n.props = map[string]string{"value": axText(ax.Value)}
	for _, p := range ax.Properties {
		n.props[string(p.Name)] = axText(p.Value)
	}
}

// axText returns an accessibility value of any type as text.
func axText(v *accessibility.Value) (text string) {
	if v != nil && json.Unmarshal(v.Value, &text) != nil {
		return string(v.Value)
	}
	return text
}

// subtree yields the node and its descendants, in reading order.
func (n *node) subtree(yield func(*node) bool) { n.walk(yield) }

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

// ancestry yields the node and its ancestors, from the nearest.
func (n *node) ancestry(yield func(*node) bool) {
	for ; n != nil && yield(n); n = n.parent {
	}
}

func findNode(nodes iter.Seq[*node], wanted func(*node) bool) *node {
	for n := range nodes {
		if wanted(n) {
			return n
		}
	}
	return nil
}

func (n *node) hasAttr(attribute string) bool {
	_, ok := n.attr[attribute]
	return ok
}

func (n *node) visible() bool {
	return n.drawn && findNode(n.ancestry, func(n *node) bool { return n.transparent }) == nil
}

// clipped reports whether the node lies wholly outside an ancestor that hides its overflow, or outside its frame.
func (n *node) clipped() bool {
	box := n.box
	position := n.position
	for ancestor := range n.parent.ancestry {
		frame := ancestor.tag == "iframe"
		if !frame && (position == "fixed" || position == "absolute" && ancestor.position == "static") || ancestor.position == "" {
			// This ancestor is not the node's containing block, so it does not clip the node.
			continue
		}
		to := ancestor.box
		outsideX := box.Max.X <= to.Min.X || box.Min.X >= to.Max.X
		outsideY := box.Max.Y <= to.Min.Y || box.Min.Y >= to.Max.Y
		if (frame || ancestor.clipsX) && outsideX || (frame || ancestor.clipsY) && outsideY {
			return true
		}
		position = ancestor.position
	}
	return false
}

func collapseSpace(text string) string { return strings.Join(strings.Fields(text), " ") }

// visibleText returns the text drawn inside the node. It stops after the text node that passes 300 bytes.
func (n *node) visibleText() (text string) {
	for inner := range n.subtree {
		if inner.drawn && inner.text != "" {
			text += " " + collapseSpace(inner.text)
			if len(text) > 300 {
				break
			}
		}
	}
	return collapseSpace(text)
}
