package detect

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

var (
	variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	// machineVariable matches the name of a variable that describes the CI machine or its tools, and not the project.
	machineVariable = regexp.MustCompile(`(?i)^(?:PATH|HOME|USER|SHELL|PWD|CI|TERM|TMPDIR|ENV|BASH_ENV|IFS|TOXENV|VIRTUAL_ENV|JAVA_HOME|` +
		`GO(?:PATH|BIN|ROOT|FLAGS|OS|ARCH|TOOLCHAIN|111MODULE)|PYTEST_ADDOPTS|RUSTC_WRAPPER|RUSTFLAGS|CC|CXX|MAVEN_\w+|GRADLE_\w+|` +
		`(?:BOB|GITHUB|GH|GIT|CI|RUNNER|ACTIONS|DOCKER|COMPOSE|LD|DYLD|XDG|PIP|UV|POETRY|NPM|YARN|CARGO|RUSTUP|CODECOV|COVERAGE|FF)_\w+|` +
		`\w*(?:COLORS?|PROXY|CACHE_?(?:DIR|FOLDER|KEY|PATH)|GO(?:MOD)?CACHE|VERSION)\w*)$`)

	testCommand = regexp.MustCompile(`^(?:pytest|py\.test|unittest|tox|nox|jest|vitest|mocha|ctest|gotestsum|\S*mvnw?|\S*gradlew?)(?: |$)|` +
		`^(?:\S+ ){1,3}(?:test(?::\S+)?|nextest|--test)(?: |$)|^(?:\S+ )?\S*run_?tests\S*`)
	browserJob = regexp.MustCompile(`(?i)e2e|end-to-end|playwright|cypress|selenium|smoke|bench|fuzz|nightly`)
)

// isPortable reports whether a variable of CI has a literal value that means the same in bob's sandbox.
func isPortable(name, value string) bool {
	return variableName.MatchString(name) && !machineVariable.MatchString(name) && !strings.ContainsAny(value, unknownText+fileList+"\n") &&
		!path.IsAbs(value) && !strings.HasPrefix(value, "~") && (name != "NODE_ENV" || value != "production")
}

func runsTests(s step) bool {
	command := strings.Join(s.Args, " ")
	return testCommand.MatchString(command) && !glue.MatchString(command) && !strings.Contains(command, " install ")
}

// testJob is a job that runs tests, with all that it gives them.
type testJob struct {
	job
	// suite tells the jobs of different suites apart.
	suite string
}

// testJobs returns one job for each suite. Jobs for the same suite differ in their database or flags, and cannot be merged.
func (d *detector) testJobs(jobs []job) (chosen []testJob) {
	for _, j := range jobs {
		t := testJob{job: j}
		t.env = maps.Clone(j.env)
		for _, task := range j.tasks {
			t.containers = append(t.containers, d.startedBy(task)...)
			for _, s := range task.steps {
				if len(s.Args) == 3 && s.Args[0] == "cp" && path.Base(s.Args[2]) == ".env" && exampleEnvFile.MatchString(s.Args[1]) {
					for name, value := range d.envFile(path.Join(s.Dir, s.Args[1])) {
						if _, isSet := t.env[name]; !isSet {
							t.env[name] = value
						}
					}
				}
				if t.suite == "" && runsTests(s) {
					t.suite = s.Dir + " " + s.Args[0]
					maps.Copy(t.env, s.env)
				}
			}
		}
		if t.suite == "" && len(j.containers) > 0 && testName.MatchString(j.name) {
			t.suite = "."
		}
		if t.suite == "" || browserJob.MatchString(j.name+" "+j.source) {
			continue
		}
		if i := slices.IndexFunc(chosen, func(c testJob) bool { return c.suite == t.suite }); i < 0 {
			chosen = append(chosen, t)
		} else if t.rank() > chosen[i].rank() {
			chosen[i] = t
		}
	}
	return chosen
}

// rank is highest for the job that bob can reproduce with the most services, and then with the fewest variables.
func (t testJob) rank() int {
	rank := -len(t.env)
	for _, c := range t.containers {
		if c.server() != nil {
			rank += 1000
		} else {
			rank -= 500
		}
	}
	return rank
}

// addEnvironment sets the variables and the services, from the strongest source that has any.
func (d *detector) addEnvironment(jobs []job, tasks []task) {
	testJobs := d.testJobs(jobs)
	for _, j := range testJobs {
		for name, value := range j.env {
			if _, isSet := d.result.Env[name]; !isSet && isPortable(name, value) {
				d.result.Env[name] = value
			}
		}
		d.addContainers(j.containers, j.source)
		for _, name := range slices.Sorted(maps.Keys(j.env)) {
			if j.env[name] == unknownText && !machineVariable.MatchString(name) {
				d.skip(notLiteral, "the variable "+name+" in "+j.source)
			}
		}
	}
	// If CI runs the tests without a server, then the containers are for development.
	if len(testJobs) == 0 {
		for _, t := range tasks {
			if testName.MatchString(t.name) && !browserJob.MatchString(t.name) {
				d.addContainers(d.startedBy(t), t.source)
			}
		}
		d.addComposeServices()
	}
	for _, p := range d.suites() {
		for _, service := range p.Services {
			d.addService(service)
		}
	}
	d.addServicesOfTests()
	d.addExampleURLs()
}

var exampleEnvFile = regexp.MustCompile(`env\S*[.-](?:example|sample|template|dist|ci)$`)

var envLine = regexp.MustCompile(`(?m)^(?:export +)?(\w+) *= *(?:"([^"\n]*)"|'([^'\n]*)'|([^\s#]*))`)

// envFile reads a file of NAME=value lines.
func (d *detector) envFile(name string) map[string]string {
	env := map[string]string{}
	for _, match := range envLine.FindAllStringSubmatch(d.top.Read(name), -1) {
		env[match[1]] = interpolate(match[2]+match[3]+match[4], env)
	}
	return literal(env)
}
