package cli

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/spf13/cobra"
)

var projectFiles = os.DirFS("../../..")

var (
	fencedBlock = regexp.MustCompile("(?ms)^ *```.*?^ *```")
	codeSpan    = regexp.MustCompile("`([^`]+)`")
	heading     = regexp.MustCompile(`(?m)^#+ (.+)$`)
	link        = regexp.MustCompile(`\]\(([^)\s:]+)\)`) // a web address has a colon
	punctuation = regexp.MustCompile(`[^\pL\pN _-]`)
	commandLine = regexp.MustCompile(`(?m)^ *(?:\$ )?bob ([a-z][^#|\n]*)`)
	quoted      = regexp.MustCompile(`"[^"]*"|'[^']*'`)
	sourcePath  = regexp.MustCompile(`(?:^|[\s(` + "`" + `])(?:\./)?((?:internal|e2e)/[\w/.-]*\w)`)
)

// manualPages returns the text of each page of the manual, by its path.
func manualPages(t *testing.T) map[string]string {
	t.Helper()
	names, err := doublestar.Glob(projectFiles, "{*.md,docs/**/*.md}")
	if err != nil || len(names) == 0 {
		t.Fatalf("no pages were found: %v", err)
	}
	pages := map[string]string{}
	for _, name := range names {
		content, err := fs.ReadFile(projectFiles, name)
		if err != nil {
			t.Fatal(err)
		}
		pages[name] = string(content)
	}
	return pages
}

// anchors returns the anchor of each heading, as GitHub makes them.
func anchors(page string) (all []string) {
	for _, match := range heading.FindAllStringSubmatch(fencedBlock.ReplaceAllString(page, ""), -1) {
		words := punctuation.ReplaceAllString(strings.ToLower(match[1]), "")
		all = append(all, strings.ReplaceAll(words, " ", "-"))
	}
	return all
}

func TestManualLinksResolve(t *testing.T) {
	pages := manualPages(t)
	for name, page := range pages {
		prose := codeSpan.ReplaceAllString(fencedBlock.ReplaceAllString(page, ""), "")
		for _, match := range link.FindAllStringSubmatch(prose, -1) {
			file, anchor, _ := strings.Cut(match[1], "#")
			target := name
			if file != "" {
				target = path.Join(path.Dir(name), file)
			}
			if _, err := fs.Stat(projectFiles, target); err != nil {
				t.Errorf("%s links to %s, which does not exist", name, target)
			} else if anchor != "" && !slices.Contains(anchors(pages[target]), anchor) {
				t.Errorf("%s links to %s, which has no heading #%s", name, target, anchor)
			}
		}
	}
}

func TestManualUsesOnlyFlagsThatExist(t *testing.T) {
	root := (&cli{}).root()
	checked := 0
	for name, page := range manualPages(t) {
		code := fencedBlock.FindAllString(page, -1)
		for _, span := range codeSpan.FindAllStringSubmatch(fencedBlock.ReplaceAllString(page, ""), -1) {
			code = append(code, span[1])
		}
		for _, match := range commandLine.FindAllStringSubmatch(strings.Join(code, "\n"), -1) {
			words := strings.Fields(quoted.ReplaceAllString(match[1], ""))
			cmd, _, _ := root.Find(words)
			if cmd == root {
				continue // sample output can start with "bob", too
			}
			checked++
			for _, flag := range unknownFlags(cmd, words) {
				t.Errorf("%s gives `%s` the flag --%s, which it does not have", name, cmd.CommandPath(), flag)
			}
		}
	}
	if checked == 0 {
		t.Error("no command was found in the manual")
	}
}

func unknownFlags(cmd *cobra.Command, words []string) (unknown []string) {
	cmd.InitDefaultHelpFlag()
	for _, word := range words {
		if word == "--" {
			break
		}
		flag, isFlag := strings.CutPrefix(strings.Trim(word, "[]"), "--")
		flag, _, _ = strings.Cut(flag, "=")
		if isFlag && cmd.Flag(flag) == nil {
			unknown = append(unknown, flag)
		}
	}
	return unknown
}

func TestMaintainersPagesNameOnlySourceThatExists(t *testing.T) {
	pages := manualPages(t)
	for _, name := range []string{"docs/architecture.md", "docs/measurements.md"} {
		matches := sourcePath.FindAllStringSubmatch(pages[name], -1)
		if len(matches) == 0 {
			t.Errorf("%s names no source file", name)
		}
		for _, match := range matches {
			if _, err := fs.Stat(projectFiles, match[1]); err != nil {
				t.Errorf("%s names %s, which does not exist", name, match[1])
			}
		}
	}
}
