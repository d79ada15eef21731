package git

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"bob/internal/workspace/git/attributes"
)

// conversions are the attributes by which git itself converts a file between a commit and a checkout.
var conversions = []string{"text", "crlf", "eol", "ident", "working-tree-encoding"}

// noAttributes starts the info/attributes of every repository of bob's, which overrides any .gitattributes that a worker could write.
// With it no filter or driver runs, no file can be hidden from a diff, and only the lines after it convert a file. The
// empty macros keep a worker's macros of those names from adding to such a line.
const noAttributes = "[attr]text\n[attr]crlf\n[attr]eol\n[attr]ident\n[attr]working-tree-encoding\n" +
	"* !text !crlf !eol !ident !working-tree-encoding -filter !diff !merge !conflict-marker-size\n"

// unconvertedAttributes is the info/attributes of a run that recorded no view. Its submodules are not converted either.
const unconvertedAttributes = "* -text -filter -ident -working-tree-encoding !eol !diff !merge !conflict-marker-size\n"

// keepBytes are the attributes of a file that is not converted.
const keepBytes = " -text -ident !working-tree-encoding\n"

// trustedAttributes returns the info/attributes with which git converts files as a commit's attribute files say.
//
// Two kinds of the commit's files keep their bytes. One under a filter must, because the conversions apply to its
// filtered content. And one that was never normalised would count as changed without being touched.
func (c *Clone) trustedAttributes(ctx context.Context, files []File, sources map[string]string, filters Filters) (string, error) {
	rules := attributes.Parse(sources).Only(conversions...)
	if rules.Empty() {
		return noAttributes, nil
	}
	var unconverted []string
	var doubtful []File
	for _, f := range files {
		values := rules.Of(f.Path)
		isGiven := func(name string) bool { return values[name] != "" && values[name] != attributes.Unset }
		isText := values["text"] != attributes.Unset && (isGiven("text") || isGiven("crlf") || isGiven("eol"))
		isRewritten := isGiven("ident") || isGiven("working-tree-encoding")
		switch {
		case !f.Mode.Regular() || !isText && !isRewritten:
		case filters.Of(f.Path) != "":
			unconverted = append(unconverted, f.Path)
		case isRewritten || values["text"] != "auto":
			// With text=auto, git itself leaves alone a file that was committed with CRLF.
			doubtful = append(doubtful, f)
		}
	}
	var b strings.Builder
	b.WriteString(noAttributes + rules.Text())
	unnormalised, err := c.unnormalised(ctx, b.String(), doubtful)
	for _, name := range append(unconverted, unnormalised...) {
		b.WriteString(attributes.Literal(name) + keepBytes)
	}
	return b.String(), err
}

// unnormalised lists the files that git, under the given attributes, sees as changed when it has just checked them out.
func (c *Clone) unnormalised(ctx context.Context, infoAttributes string, files []File) ([]string, error) {
	if len(files) == 0 {
		return nil, nil
	}
	scratch, err := os.MkdirTemp(c.dir, "normalised")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	borrower, err := c.borrower(scratch, infoAttributes)
	w := borrower.Worktree(filepath.Join(scratch, "files"), filepath.Join(scratch, "index"))
	if err := errors.Join(err, os.Mkdir(w.Dir, 0o700)); err != nil {
		return nil, err
	}
	if err := c.updateIndex(ctx, w.git, files); err != nil {
		return nil, err
	}
	// The index gets no file times, so git has to compare the contents.
	if err := w.git.exec(ctx, "checkout-index", "--all", "--force"); err != nil {
		return nil, err
	}
	return w.git.list(ctx, "ls-files", "-z", "--modified")
}

// borrower returns a clone that has this one's objects, other attributes, and no tags. It keeps its own files in the folder scratch.
func (c *Clone) borrower(scratch, infoAttributes string) (*Clone, error) {
	b := &Clone{dir: c.dir, git: isolated(filepath.Join(scratch, ".git")), user: c.user, attributes: infoAttributes}
	return b, writeGitDir(scratch, b.gitDirFiles())
}
