package python

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"bob/internal/base/text"
	"bob/internal/config/project"
	"bob/internal/lang/spec"
)

// djangoSite is how a Django project or a reusable app runs its tests.
type djangoSite struct {
	// manage and runtests are the paths of those scripts, if there are any.
	manage, runtests string
	// settings is the module of the settings for tests, and chosenSettings is set if it is not the script's default.
	settings       string
	chosenSettings bool
	// isRunByProject is set if CI or a task uses Django's own runner.
	isRunByProject bool
}

func (d djangoSite) found() bool { return d.manage+d.runtests+d.settings != "" }

var (
	settingsDefault = regexp.MustCompile(`DJANGO_SETTINGS_MODULE["']?\]?\s*[,=]\s*["']?([\w.]+)`)
	testSettings    = regexp.MustCompile(`(?:^|/)(?:settings/test(?:s|ing)?|test_settings|settings_test|tests?/settings)\.py$`)
	djangoCommand   = regexp.MustCompile(`(?:manage\.py|^django(?:-admin)?) test\b|runtests\.py`)
	moduleName      = regexp.MustCompile(`^[\w.]+$`)
)

func findDjango(p spec.Project, files []string) (d djangoSite) {
	for _, name := range files {
		isShallower := d.manage == "" || strings.Count(name, "/") < strings.Count(d.manage, "/")
		switch base := path.Base(name); {
		case strings.Count(name, "/") > 2:
		case base == "manage.py" && isShallower && !isSampleSite(p, path.Dir(name), files) && strings.Contains(p.Read(name), "django"):
			d.manage = name
		case (base == "runtests.py" || base == "run_tests.py") && d.runtests == "" && strings.Contains(p.Read(name), "django"):
			d.runtests = name
		}
	}
	if match := settingsDefault.FindStringSubmatch(p.Read(d.runtests) + p.Read("tox.ini") + p.Read(d.manage)); match != nil {
		d.settings = match[1]
		d.chosenSettings = d.runtests == "" && !strings.Contains(p.Read(d.manage), d.settings)
	}
	for _, name := range files {
		if !testSettings.MatchString(name) || d.chosenSettings || d.runtests != "" && d.settings != "" {
			continue
		}
		content := p.Read(name)
		module := strings.ReplaceAll(strings.TrimSuffix(strings.TrimPrefix(name, path.Dir(d.manage)+"/"), ".py"), "/", ".")
		isSettings := strings.Contains(content, "INSTALLED_APPS") || d.manage != "" && strings.Contains(content, "import *")
		if isSettings && !testCase.MatchString(content) && moduleName.MatchString(module) {
			d.settings, d.chosenSettings = module, true
		}
	}
	for _, s := range p.Steps {
		if !djangoCommand.MatchString(strings.Join(s.Args, " ")) {
			continue
		}
		d.isRunByProject = true
		if named := s.Values("--settings"); len(named) > 0 && moduleName.MatchString(named[0]) {
			d.settings, d.chosenSettings = named[0], true
		}
		break
	}
	return d
}

// isSampleSite reports whether a folder with a manage.py only shows a reusable app in use. Django finds tests below the
// folder of manage.py, so that is the case if the project has tests and none of them is there.
func isSampleSite(p spec.Project, dir string, files []string) bool {
	var tests []string
	for _, name := range files {
		if unittestFile.MatchString(name) && testCase.MatchString(p.Read(name)) {
			tests = append(tests, name)
		}
	}
	isInside := func(name string) bool { return strings.HasPrefix(name, dir+"/") }
	return dir != "." && len(tests) > 0 && !slices.ContainsFunc(tests, isInside)
}

// describe fills in a suite that Django's own runner runs. At verbosity 2 it names each test, on standard error.
func (d djangoSite) describe(p spec.Project, s *suite, c *spec.Commands) {
	s.name, s.packages = "Django", []string{"django"}
	script := p.Read(d.runtests)
	passesArguments := strings.Contains(script, "execute_from_command_line") && strings.Contains(script, "sys.argv")
	command := "python -m django test --noinput"
	switch {
	case passesArguments || strings.Contains(script, `--verbosity`):
		command = "python " + text.ShellQuote(d.runtests)
	case d.manage != "":
		s.dir = path.Join(s.dir, path.Dir(d.manage))
		command = "python manage.py test --noinput"
	case d.settings == "":
		s.command = "python " + text.ShellQuote(d.runtests) + " 2>&1"
		s.example = s.command
		if !strings.Contains(script, "verbosity=2") {
			c.Note = d.runtests + " does not name each test, so only its exit code counts. Have it run Django's tests with verbosity=2."
		}
		return
	default:
		d.chosenSettings = true
	}
	if d.chosenSettings {
		c.Env["DJANGO_SETTINGS_MODULE"] = d.settings
	}
	s.command = command + " --verbosity 2 2>&1"
	s.example = command + " -k duration"
}

var (
	postgresEngine = regexp.MustCompile(`["']ENGINE["']\s*:\s*["'][\w.]*(?:postgresql|postgis)`)
	// databaseSetting matches a literal, or the default of a variable.
	databaseSetting = regexp.MustCompile(`["'](NAME|USER|PASSWORD|PORT)["']\s*:\s*` +
		`(?:[\w.]+\(["']\w+["'],\s*(?:default=)?)?["']?([\w-]+)["']?\)?,?\s*[\n}"']`)
	remoteHost   = regexp.MustCompile(`["']HOST["']\s*:\s*["'][\w-]+\.[a-z]`)
	hostVariable = regexp.MustCompile(`["']HOST["']\s*:\s*[\w.]+[(\[]["'](\w+)["']`)
)

// addDatabase asks for Postgres if the settings for tests name no other database.
func (d djangoSite) addDatabase(p spec.Project, files []string, c *spec.Commands) {
	if d.settings == "" {
		return
	}
	module := path.Join(path.Dir(d.manage), strings.ReplaceAll(d.settings, ".", "/"))
	content := cmp.Or(p.Read(module+".py"), p.Read(module+"/__init__.py"))
	if base := path.Join(path.Dir(module), "base.py"); !strings.Contains(content, "ENGINE") && slices.Contains(files, base) {
		content += p.Read(base)
	}
	at := postgresEngine.FindStringIndex(content)
	if at == nil || strings.Contains(content, "sqlite") {
		return
	}
	database, _, _ := strings.Cut(content[at[0]:], "}")
	// The login of a real server is not copied.
	if remoteHost.MatchString(database) {
		return
	}
	c.Services = []project.Service{{Name: string(project.Postgres), Kind: project.Postgres}}
	variables := map[string]string{"NAME": "POSTGRES_DB", "USER": "POSTGRES_USER", "PASSWORD": "POSTGRES_PASSWORD", "PORT": "PGPORT"}
	for _, match := range databaseSetting.FindAllStringSubmatch(database+"}", -1) {
		if match[2] != "5432" {
			c.Env[variables[match[1]]] = match[2]
		}
	}
	if match := hostVariable.FindStringSubmatch(database); match != nil {
		c.Env[match[1]] = "127.0.0.1"
	}
}
