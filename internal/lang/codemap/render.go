package codemap

import (
	"cmp"
	"fmt"
	"strings"
)

// render gives each folder with something to show a line, and each described
// file a line beneath that:
//
//	./ go.mod cmd/(2) +3 files
//	shop/ cart_test.go
//	  cart.go: Cart, Cart.Add, Total
//
// It also returns whether any file goes unnamed.
func render(root *folder) (text string, partial bool) {
	var r renderer
	text, _ = r.folder(root)
	return text, r.partial
}

type renderer struct {
	partial bool
	// last is the last file that a folder left for its parent to account for.
	last *file
}

// folder returns the lines of a folder and those beneath it, and how many files it leaves for its parent to account for.
func (r *renderer) folder(d *folder) (text string, rest int) {
	var line, described, below strings.Builder
	var lone *file // the one file left, if rest is 1
	for _, f := range d.files {
		switch f.detail {
		case omitted:
			rest++
			lone = f
		case listed:
			line.WriteString(" " + f.label)
		default:
			described.WriteString("  " + f.label + ": " + f.summary[f.detail] + "\n")
		}
	}
	for _, sub := range d.folders {
		text, n := r.folder(sub)
		below.WriteString(text)
		if sub.counted && n > 0 {
			fmt.Fprintf(&line, " %s(%d)", strings.TrimPrefix(sub.label, d.label), n)
			r.partial = true
		} else if n > 0 {
			rest += n
			lone = r.last
		}
	}
	if line.Len()+described.Len() == 0 && (d.label != "" || rest == 0) {
		r.last = lone
		return below.String(), rest
	}
	if rest == 1 {
		line.WriteString(" " + strings.TrimPrefix(lone.folder, d.label) + lone.label)
	} else if rest > 1 {
		fmt.Fprintf(&line, " +%d files", rest)
		r.partial = true
	}
	return cmp.Or(d.label, "./") + line.String() + "\n" + described.String() + below.String(), 0
}
