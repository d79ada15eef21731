package workspace

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"bob/internal/config/project"
	"bob/internal/lang"
	"bob/internal/workspace/services"
)

// useProject gives the checkout's commands the variables and services of p. It starts nothing, and cannot fail.
func (c *Checkout) useProject(p project.Project) {
	if p.EnvironmentFingerprint() != c.project.EnvironmentFingerprint() {
		c.closeShell()
		c.projectApplied = false
	}
	c.project = p
}

// applyProject puts the project's variables and services into the box, unless they are there already.
func (c *Checkout) applyProject(ctx context.Context) error {
	if c.projectApplied {
		return nil
	}
	prepared := services.Prepared{Env: c.project.Env}
	if len(c.project.Services) > 0 {
		var err error
		prepared, err = c.pool.prepareServices(ctx, c.project)
		if err != nil {
			return err
		}
	}
	c.box.Env = prepared.Env
	if _, given := prepared.Env["CI"]; !given && needsCI(c.Dir) {
		c.box.Env = map[string]string{"CI": "true"}
		maps.Copy(c.box.Env, prepared.Env)
	}
	c.box.Bins = prepared.Bins
	c.box.Services = prepared.Services
	c.box.Read = slices.Concat([]string{c.pool.Clone.Objects()}, prepared.Read)
	c.projectApplied = true
	return nil
}

// needsCI reports whether a manifest near the top of the working copy names a tool that needs the variable CI.
func needsCI(dir string) bool {
	for _, t := range lang.Toolchains() {
		if t.NeedsCI == nil {
			continue
		}
		for _, folder := range []string{"", "*/", "*/*/"} {
			manifests, _ := fs.Glob(os.DirFS(dir), folder+t.CIManifest) // The pattern is well formed.
			for _, name := range manifests {
				isInstalled := slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool { return slices.Contains(t.PackageFolders, part) })
				if !isInstalled && t.NeedsCI.MatchString(readStart(dir, name)) {
					return true
				}
			}
		}
	}
	return false
}

func (p *Pool) prepareServices(ctx context.Context, proj project.Project) (services.Prepared, error) {
	p.templates.Lock()
	defer p.templates.Unlock()
	return services.Prepare(ctx, p.Sandbox, proj, p.templatesDir())
}
