package gate

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"strings"

	"bob/internal/base/text"
	"bob/internal/config/board"
	"bob/internal/lang"
	"bob/internal/lang/testreport"
	"bob/internal/workspace/git"
)

// spoiler is a syntax error in every language and every manifest.
const spoiler = "\n)]} this file was spoiled on purpose, to see whether the suite reads it {[(\n"

// module is a folder below the project's top with a manifest of its own, such as a nested go.mod.
type module struct {
	manifest git.File
	// sources lists its files of code and tests, without those of modules within it.
	sources []git.File
}

func (m module) dir() string { return path.Dir(m.manifest.Path) }

// advice says how to make the suite build the module.
func (m module) advice(b board.Board) string {
	if format := lang.Of(m.sources[0].Path).Diagnosis.Unbuilt; format != "" {
		return fmt.Sprintf(format, text.Line(text.ShellQuote(b.ProjectPath(m.dir())), 200))
	}
	return "Add it to `test`."
}

// modulesWith returns the modules that have a source file for which selects is true.
func (t *tester) modulesWith(ctx context.Context, selects func(source git.File, moduleDir string) bool) ([]module, error) {
	files, err := t.projectFiles(ctx)
	exists := func(name string) bool { return findFile(files, name).Mode.Regular() }
	sources := map[string][]git.File{}
	var selected []string
	for _, f := range files {
		name := t.board.ProjectPath(f.Path)
		if !f.Mode.Regular() || !lang.IsCode(name) || lang.IsForeign(name) {
			continue
		}
		manifest := lang.ModuleFile(f.Path, exists)
		if manifest == "" || path.Dir(t.board.ProjectPath(manifest)) == "." {
			continue
		}
		sources[manifest] = append(sources[manifest], f)
		if !slices.Contains(selected, manifest) && selects(f, path.Dir(manifest)) {
			selected = append(selected, manifest)
		}
	}
	var modules []module
	for _, manifest := range selected {
		modules = append(modules, module{manifest: findFile(files, manifest), sources: sources[manifest]})
	}
	return modules, err
}

// requirePathsBuilt returns a [BaselineError] if a sprint's paths lead into a module that the suite never builds.
// It spares a sprint that may change the manifest at the project's top, since adding the module may be its task.
func (t *tester) requirePathsBuilt(ctx context.Context, run suiteRun) error {
	if t.runner.Lenient {
		return nil
	}
	files, err := t.projectFiles(ctx)
	if err != nil {
		return err
	}
	for _, s := range t.board.Order() {
		mayAddModule := slices.ContainsFunc(files, func(f git.File) bool {
			name := t.board.ProjectPath(f.Path)
			return path.Dir(name) == "." && lang.IsManifest(name) && slices.Contains(s.Paths, f.Path)
		})
		if mayAddModule {
			return nil
		}
		modules, err := t.modulesWith(ctx, func(_ git.File, dir string) bool {
			leadsInto := func(pattern string) bool { return strings.HasPrefix(path.Clean(pattern)+"/", dir+"/") }
			return s.Kind != board.Docs && slices.ContainsFunc(s.Paths, leadsInto)
		})
		if err != nil {
			return err
		}
		m, found, err := t.firstUnbuilt(ctx, run, modules)
		if err != nil {
			return err
		}
		if found {
			what := fmt.Sprintf("the suite %s never builds the module %s, so it cannot guard the sprint %s, which works there.",
				oneLineCommand(t.board.Test), text.Line(m.dir(), 200), s.ID)
			return &BaselineError{What: what, Fix: m.advice(t.board)}
		}
	}
	return nil
}

// unbuiltChange returns a module whose code or tests a change edits, and that the suite never builds.
// run is the suite's result on the change.
func (t *tester) unbuiltChange(ctx context.Context, c change, run suiteRun) (_ module, found bool, _ error) {
	if t.runner.Lenient {
		return module{}, false, nil
	}
	edited := map[string]bool{}
	var removed []string
	for _, f := range c.changed {
		edited[f.Path] = f.changesCode() || f.changesTests()
		if f.removed() && f.changesCode() {
			removed = append(removed, f.Path)
		}
	}
	modules, err := t.modulesWith(ctx, func(source git.File, dir string) bool {
		return edited[source.Path] || slices.ContainsFunc(removed, func(name string) bool { return strings.HasPrefix(name, dir+"/") })
	})
	if err != nil {
		return module{}, false, err
	}
	return t.firstUnbuilt(ctx, run, modules)
}

func (t *tester) firstUnbuilt(ctx context.Context, run suiteRun, modules []module) (_ module, found bool, _ error) {
	for _, m := range modules {
		if built, err := t.suiteBuilds(ctx, run, m); err != nil || !built {
			return m, err == nil, err
		}
	}
	return module{}, false, nil
}

// suiteBuilds reports whether the suite builds a module. A test command can be any script, so bob does not read it:
// it spoils the module's files, and sees whether the result changes. A yes is remembered until a manifest changes.
func (t *tester) suiteBuilds(ctx context.Context, run suiteRun, m module) (built bool, err error) {
	files, err := t.projectFiles(ctx)
	if err != nil {
		return false, err
	}
	manifests := filter(files, func(f git.File) bool { return lang.IsManifest(f.Path) || lang.HoldsRecipes(f.Path) })
	key := sha256.Sum256(fmt.Append(nil, t.board.Fingerprint(), m.manifest, manifests))
	if _, known := t.runner.builtModules.Load(key); known {
		return true, nil
	}
	defer func() {
		if built {
			t.runner.builtModules.Store(key, true)
		}
	}()

	repo := t.runner.repo
	spoiled, err := repo.WithContent(ctx, m.manifest, spoiler)
	if err != nil {
		return false, err
	}
	sources := slices.Clone(m.sources)
	for i := range sources {
		sources[i].ID = spoiled.ID
	}
	if noticed, err := t.suiteNotices(ctx, run, append(slices.Clone(sources), spoiled)); noticed || err != nil {
		return noticed, err
	}

	// The tests may use a copy that setup builds. The manifest stays whole here, because only to download for a module is not to build it.
	if t.board.Setup == "" {
		return false, nil
	}
	tree, err := repo.Overlay(ctx, t.commit, sources)
	if err != nil {
		return false, err
	}
	commit, err := repo.Commit(ctx, tree, t.commit, "A spoiled module")
	if err != nil {
		return false, err
	}
	fresh := t.at(commit)
	defer fresh.close()
	again, err := fresh.runSuite(ctx, variant{})
	if isSetupError(err) {
		return true, nil
	}
	return err == nil && isWorse(run, again), err
}

// spoiledTests returns the edits that give some test files a syntax error. Their first lines stay, since those may have build tags.
func (t *tester) spoiledTests(ctx context.Context, files testFiles) ([]git.File, error) {
	var edits []git.File
	for _, f := range files[:min(len(files), maxListed)] {
		edit, err := t.runner.repo.WithContent(ctx, f.File, f.content+spoiler)
		if err != nil {
			return nil, err
		}
		edits = append(edits, edit)
	}
	return edits, nil
}

// suiteNotices reports whether the suite does worse with some edits than it did in a run without them.
func (t *tester) suiteNotices(ctx context.Context, run suiteRun, edits []git.File) (bool, error) {
	again, err := t.runVariant(ctx, variant{edits: edits, timeout: run.variantTimeout()})
	return err == nil && isWorse(run, again), err
}

// isWorse reports whether a run has a failure that an earlier one did not have, other than that of a test known to be flaky.
func isWorse(before, after suiteRun) bool {
	delta := testreport.Compare(before.Tests, after.Tests)
	worse := slices.Concat(delta.Broken, delta.Failing, delta.Lost)
	if len(worse) > 0 {
		return !every(worse, func(test testreport.Test) bool { return listsFlake(before.Flaky, test.ID()) })
	}
	return after.TimedOut || after.Fault != before.Fault || !after.ok() && after.Exit != before.Exit
}
