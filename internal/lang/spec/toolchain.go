package spec

import "regexp"

// Toolchain is what a language's tools need from the user's machine in order to work in the sandbox. Every field is optional.
//
// The sandbox runs code that cannot be trusted, and these are its allow-lists: list nothing that could expose a credential.
// The toolchains of all languages apply to every command. A relative path is relative to a home folder, unless it says otherwise.
type Toolchain struct {
	// Variables are regular expressions for the names of the user's environment variables that a command gets.
	Variables []string
	// NetworkVariables are those that only a command with the network gets, because they may contain a login.
	NetworkVariables []string
	// DefaultsFile returns the path of a file of NAME=value lines, which are defaults for the user's variables.
	DefaultsFile func() string

	// Env is set for every command. It keeps the tools from prompting and from leaving stray files.
	Env Env
	// NeedsCI matches the content of a manifest called CIManifest whose tools wait for a person, or accept a narrowed run,
	// unless CI is set. Tests can see that variable, so only a project with such a manifest gets it.
	CIManifest string
	NeedsCI    *regexp.Regexp
	// OfflineEnv is set for a command without the network. It makes the tools fail at once where they would retry a download.
	OfflineEnv Env
	// ConfinedEnv is set only for a command that cannot write to the system's folders.
	ConfinedEnv Env
	// HomeEnv returns the variables that lead the tools to a box's own home folder.
	HomeEnv func(home string) Env
	// HomeBins are the folders in which the tools install programs. Those of a box come first on its PATH.
	HomeBins []string

	// Roots are the variables that name an installation of the tools.
	Roots []Root
	// InstallMarks are globs of the entries that identify an installation's own folder, which is shown whole.
	InstallMarks []string
	// PackageFolders are the names of folders that have only installed packages. One with a program of PATH in it is shown whole.
	PackageFolders []string
	// InstallSecrets are globs of the files of credentials that users keep in an installation's folder. They are masked.
	InstallSecrets []string
	// PrivateFolders may contain credentials beside programs or caches, and so are never shown whole.
	PrivateFolders []string

	// Caches returns the folders of downloads and build results that the tools keep.
	Caches func(User) []Cache
	// Settings returns the files that say where packages come from.
	Settings func(User) []SettingsFile
	// HomeFiles maps the path of each further file that a box's home folder starts with to its content.
	HomeFiles map[string]string
	// UserPackages is set if the tools look for installed packages under HOME.
	UserPackages *UserPackages
}

// Env maps the names of environment variables to their values.
type Env map[string]string

// User describes the account that runs bob.
type User struct {
	Env Env
	// Home and CacheDir are the user's home folder, and the system's usual folder for the user's caches.
	Home, CacheDir string
}

// Root is an environment variable that names an installation's folder. A command gets it if the folder can be shown.
//
// Tools find their installations through HOME, which is a different folder in a box.
// The optional fields therefore give the variable a value if the user has not set it.
type Root struct {
	Variable string
	// Default is where the installation usually is.
	Default string
	// Manager is the name of the folder above a version manager's PATH entry, and FromManager leads from there to the installation.
	Manager, FromManager string
	// Env has further variables that a command gets with this one.
	Env Env
}

// Cache is a folder of downloads or build results that a tool keeps.
type Cache struct {
	// Name names a box's own folder for the cache.
	Name string
	// Tool is the program that uses the cache. Boxes get the cache only if it is installed.
	// If Tool is empty, they get it only if the user has the folder.
	Tool string
	// Host is the absolute path of the user's own cache folder. The user's value of Variable takes precedence.
	Host string
	// Variable is the environment variable that tells the tool where the cache is.
	Variable string
	// Link is where the tool looks in its home folder without such a variable.
	Link string
	// KeepPath is set if a box should see the user's cache at the same path as the user does.
	KeepPath bool
	// InstallDepth is set for a folder of installed programs, such as browsers, which must be there even where the sandbox
	// cannot share a cache. It is how many folders lie between the cache and a file of one installation.
	InstallDepth int
	// UseAsMirror, if set, changes env so that the tool downloads from the user's cache, and returns the folder that it must read.
	// It is called where the sandbox cannot share the cache through an overlay.
	UseAsMirror func(host string, env Env) (folder string)
}

// SettingsFile is a file in a box's home folder, made from the user's. That is never copied whole, because it may contain
// tokens: only what Keys or Filter selects is kept, and any login is removed from the addresses in it.
type SettingsFile struct {
	Path string
	// Sources are the absolute paths at which the user's file may be. The first that can be read is used.
	Sources []string
	// Keys is a regular expression for the keys to keep, in an INI or TOML file.
	Keys string
	// Filter, if set, returns the part to keep of a file in another format.
	Filter func(content string) string
}

// UserPackages leads the tools in a box to the packages that the user has installed in the real home folder.
type UserPackages struct {
	// Glob matches the folders of such packages.
	Glob string
	// Pointer returns the path and content of a file in the box's home folder that leads to one of them.
	Pointer func(folder string) (path, content string)
}
