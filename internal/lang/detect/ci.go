package detect

import (
	"cmp"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

// job is a job of a CI workflow that judges a change.
type job struct {
	name, source string
	env          map[string]string
	containers   []container
	tasks        []task
}

var (
	deployName = regexp.MustCompile(`(?i)deploy|publish|release|upload|\bpages\b`)
	otherOS    = regexp.MustCompile(`(?i)^(?:windows|macos)`)
	// otherOSCondition matches the condition of a step that runs only on another system.
	otherOSCondition = regexp.MustCompile(`(?i)(?:== *|startsWith\([^,]*, *)'(?:windows|macos)`)

	expression     = regexp.MustCompile(`(?s)\$\{\{\s*(.*?)\s*\}\}`)
	servicePort    = regexp.MustCompile(`^job\.services\.[\w-]+\.ports\['?(\d+)'?\]$`)
	secretUse      = regexp.MustCompile(`\$\{\{[^}]*\b(?:secrets\.|github\.token)`)
	serviceAction  = regexp.MustCompile(`(?i)postgres|redis`)
	changeTriggers = []string{"pull_request", "pull_request_target", "merge_group", "workflow_call", "push"}
)

// githubJobs reads the workflows of GitHub Actions.
func (d *detector) githubJobs() (jobs []job) {
	names, _ := fs.Glob(d.top.FS, ".github/workflows/*.y*ml")
	for _, name := range names {
		workflow := d.readYAML(name)
		if !runsOnChanges(workflow.get("on")) {
			continue
		}
		for _, id := range workflow.get("jobs").keys() {
			j := workflow.get("jobs", id)
			switch {
			case j.get("environment").exists() || deployName.MatchString(id) && !testName.MatchString(id):
				d.skip(deploys, "the job "+id+" in "+name)
			case strings.HasPrefix(j.get("uses").text(), "./") || otherOS.MatchString(j.get("runs-on").text()):
			case j.get("uses").exists():
				d.skip(elsewhere, "the job "+id+" in "+name)
			default:
				jobs = append(jobs, d.githubJob(name, id, workflow))
			}
		}
	}
	return jobs
}

func runsOnChanges(on node) bool {
	return slices.ContainsFunc(append(on.keys(), on.texts()...), func(trigger string) bool {
		onlyTags := on.get(trigger, "tags").exists() && !on.get(trigger, "branches").exists()
		return slices.Contains(changeTriggers, trigger) && !onlyTags
	})
}

// resolve replaces the expressions whose value is written in the workflow. The others stay.
func resolve(s string, env map[string]string) string {
	return expression.ReplaceAllStringFunc(s, func(whole string) string {
		inner := expression.FindStringSubmatch(whole)[1]
		if port := servicePort.FindStringSubmatch(inner); port != nil {
			return port[1]
		}
		if name, isVariable := strings.CutPrefix(inner, "env."); isVariable && env[name] != "" {
			return env[name]
		}
		return whole
	})
}

// withVariables returns env with the variables of a workflow, a job or a step added.
func withVariables(env map[string]string, added node) map[string]string {
	merged := map[string]string{}
	maps.Copy(merged, env)
	for name, value := range added.variables() {
		merged[name] = resolve(value, env)
	}
	return merged
}

// literal marks the values that depend on the CI system as unknown.
func literal(env map[string]string) map[string]string {
	env = maps.Clone(env)
	for name, value := range env {
		if strings.Contains(value, "$") {
			env[name] = unknownText
		}
	}
	return env
}

func (d *detector) githubJob(source, id string, workflow node) job {
	spec := workflow.get("jobs", id)
	j := job{name: id, source: source, env: withVariables(withVariables(nil, workflow.get("env")), spec.get("env"))}
	for _, name := range spec.get("services").keys() {
		service := spec.get("services", name)
		j.containers = append(j.containers, container{
			names: []string{name}, image: service.get("image").text(), ports: service.get("ports").texts(),
			env: literal(withVariables(j.env, service.get("env"))),
		})
	}
	defaultDir := cmp.Or(spec.get("defaults", "run", "working-directory").text(), workflow.get("defaults", "run", "working-directory").text())
	for _, action := range d.githubSteps(spec.get("steps")) {
		if otherOSCondition.MatchString(action.get("if").text()) {
			continue
		}
		env := withVariables(j.env, action.get("env"))
		script := resolve(action.get("run").text(), env)
		dir := resolve(cmp.Or(action.get("working-directory").text(), defaultDir), env)
		if script == "" {
			dir = resolve(action.get("with", "working-directory").text(), env)
		}
		s := newScope(source, path.Clean(dir))
		s.base.InCI = true
		s.export(literal(env))
		stepEnv := strings.Join(slices.Collect(maps.Values(action.get("env").variables())), "\n")
		switch {
		case secretUse.MatchString(script + stepEnv):
			s.base.obstacle = needsSecret
		case expression.MatchString(script + dir):
			s.base.obstacle = hasExpression
		case action.get("continue-on-error").text() == "true" || spec.get("continue-on-error").text() == "true":
			s.base.obstacle = mayFail
		}
		t := task{name: cmp.Or(action.get("name").text(), id), source: source, dir: s.base.Dir, run: strings.TrimSpace(script)}
		if uses, _, _ := strings.Cut(action.get("uses").text(), "@"); uses != "" {
			t.steps = d.actionSteps(uses, action.get("with"), env, s)
			if serviceAction.MatchString(uses) {
				j.containers = append(j.containers, actionContainer(uses, action.get("with")))
			}
		} else {
			t.steps = d.reader.script(expression.ReplaceAllLiteralString(script, unknownVariable), s)
		}
		j.tasks = append(j.tasks, t)
	}
	j.env = literal(j.env)
	return j
}

// githubSteps returns a job's steps, with those of the repository's own composite actions in place.
func (d *detector) githubSteps(steps node) (all []node) {
	for _, s := range steps.list() {
		dir, isLocal := strings.CutPrefix(s.get("uses").text(), "./")
		if !isLocal {
			all = append(all, s)
			continue
		}
		for _, name := range []string{"action.yml", "action.yaml"} {
			all = append(all, d.readYAML(path.Join(dir, name)).get("runs", "steps").list()...)
		}
	}
	return all
}

// actionSteps returns the step that stands for an action. Only an action that runs a known tool can become a check.
func (d *detector) actionSteps(uses string, with node, env map[string]string, s scope) []step {
	args := resolve(cmp.Or(with.get("args").text(), with.get("options").text())+" "+with.get("src").text(), env)
	if expression.MatchString(args) {
		s.base.obstacle = hasExpression
	}
	s.base.Version = version.FindString(resolve(with.get("version").text(), env))
	return d.reader.script(hookCommand+" "+uses+" "+expression.ReplaceAllLiteralString(args, unknownVariable), s)
}

const gitlabFile = ".gitlab-ci.yml"

// gitlabJobs reads the pipeline of GitLab CI, and the files of the repository that it includes.
func (d *detector) gitlabJobs() (jobs []job) {
	pipeline := d.readYAML(gitlabFile)
	fields := map[string]any{}
	for _, include := range pipeline.get("include").list() {
		if name := strings.TrimPrefix(cmp.Or(include.get("local").text(), include.text()), "/"); d.top.Has(name) {
			mergeFields(fields, d.readYAML(name))
		} else {
			d.skip(elsewhere, "an include in "+gitlabFile)
		}
	}
	mergeFields(fields, pipeline)
	pipeline = node{fields}
	for _, name := range pipeline.keys() {
		merged := map[string]any{}
		for _, key := range []string{"services", "before_script", "variables"} {
			merged[key] = pipeline.get(key).value
		}
		mergeFields(merged, pipeline.get("default"))
		extend(merged, pipeline, name, map[string]bool{})
		spec := node{merged}
		switch {
		case strings.HasPrefix(name, ".") || !spec.get("script").exists():
		case spec.get("environment").exists() || deployName.MatchString(name+" "+spec.get("stage").text()) && !testName.MatchString(name):
			d.skip(deploys, "the job "+name+" in "+gitlabFile)
		case spec.get("when").text() != "manual":
			jobs = append(jobs, d.gitlabJob(name, spec))
		}
	}
	return jobs
}

// extend adds the fields of a job to merged, after those of the jobs that it extends.
func extend(merged map[string]any, pipeline node, name string, seen map[string]bool) {
	if seen[name] {
		return
	}
	seen[name] = true
	for _, parent := range pipeline.get(name, "extends").texts() {
		extend(merged, pipeline, parent, seen)
	}
	mergeFields(merged, pipeline.get(name))
}

// mergeFields copies the fields of a mapping. Variables add up, and any other field replaces the earlier one.
func mergeFields(into map[string]any, from node) {
	for _, key := range from.keys() {
		value := from.get(key).value
		if key == "variables" {
			variables := map[string]any{}
			for _, n := range []node{{into[key]}, {value}} {
				for name, value := range n.variables() {
					variables[name] = value
				}
			}
			value = variables
		}
		into[key] = value
	}
}

func (d *detector) gitlabJob(name string, spec node) job {
	written := spec.get("variables").variables()
	j := job{name: name, source: gitlabFile, env: map[string]string{}}
	for variable, value := range written {
		j.env[variable] = interpolate(value, written)
	}
	j.env = literal(j.env)
	for _, service := range spec.get("services").list() {
		image := cmp.Or(service.get("name").text(), service.text())
		repository, _, _ := strings.Cut(image, ":")
		j.containers = append(j.containers, container{
			names: []string{strings.ReplaceAll(repository, "/", "-"), service.get("alias").text()},
			image: image, env: literal(withVariables(j.env, service.get("variables"))),
		})
	}
	s := newScope(gitlabFile, ".")
	s.base.InCI = true
	s.export(j.env)
	if spec.get("allow_failure").text() == "true" {
		s.base.obstacle = mayFail
	}
	if spec.get("secrets").exists() {
		s.base.obstacle = needsSecret
	}
	script := strings.Join(append(spec.get("before_script").texts(), spec.get("script").texts()...), "\n")
	j.tasks = []task{{name: name, source: gitlabFile, dir: ".", run: script, steps: d.reader.script(script, s)}}
	return j
}

var reference = regexp.MustCompile(`\$(?:(\w+)|\{(\w+)(?::?([-?])([^}]*))?\})`)

// interpolate replaces the references to variables that have a value or a default, as in ${NAME:-default}. The others stay.
func interpolate(s string, variables map[string]string) string {
	return reference.ReplaceAllStringFunc(s, func(whole string) string {
		match := reference.FindStringSubmatch(whole)
		if value := variables[match[1]+match[2]]; value != "" {
			return value
		}
		if match[3] == "-" {
			return match[4]
		}
		return whole
	})
}
