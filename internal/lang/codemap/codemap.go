// Package codemap draws a small map of a repository for a model's first prompt,
// to save the calls that it would spend on looking around. Start reading at [Build].
package codemap

import (
	"cmp"
	"io/fs"
	"slices"
	"sort"
)

const legend = "(Not all is shown: dir/(N) is a folder of N files, and +N counts what was left out.)\n"

// Build maps files, the sorted paths of a repository, in at most budget bytes.
// Room goes first to the files that near accepts and their declarations, then to
// their neighbours and the root, then to counts of the other folders. If near is
// nil or accepts nothing, every file is near.
func Build(fsys fs.FS, files []string, near func(path string) bool, budget int) string {
	t := newTree(files, near)
	m := mapper{root: t.root, source: source{fsys: fsys}, room: budget}
	explain := budget >= 5*len(legend)
	if explain {
		m.room -= len(legend)
	}

	// The overview comes first. Each part gets a percentage of the room, so that none crowds out another.
	m.count(t.nearFolders, 20)
	m.show(t.near, listed, 30)
	m.show(t.near, mainNames, 30)
	m.show(t.neighbours, listed, 8)
	m.show(t.root.files, listed, 6)
	m.count(t.folders, 10)
	m.show(t.helpers, listed, 3)
	m.show(t.helpers, mainNames, 5)
	// Whatever still fits follows, the nearest first.
	major := slices.DeleteFunc(slices.Clone(t.near), func(f *file) bool { return f.minor })
	for level := listed; level <= publicSignatures; level++ {
		m.show(major, level, 100)
	}
	m.show(t.near, listed, 100)
	m.show(t.neighbours, listed, 100)
	m.show(t.root.files, listed, 100)
	m.count(t.folders, 100)
	if !slices.ContainsFunc(major, func(f *file) bool { return f.summary != nil && f.detail < publicSignatures }) {
		m.show(major, signatures, 100)
	}
	m.show(t.neighbours, mainNames, 100)
	m.show(t.inSmallFolders, listed, 100)

	text, partial := render(t.root)
	if partial && explain {
		text += legend
	}
	if len(text) > budget {
		return ""
	}
	return text
}

// mapper adds detail to a tree while its text fits in room bytes.
type mapper struct {
	root   *folder
	source source
	room   int
}

// show raises files by one level of detail, to level, using at most a
// percentage of the room.
func (m *mapper) show(files []*file, level detail, percent int) {
	var next []*file
	for _, f := range files {
		if f.detail != level-1 {
			continue
		}
		if level > listed {
			m.source.describe(f)
		}
		if level == listed || f.summary != nil {
			next = append(next, f)
		}
	}
	// The shortest go first, or one large file would block the rest.
	if level > mainNames {
		slices.SortStableFunc(next, func(a, b *file) int { return cmp.Compare(len(a.summary[level]), len(b.summary[level])) })
	}
	m.fit(len(next), percent, func(i int, on bool) {
		next[i].detail = level - 1
		if on {
			next[i].detail = level
		}
	})
}

// count names folders with their sizes, using at most a percentage of the room.
func (m *mapper) count(folders []*folder, percent int) {
	next := slices.DeleteFunc(slices.Clone(folders), func(d *folder) bool { return d.counted })
	m.fit(len(next), percent, func(i int, on bool) { next[i].counted = on })
}

// fit turns on as many of n additions as there is room for, from the first.
func (m *mapper) fit(n, percent int, set func(i int, on bool)) {
	// Each addition needs at least a byte.
	n = min(n, max(m.room, 0))
	if n == 0 {
		return
	}
	before, _ := render(m.root)
	limit := len(before) + min(m.room-len(before), m.room*percent/100)
	try := func(k int) (fits bool) {
		for i := range n {
			set(i, i < k)
		}
		text, _ := render(m.root)
		return len(text) <= limit
	}
	allFit := try(n)
	if !allFit {
		try(sort.Search(n, func(i int) bool { return !try(i + 1) }))
	}
}
