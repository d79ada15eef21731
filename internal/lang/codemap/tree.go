package codemap

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"bob/internal/base/text"
	"bob/internal/lang"
)

// detail is how much the map says about a file.
type detail int

const (
	omitted detail = iota
	// listed shows the file's name.
	listed
	// mainNames and allNames add the names of a few of its declarations, and of all.
	mainNames
	allNames
	// publicSignatures shows the signatures of what is public, and the names of the rest.
	publicSignatures
	signatures
)

type file struct {
	path string
	// label and folder are the names of the file and its folder, as the map shows them.
	label, folder string
	// near is set if the work at hand concerns the file.
	near bool
	// minor is set for a test, or somebody else's code. helper is set if such a file is shared by tests.
	minor, helper bool
	detail        detail
	read          bool
	// summary has the text for each detail from mainNames up. It is nil if the file declares nothing.
	summary map[detail]string
}

type folder struct {
	// label is the whole path, ending in a slash.
	label   string
	depth   int
	files   []*file
	folders []*folder
	// near is set if a near file is somewhere beneath.
	near bool
	// minor is set if the folder is for tests or somebody else's code, or is in one that is.
	minor bool
	// counted is set if the folder is named in its parent's line, unless it has a line of its own.
	counted bool

	// size and nearFiles count the files beneath, at any depth. hasCode is set if not all of them are data.
	size, nearFiles int
	hasCode         bool
}

// tree is a repository's folders, and lists of its parts in order of interest.
type tree struct {
	root *folder
	// neighbours are the other files in the folders of near ones.
	near, neighbours []*file
	// inSmallFolders are the files of folders so small that their names say more than a count.
	inSmallFolders       []*file
	helpers              []*file
	nearFolders, folders []*folder
	// nearCode is set if any near file is not data.
	nearCode bool
}

var (
	testFolder     = regexp.MustCompile(`^(tests?|__tests__|testdata|fixtures)$`)
	vendoredFolder = regexp.MustCompile(`^(testdata|_?vendor|third_party)$`)
	// dataName lists data and not code, since code may be in a language that bob does not know.
	dataName = regexp.MustCompile(`(?i)\.(pot?|mo|json|ya?ml|toml|xml|csv|tsv|txt|md|rst|snap|golden|png|jpe?g|gif|svg|ico|webp|woff2?|ttf|pdf)$`)
)

// isForeignFolder reports whether a folder of this name contains somebody else's code.
func isForeignFolder(name string) bool {
	return vendoredFolder.MatchString(name) || lang.IsDependencyFolder(name)
}

func isMinorFolder(name string) bool {
	return testFolder.MatchString(name) || isForeignFolder(name) || strings.HasPrefix(name, ".")
}

func isMinorFile(name string) bool { return lang.IsTest(name) || strings.Contains(name, ".min.") }

// maxDataFiles is the most that a folder of data may contain and still be listed.
const maxDataFiles = 12

func newTree(paths []string, near func(string) bool) tree {
	if near == nil || !slices.ContainsFunc(paths, near) {
		near = func(string) bool { return true }
	}
	t := tree{root: &folder{}}
	folders := map[string]*folder{"": t.root}
	// folderAt returns the folder of a path, which it creates if need be, and marks as near if a near file is in it.
	var folderAt func(dir string, near bool) *folder
	folderAt = func(dir string, near bool) *folder {
		d, known := folders[dir]
		if dir == "" || known && (d.near || !near) {
			return d
		}
		above, name := path.Split(strings.TrimSuffix(dir, "/"))
		parent := folderAt(above, near)
		if !known {
			d = &folder{label: parent.label + label(name) + "/", minor: parent.minor || isMinorFolder(name)}
			folders[dir] = d
			parent.folders = append(parent.folders, d)
		}
		d.near = near
		return d
	}
	for _, p := range paths {
		dir, name := path.Split(p)
		f := &file{path: p, label: label(name), near: near(p)}
		d := folderAt(dir, f.near)
		f.folder = d.label
		f.minor = d.minor || isMinorFile(name)
		f.helper = f.minor && lang.IsTestHelper(p) && !slices.ContainsFunc(strings.Split(dir, "/"), isForeignFolder)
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

// measure counts the files beneath a folder and its subfolders.
func (d *folder) measure() {
	d.size = len(d.files)
	for _, f := range d.files {
		d.hasCode = d.hasCode || !dataName.MatchString(f.path)
		if f.near {
			d.nearFiles++
		}
	}
	for _, sub := range d.folders {
		sub.measure()
		d.size += sub.size
		d.nearFiles += sub.nearFiles
		d.hasCode = d.hasCode || sub.hasCode
	}
}

// isBulkData reports whether a count is all that is worth saying of a folder: it contains
// much data, and the work is neither on a few of its files nor on data alone.
func (t *tree) isBulkData(d *folder) bool {
	return !d.hasCode && d.size > maxDataFiles && (d.nearFiles == 0 || d.nearFiles > maxDataFiles && t.nearCode)
}

// collect fills t's lists, breadth first. On the way it joins up folders that
// contain only one other, such as src/main/java.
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
				t.inSmallFolders = append(t.inSmallFolders, f)
			}
		}
		for i, sub := range d.folders {
			for len(sub.files) == 0 && len(sub.folders) == 1 {
				sub = sub.folders[0]
			}
			sub.depth = d.depth + 1
			d.folders[i] = sub
			// The folders inside testdata or vendor are noise.
			if !d.minor || sub.near {
				t.folders = append(t.folders, sub)
			}
			if !t.isBulkData(sub) {
				queue = append(queue, sub)
			}
		}
	}
}

// rank returns a number that is lowest for the files that are most worth showing.
func (f *file) rank() int {
	switch {
	case f.minor:
		return 2
	case !lang.HasOutline(f.path):
		return 1
	}
	return 0
}

// rank returns a number that is lowest for the folders that are most worth showing.
func (d *folder) rank() int {
	if d.minor && d.depth > 1 {
		return d.depth + 3
	}
	return d.depth
}

// label returns a name made safe to show, in quotes if it could pass for two.
func label(name string) string {
	name = text.Line(name, 100)
	if strings.Contains(name, " ") {
		return strconv.Quote(name)
	}
	return name
}
