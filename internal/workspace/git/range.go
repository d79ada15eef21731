package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
)

// Range describes the commits that a branch has added since it forked.
type Range struct {
	Base, Head string
	Commits    []Commit // oldest first
	// Target is the commit that the branch is compared with. It is later than Base if it has moved on since the fork.
	Target string
}

// Commit is one commit of a range.
type Commit struct {
	ID string
	LogEntry
}

// Messages returns the messages of all the commits, joined.
func (r Range) Messages() string {
	var b strings.Builder
	for _, c := range r.Commits {
		b.WriteString(c.Message + "\n")
	}
	return b.String()
}

// ErrRange is returned for a range that is invalid or contains no commit.
var ErrRange = errors.New("nothing to review")

// Commit returns the commit that a name refers to, or "" if there is none.
func (u UserRepo) Commit(ctx context.Context, name string) (string, error) {
	id, err := withUserConfig(u.Root).resolve(ctx, name+"^{commit}")
	// Git treats some names as an error, such as @{upstream} on a branch that has none.
	if _, refused := errors.AsType[*exitError](err); refused {
		return "", nil
	}
	return id, err
}

// Range resolves a range written as BASE..HEAD. A single name is the base if it is the trunk or an ancestor
// of HEAD, and otherwise it is the head. The base defaults to the trunk.
func (u UserRepo) Range(ctx context.Context, spec string) (r Range, err error) {
	trunk, err := u.trunk(ctx)
	if err != nil {
		return r, err
	}
	from, to, both := strings.Cut(strings.Replace(spec, "...", "..", 1), "..")
	if !both && spec != "" && !u.isBase(ctx, spec, trunk) {
		from = ""
		to = spec
	}
	from = cmp.Or(from, trunk)
	to = cmp.Or(to, "HEAD")
	if from == "" {
		return r, fmt.Errorf("%w: there is no main or master to compare with; name a range, such as develop..HEAD", ErrRange)
	}
	var ends [2]string
	for i, name := range []string{from, to} {
		ends[i], err = u.Commit(ctx, name)
		if err != nil {
			return r, err
		}
		if ends[i] == "" {
			return r, fmt.Errorf("%w: %q names no commit here; name a range, such as main..feature or HEAD~3..HEAD", ErrRange, name)
		}
	}
	g := withUserConfig(u.Root)
	r.Target = ends[0]
	r.Head = ends[1]
	r.Base, err = g.line(ctx, "merge-base", ends[0], ends[1])
	if isExitOne(err) {
		return r, fmt.Errorf("%w: %s and %s have no commit in common; in a shallow clone, run `git fetch --unshallow`", ErrRange, from, to)
	} else if err != nil {
		return r, err
	}
	if r.Base == r.Head {
		return r, fmt.Errorf("%w: %s adds no commit to %s; commit your work, or name a range, such as HEAD~3..HEAD", ErrRange, to, from)
	}
	log, err := g.line(ctx, "rev-list", "--reverse", "--no-commit-header", logFormat, r.Base+".."+r.Head)
	r.Commits = parseLog(log)
	return r, err
}

// trunk returns the name of the main branch, or "" if none of the usual names exists.
func (u UserRepo) trunk(ctx context.Context) (string, error) {
	for _, name := range []string{"origin/HEAD", "main", "master", "origin/main", "origin/master"} {
		if id, err := u.Commit(ctx, name); id != "" || err != nil {
			return name, err
		}
	}
	return "", nil
}

// isBase reports whether a name that was given alone means the base of a range and not its head.
func (u UserRepo) isBase(ctx context.Context, name, trunk string) bool {
	id, _ := u.Commit(ctx, name) // Range reports a wrong name itself.
	trunkID, _ := u.Commit(ctx, trunk)
	short := strings.TrimPrefix(name, "origin/")
	if id == "" || id == u.Head || id == trunkID || short == "main" || short == "master" {
		return id != u.Head
	}
	return withUserConfig(u.Root).exec(ctx, "merge-base", "--is-ancestor", id, "HEAD") == nil
}

// History lists the latest commits that have exactly one parent in the clone, newest first. It lists none for a partial
// clone, which lacks their files.
func (c *Clone) History(ctx context.Context) (commits []Commit, err error) {
	if c.baseCommit == "" || c.promisor != "" {
		return nil, nil
	}
	log, err := c.git.line(ctx, "rev-list", "--min-parents=1", "--max-parents=1", fmt.Sprint("--max-count=", historyDepth),
		"--no-commit-header", logFormat, c.baseCommit)
	return parseLog(log), err
}

const logFormat = "--format=%x00%H %P%n%B"

func parseLog(log string) (commits []Commit) {
	for _, entry := range strings.Split(log, "\x00")[1:] {
		head, message, _ := strings.Cut(entry, "\n")
		ids := strings.Fields(head)
		commits = append(commits, Commit{ids[0], LogEntry{ids[1:], strings.TrimSpace(message)}})
	}
	return commits
}
