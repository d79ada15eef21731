package workspace

import (
	"context"
	"slices"

	"bob/internal/config/project"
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
	c.box.Bins = prepared.Bins
	c.box.Services = prepared.Services
	c.box.Read = slices.Concat([]string{c.pool.Clone.Objects()}, prepared.Read)
	c.projectApplied = true
	return nil
}

func (p *Pool) prepareServices(ctx context.Context, proj project.Project) (services.Prepared, error) {
	p.templates.Lock()
	defer p.templates.Unlock()
	return services.Prepare(ctx, p.Sandbox, proj, p.templatesDir())
}
