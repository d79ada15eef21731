package journal

// RepoView is what checkouts show of the user's repository besides a commit. It is recorded, so that a resumed run, a node
// and a recheck all see the same.
type RepoView struct {
	// Tags are the tags on the commit and its ancestors.
	Tags []Tag `json:"tags,omitempty"`
	// Trunks are the refs of the main branch, local and remote.
	Trunks []Trunk `json:"trunks,omitempty"`
	// Shallow lists the commits whose parents are left out. It is empty if checkouts have the whole history.
	Shallow []string `json:"shallow,omitempty"`
	// Depth is the depth of a fetch that reaches every commit of that history, or 0 for the whole history.
	Depth int `json:"depth,omitempty"`
	// Filters has the user's settings that decide which files lie under a filter.
	Filters FilterSettings `json:"filters,omitzero"`
}

// Tag is one of the user's tags.
type Tag struct {
	Name   string `json:"name"`
	Commit string `json:"commit"`
	// Object is set for an annotated tag. It is the tag's id, or for a tag of a tag the commit's. Time is its date in Unix seconds.
	Object string `json:"object,omitempty"`
	Time   int64  `json:"time,omitempty"`
}

// Trunk is a ref of the user's main branch.
type Trunk struct {
	// Ref is the full name, such as refs/remotes/origin/main.
	Ref    string `json:"ref"`
	Commit string `json:"commit"`
	// Fork is the last commit that the trunk shares with the run's base, if there is one.
	Fork string `json:"fork,omitempty"`
}

// FilterSettings are what the user has said about git's filters outside their commits.
type FilterSettings struct {
	// Global and Local are the lines about filters in the user's global attribute file, and in .git/info/attributes.
	Global string `json:"global,omitempty"`
	Local  string `json:"local,omitempty"`
	// Optional lists the filters whose files may be committed without them.
	Optional []string `json:"optional,omitempty"`
	// IgnoreCase is git's core.ignoreCase.
	IgnoreCase bool `json:"ignore_case,omitempty"`
}
