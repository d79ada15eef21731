package spec

// Diagnosis is what bob needs in order to tell a faulty set-up from faulty code. Every field is optional.
// Patterns are regular expressions in which ^ and $ match at each line.
type Diagnosis struct {
	// Cures are the errors that a faulty set-up commonly causes. The first that matches wins.
	Cures []Cure
	// ErrorLines match the line of a failure's output that states the error.
	ErrorLines []string
	// Aborts match the output of a runner that gave up before it had run all tests.
	Aborts []string
	// PackageAborts match the output of a test that ended the process of its whole package.
	PackageAborts []string
	// NotATest matches a function that has the heading of a test, and is none.
	NotATest string
	// Uncollected is advice for a project whose runner finds none of its test files.
	Uncollected string

	// ModuleFiles are the names of the files that make a folder a module, which is built only if a command includes it.
	ModuleFiles []string
	// Unbuilt is advice on how to include a module. It has one %s, for the module's folder.
	Unbuilt string

	// Settings are globs of the files, besides manifests, in which its tools read variables by name.
	Settings []string
	// Logins matches the names of the variables from which its tools take a registry's login, although no file names them.
	Logins string
}

// Cure relates an error to what usually helps.
type Cure struct {
	// Pattern matches within one line.
	Pattern string
	// Advice is whole sentences for the user. ${1} stands for the pattern's first group.
	Advice string
	// Server is set if the error says that a server is not running, which no change to the code can cause.
	Server bool
}
