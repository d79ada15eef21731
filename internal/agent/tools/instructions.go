package tools

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"bob/internal/agent"
	"bob/internal/agent/edit"
	"bob/internal/base/text"
	"bob/internal/lang"
	"bob/internal/workspace/git"
)

// CommitReader reads the files of commits. *git.Clone implements it.
type CommitReader interface {
	Files(ctx context.Context, commit string) ([]git.File, error)
	Read(ctx context.Context, file git.File) (string, error)
}

// InstructionScope says whose instructions a model gets, besides those at the top of the repository.
type InstructionScope struct {
	// Commit is where the instructions are read. They never come from a working copy, which a model can change.
	Commit string
	// User is the text of the user's own instructions.
	User string
	// Paths are files, folders or globs of the work. Every folder above one of them applies, whether or not the path exists yet.
	Paths []string
	// Touches, which may be nil, selects further files of the commit whose folders apply.
	Touches func(path string) bool
}

const (
	// maxInstructionBytes limits the text of all instruction files together.
	maxInstructionBytes = 24_000
	// minInstructionBytes is the least of a file that is worth showing. With less room, a file is only named.
	minInstructionBytes = 1000
	// maxInstructionFiles limits the files that are read, and maxSkills the skills that are listed.
	maxInstructionFiles = 12
	maxSkills           = 40
	maxLinkHops         = 4
)

// Instructions returns, as Markdown for a prompt of at most promptBytes, the user's instructions, the AGENTS.md or else
// CLAUDE.md of each folder in scope, and a list of the repository's skills. It returns "" if there are none.
// The same commit and scope always give the same text.
func Instructions(ctx context.Context, repo CommitReader, scope InstructionScope, promptBytes int) (string, error) {
	files, err := repo.Files(ctx, scope.Commit)
	if err != nil {
		return "", err
	}
	tree := commitTree{repo: repo, files: make(map[string]git.File, len(files))}
	for _, f := range files {
		tree.files[f.Path] = f
	}
	paths := slices.Sorted(maps.Keys(tree.files))

	var documents []document
	if user := strings.TrimSpace(scope.User); user != "" {
		documents = append(documents, document{title: "The user's own instructions", text: user})
	}
	queue := instructionFiles(paths, scope)
	seen := map[string]bool{}
	for ; len(queue) > 0 && len(seen) < maxInstructionFiles; queue = queue[1:] {
		target, content, err := tree.read(ctx, queue[0])
		if err != nil {
			return "", err
		}
		if content != "" && !seen[target] {
			documents = append(documents, document{title: "The repository's " + text.Line(queue[0], 300), path: queue[0], text: content})
			queue = slices.Insert(queue, 1, tree.imports(target, content)...)
		}
		seen[target] = true
	}
	sections := renderDocuments(documents, queue, min(maxInstructionBytes, max(promptBytes/6, minInstructionBytes)))

	skills, err := tree.skills(ctx, paths, promptBytes/20)
	if skills != "" {
		sections = append(sections, "# The repository's skills\n\nRead a skill's file if it fits your task.\n\n"+skills)
	}
	return strings.Join(sections, "\n\n"), err
}

// instructionFiles returns the instruction file of each folder in scope, from the top down.
func instructionFiles(paths []string, scope InstructionScope) []string {
	inScope := map[string]bool{".": true}
	addFolders := func(name string) {
		for ; name != "/" && !inScope[name]; name = path.Dir(name) {
			inScope[name] = true
		}
	}
	for _, name := range scope.Paths {
		addFolders(path.Clean(name))
	}
	byFolder := map[string]string{}
	for _, name := range paths {
		if scope.Touches != nil && scope.Touches(name) {
			addFolders(name)
		}
		folder := path.Dir(name)
		isAgents := strings.EqualFold(path.Base(name), "AGENTS.md")
		isClaude := strings.EqualFold(path.Base(name), "CLAUDE.md")
		if isClaude && path.Base(folder) == ".claude" {
			folder = path.Dir(folder)
		}
		hasAgents := strings.EqualFold(path.Base(byFolder[folder]), "AGENTS.md")
		if (isAgents || isClaude) && !hasAgents && !lang.IsForeign(name) {
			byFolder[folder] = name
		}
	}
	folders := slices.DeleteFunc(slices.Collect(maps.Keys(byFolder)), func(folder string) bool { return !inScope[folder] })
	depth := func(folder string) int { return strings.Count(path.Join(folder, "file"), "/") }
	slices.SortFunc(folders, func(a, b string) int { return cmp.Or(depth(a)-depth(b), strings.Compare(a, b)) })
	var names []string
	for _, folder := range folders {
		names = append(names, byFolder[folder])
	}
	return names
}

// document is one file of instructions. The user's own has no path, since no model can open it.
type document struct{ title, path, text string }

// renderDocuments returns a section for each document that fits into maxBytes, and one that names the rest and the unread files.
// Short documents are shown whole, and the long ones share what is left, so that none crowds out another.
func renderDocuments(documents []document, unread []string, maxBytes int) (sections []string) {
	shown := min(len(documents), max(maxBytes/minInstructionBytes, 2))
	var sizes []int
	for _, d := range documents[:shown] {
		sizes = append(sizes, len(d.text))
	}
	slices.Sort(sizes)
	share := maxBytes
	for i, size := range sizes {
		share = maxBytes / (len(sizes) - i)
		if size > share {
			break
		}
		maxBytes -= size
	}
	for _, d := range documents[:shown] {
		sections = append(sections, "# "+d.title+"\n\n"+agent.Quote(text.Clip(d.text, share)))
	}
	var named []string
	for _, d := range documents[shown:] {
		named = append(named, d.path)
	}
	if named = append(named, unread...); len(named) > 0 {
		sections = append(sections, "Before you work in its folder, read: "+text.Line(text.List(named, 20), 1500))
	}
	return sections
}

// commitTree is the files of one commit, by path.
type commitTree struct {
	repo  CommitReader
	files map[string]git.File
}

// read returns a file's text, and its path after following links within the commit.
// The text is empty for a binary file, and for a link that leads anywhere else.
func (t commitTree) read(ctx context.Context, name string) (target, content string, err error) {
	for range maxLinkHops {
		f, exists := t.files[name]
		if !exists {
			break
		}
		content, err := t.repo.Read(ctx, f)
		if err != nil || f.Mode != git.Link {
			decoded, _ := edit.View([]byte(content))
			return name, strings.TrimSpace(decoded), err
		}
		if path.IsAbs(content) {
			break
		}
		name = path.Join(path.Dir(name), content)
	}
	return name, "", nil
}

var importMark = regexp.MustCompile(`(?:^|\s)@([\w./-]+\.md)\b`)

// imports returns the Markdown files of the commit that a file includes, by writing @path.
func (t commitTree) imports(name, content string) (imported []string) {
	for _, match := range importMark.FindAllStringSubmatch(content, maxInstructionFiles) {
		if f, exists := t.files[path.Join(path.Dir(name), match[1])]; exists {
			imported = append(imported, f.Path)
		}
	}
	return imported
}

// skillFile matches a skill in the folder of any coding agent, such as .agents/skills or .claude/skills.
var skillFile = regexp.MustCompile(`(?:^|/)\.[\w-]+/skills?/(?:[^/]+/)+SKILL\.md$|^skills/[^/]+/SKILL\.md$`)

// skills returns a line for each skill, up to about maxBytes. A skill that is there for several agents is listed once.
func (t commitTree) skills(ctx context.Context, paths []string, maxBytes int) (string, error) {
	var lines, unlisted []string
	seen := map[string]bool{}
	for _, name := range paths {
		folder := path.Base(path.Dir(name))
		if path.Base(name) != "SKILL.md" || !skillFile.MatchString(name) || lang.IsForeign(name) || seen[folder] {
			continue
		}
		seen[folder] = true
		if len(lines) == maxSkills || maxBytes <= 0 {
			unlisted = append(unlisted, name)
			continue
		}
		_, content, err := t.read(ctx, name)
		if err != nil {
			return "", err
		}
		line := fmt.Sprintf("- %s (%s): %s", text.Line(cmp.Or(frontMatter(content, "name"), folder), 80), text.Line(name, 300),
			text.Line(frontMatter(content, "description"), 300))
		lines = append(lines, line)
		maxBytes -= len(line)
	}
	if len(unlisted) > 0 {
		lines = append(lines, "- Also: "+text.Line(text.List(unlisted, 10), 800))
	}
	return strings.Join(lines, "\n"), nil
}

// frontMatter returns a field of a Markdown file's header, with its indented lines.
// It uses no YAML parser, because many descriptions have an unquoted colon, which agents accept.
func frontMatter(content, field string) string {
	header, hasHeader := strings.CutPrefix(text.LF(content), "---\n")
	header, _, _ = strings.Cut(header, "\n---")
	match := regexp.MustCompile(`(?m)^` + field + `: *(?:[|>][+-]?)?(.*(?:\n[ \t]+.*)*)`).FindStringSubmatch(header)
	if !hasHeader || match == nil {
		return ""
	}
	return strings.Trim(strings.TrimSpace(match[1]), `"'`)
}

// IsInstructionFile reports whether a file has the name of a folder's instructions, or of a skill.
func IsInstructionFile(name string) bool {
	return slices.Contains([]string{"agents.md", "claude.md", "skill.md"}, strings.ToLower(path.Base(name)))
}
