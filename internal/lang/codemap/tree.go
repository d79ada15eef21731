package codemap

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"bob/internal/base/text"
)

// detail is how much the map says about a file.
type detail int

const (
	omitted detail = iota
	listed
	mainNames
	allNames
	publicSignatures // and the names of the rest
	signatures
)

type file struct {
	path, label string
	folder      string // its label
	near        bool
	minor       bool // a test, or somebody else's code
	helper      bool // minor, but shared by tests
	detail      detail
	read        bool
	summary     map[detail]string // from mainNames up, if the file declares anything
}

type folder struct {
	label   string // the whole path, ending in a slash
	depth   int
	files   []*file
	folders []*folder
	near    bool // a near file is somewhere beneath
	minor   bool
	counted bool // named in its parent's line, unless it has a line of its own

	size, nearFiles int  // beneath, at any depth
	code            bool // not all of them are data
}

// tree is a repository's folders, and lists of its parts in order of interest.
type tree struct {
	root                 *folder
	near, neighbours     []*file
	loners               []*file // in folders so small that names say more than a count
	helpers              []*file
	nearFolders, folders []*folder
	nearCode             bool
}

var minorPath = regexp.MustCompile(`(^|/)(tests?|__tests__|testdata|fixtures|vendor|_vendor|node_modules|third_party|\.[^/]+)/` +
	`|(^|/)(test_[^/]*|conftest)\.py$|_test\.\w+$|\.(test|spec|min)\.\w+$|Tests?\.java$`)

var (
	helperPath = regexp.MustCompile(`(^|/)(conftest\.py|(\w+_)?(common|helpers?|utils?)_test\.go)$` +
		`|(^|/)(tests?|__tests__)/(common/mod|common|helpers?|utils?)\.\w+$`)
	foreignPath = regexp.MustCompile(`(^|/)(testdata|_?vendor|node_modules|third_party)/`)
	// Data is listed, since code may be in a language that has no reader here.
	dataName = regexp.MustCompile(`(?i)\.(pot?|mo|json|ya?ml|toml|xml|csv|tsv|txt|md|rst|snap|golden|png|jpe?g|gif|svg|ico|webp|woff2?|ttf|pdf)$`)
)

// manyFiles is the most that a folder of data may hold and still be listed.
const manyFiles = 12

func newTree(paths []string, near func(string) bool) tree {
	if near == nil || !slices.ContainsFunc(paths, near) {
		near = func(string) bool { return true }
	}
	t := tree{root: &folder{}}
	folders := map[string]*folder{"": t.root}
	var folderAt func(dir string, near bool) *folder
	folderAt = func(dir string, near bool) *folder {
		d, known := folders[dir]
		if dir == "" || known && (d.near || !near) {
			return d
		}
		above, name := path.Split(strings.TrimSuffix(dir, "/"))
		parent := folderAt(above, near)
		if !known {
			d = &folder{label: parent.label + label(name) + "/", minor: minorPath.MatchString(dir)}
			folders[dir], parent.folders = d, append(parent.folders, d)
		}
		d.near = near
		return d
	}
	for _, p := range paths {
		dir, name := path.Split(p)
		f := &file{path: p, label: label(name), near: near(p)}
		d := folderAt(dir, f.near)
		f.folder = d.label
		f.minor = d.minor || minorPath.MatchString(name)
		f.helper = f.minor && helperPath.MatchString(p) && !foreignPath.MatchString(p)
		t.nearCode = t.nearCode || f.near && !dataName.MatchString(name)
		d.files = append(d.files, f)
	}
	t.root.measure()
	t.collect(t.root)

	// The lists are now shallowest first, which stable sorting keeps.
	for _, files := range [][]*file{t.near, t.neighbours} {
		slices.SortStableFunc(files, func(a, b *file) int { return cmp.Compare(a.rank(), b.rank()) })
	}
	slices.SortStableFunc(t.folders, func(a, b *folder) int { return cmp.Compare(a.rank(), b.rank()) })
	t.nearFolders = slices.DeleteFunc(slices.Clone(t.folders), func(d *folder) bool { return !d.near })
	return t
}

func (d *folder) measure() {
	d.size = len(d.files)
	for _, f := range d.files {
		d.code = d.code || !dataName.MatchString(f.path)
		if f.near {
			d.nearFiles++
		}
	}
	for _, sub := range d.folders {
		sub.measure()
		d.size = d.size + sub.size
		d.nearFiles = d.nearFiles + sub.nearFiles
		d.code = d.code || sub.code
	}
}

// bulk says whether a count is all that is worth saying of a folder: it holds
// much data, and the work is neither on a few of its files nor on data alone.
func (t *tree) bulk(d *folder) bool {
	return !d.code && d.size > manyFiles && (d.nearFiles == 0 || d.nearFiles > manyFiles && t.nearCode)
}

// collect fills t's lists, breadth first. On the way it joins up folders that
// hold only one other, such as src/main/java.
func (t *tree) collect(root *folder) {
	for queue := []*folder{root}; len(queue) > 0; queue = queue[1:] {
		d := queue[0]
		hasNear := slices.ContainsFunc(d.files, func(f *file) bool { return f.near })
		for _, f := range d.files {
			if f.helper {
				t.helpers = append(t.helpers, f)
			}
			switch {
			case f.near:
				t.near = append(t.near, f)
			case hasNear:
				t.neighbours = append(t.neighbours, f)
			case len(d.files) <= 2 && len(d.folders) == 0 && !d.minor:
				t.loners = append(t.loners, f)
			}
		}
		for i, sub := range d.folders {
			for len(sub.files) == 0 && len(sub.folders) == 1 {
				sub = sub.folders[0]
			}
			sub.depth, d.folders[i] = d.depth+1, sub
			if !d.minor || sub.near { // the inside of testdata or vendor is noise
				t.folders = append(t.folders, sub)
			}
			if !t.bulk(sub) {
				queue = append(queue, sub)
			}
		}
	}
}

func (f *file) rank() int {
	switch {
	case f.minor:
		return 2
	case languageOf(f.path) == nil:
		return 1
	}
	return 0
}

func (d *folder) rank() int {
	if d.minor && d.depth > 1 {
		return d.depth + 3
	}
	return d.depth
}

// label is a name made safe to show, in quotes if it could pass for two.
func label(name string) string {
	name = text.Line(name, 100)
	if strings.Contains(name, " ") {
		return strconv.Quote(name)
	}
	return name
}
