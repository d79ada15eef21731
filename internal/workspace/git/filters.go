package git

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"bob/internal/base/text"
	"bob/internal/record/journal"
	"bob/internal/workspace/git/attributes"
)

// LFS is the name of Git LFS's filter.
const LFS = "lfs"

// Filters says which files the user's git passes through a filter, such as git-crypt's, when it commits them. bob runs no
// filter, so it must not commit new content in those files. The zero value has no filters.
type Filters struct {
	settings journal.FilterSettings
	// sources maps the paths of the commit's attribute files to their content.
	sources map[string]string
	// rules has the alternative readings of the attributes. A file is under a filter if any of them says so.
	rules []attributes.Rules
	// files has the commit's files that are under a filter, by their paths, and lfsPointers has the ids of those in LFS.
	files       map[string]File
	lfsPointers map[string]bool
}

func newFilters(settings journal.FilterSettings, sources map[string]string, files []File) Filters {
	f := Filters{settings: settings, sources: sources, files: map[string]File{}, lfsPointers: map[string]bool{}}
	f.rules = f.parse(sources)
	for _, file := range files {
		filter := f.Of(file.Path)
		if filter != "" && file.Mode.Regular() {
			f.files[file.Path] = file
			f.lfsPointers[file.ID] = f.lfsPointers[file.ID] || filter == LFS
		}
	}
	return f
}

// parse returns the readings of some attribute files that name a filter. The first is without the user's own files,
// which can therefore put a file under a filter but cannot take it out.
func (f Filters) parse(sources map[string]string) (readings []attributes.Rules) {
	committed := attributes.Parse(sources)
	all := []attributes.Rules{committed}
	if f.settings.Global+f.settings.Local != "" {
		all = append(all, committed.Between(f.settings.Global, f.settings.Local))
	}
	for _, rules := range all {
		rules = rules.Only("filter")
		if f.settings.IgnoreCase {
			rules = rules.IgnoringCase()
		}
		if slices.ContainsFunc(rules.Values("filter"), f.isRequired) {
			readings = append(readings, rules)
		}
	}
	return readings
}

func (f Filters) isRequired(filter string) bool {
	isName := filter != "" && filter != attributes.Set && filter != attributes.Unset
	return isName && !slices.Contains(f.settings.Optional, filter)
}

// Of returns the name of the filter that a file is under, or "". The file need not exist.
func (f Filters) Of(file string) string {
	for _, rules := range f.rules {
		if filter := rules.Of(file)["filter"]; f.isRequired(filter) {
			return filter
		}
	}
	return ""
}

// Empty reports whether no file can be under a filter.
func (f Filters) Empty() bool { return len(f.rules) == 0 }

// Files lists the commit's files that are under a filter.
func (f Filters) Files() []string { return slices.Sorted(maps.Keys(f.files)) }

// alteredBy reports whether new content in an attribute file would change the rules about filters.
func (f Filters) alteredBy(file, content string) bool {
	sameText := func(a, b attributes.Rules) bool { return a.Text() == b.Text() }
	return !slices.EqualFunc(f.rules, f.parseWith(map[string]string{file: content}), sameText)
}

func (f Filters) parseWith(edited map[string]string) []attributes.Rules {
	sources := map[string]string{}
	maps.Copy(sources, f.sources)
	maps.Copy(sources, edited)
	return f.parse(sources)
}

// allows reports whether a file under a filter has content that the user's filter has made: either what the commit has
// at that path, or an LFS pointer, which is valid at any path.
func (f Filters) allows(file File, filter string) bool {
	return file.Mode.Regular() && (f.files[file.Path].ID == file.ID || filter == LFS && f.lfsPointers[file.ID])
}

// Refusal returns why a file cannot be created or changed, or "" if it can.
func (f Filters) Refusal(file string) string {
	name := text.Line(file, 300)
	switch filter := f.Of(file); filter {
	case "":
		return ""
	case LFS:
		return name + " belongs in Git LFS, and bob cannot store anything there"
	default:
		return fmt.Sprintf("%s is under the git filter %q, which bob does not run, so it would be committed in the clear",
			name, text.Line(filter, 60))
	}
}

// Filters returns the filters of the commit that the clone trusts.
func (c *Clone) Filters() Filters { return c.filters }

// Filters returns the filters of one of the user's commits, and all its files. It fails if a partial clone lacks a part of the commit.
func (u UserRepo) Filters(ctx context.Context, commit string, settings journal.FilterSettings) (Filters, []File, error) {
	reader := &Clone{git: u.local()}
	files, sources, err := reader.attributeFiles(ctx, commit)
	return newFilters(settings, sources, files), files, err
}

// attributeFiles returns the files of a commit, and the content of its attribute files by their paths. The commit may be empty.
func (c *Clone) attributeFiles(ctx context.Context, commit string) (files []File, sources map[string]string, err error) {
	if commit == "" {
		return nil, nil, nil
	}
	files, err = c.Files(ctx, commit)
	sources = map[string]string{}
	for _, f := range files {
		if err == nil && isAttributeFile(f.Path) && f.Mode.Regular() {
			sources[f.Path], err = c.Read(ctx, f)
		}
	}
	return files, sources, err
}

func isAttributeFile(name string) bool { return path.Base(name) == attributes.FileName }

// filterSettings reads what the user has said about filters outside their commits.
func (u UserRepo) filterSettings(ctx context.Context) (s journal.FilterSettings, err error) {
	if u.GitDir == "" {
		return s, nil
	}
	config := func(args ...string) string {
		value, configErr := withUserConfig(u.Root).line(ctx, append([]string{"config"}, args...)...)
		if configErr != nil && !isExitOne(configErr) {
			err = configErr
		}
		return value
	}
	s.Optional = strings.Fields(config("--get-all", "bob.optionalFilter"))
	s.IgnoreCase = config("--type=bool", "--get", "core.ignoreCase") == "true"
	global := config("--type=path", "--get", "core.attributesFile")
	switch xdg := os.Getenv("XDG_CONFIG_HOME"); {
	case global == "" && xdg != "":
		global = filepath.Join(xdg, "git", "attributes")
	case global == "":
		global = filepath.Join(os.Getenv("HOME"), ".config", "git", "attributes")
	case !filepath.IsAbs(global):
		global = filepath.Join(u.Root, global)
	}
	s.Global = readFilterLines(global)
	s.Local = readFilterLines(filepath.Join(u.GitDir, "info", "attributes"))
	return s, err
}

// readFilterLines returns what an attribute file says about filters. Like git, it ignores a file that it cannot read.
func readFilterLines(file string) string {
	content, _ := os.ReadFile(file)
	return attributes.Parse(map[string]string{attributes.FileName: string(content)}).Only("filter").Text()
}
