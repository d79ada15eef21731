package journal

import "time"

// ResearchStarted records the question of a research job, and where the job may look.
type ResearchStarted struct {
	// Question is the user's question.
	Question string `json:"question"`
	// Given lists the sources that the user named: URLs, and files by their absolute paths.
	Given []string `json:"given,omitempty"`
	// Corpora lists the folders in memory that are searched.
	Corpora []string `json:"corpora,omitempty"`
	// Web is set if the web is searched.
	Web bool `json:"web,omitempty"`
	// Allow lists the private hosts that may be fetched.
	Allow []string `json:"allow_private,omitempty"`
	// FollowUps is the limit on rounds of searches after the first.
	FollowUps int `json:"follow_ups"`
	// Sources is the limit on the number of sources.
	Sources int `json:"max_sources"`
	// Out is a folder that gets a copy of the report.
	Out string `json:"out,omitempty"`
}

// ResearchProgressed records a progress line of a job.
type ResearchProgressed struct {
	// Text says what the job does next.
	Text string `json:"text"`
}

// SourcesGathered records what one round of searches found.
type SourcesGathered struct {
	// Round is the number of the round.
	Round int `json:"round"`
	// Origins lists the URLs and files that were found, the best first.
	Origins []string `json:"origins"`
	// Failures describes each search that failed.
	Failures []string `json:"failures,omitempty"`
}

// SourceSaved stores a source as it was when it was read, or the reason why it could not be read.
type SourceSaved struct {
	InThread
	// Origin is the source's file, or its URL after any redirects.
	Origin string `json:"origin"`
	// Title is the source's title, if it has one.
	Title string `json:"title,omitempty"`
	// At is the time when the source was read.
	At time.Time `json:"at"`
	// Received is the SHA-256 of the bytes of a web page.
	Received string `json:"received,omitempty"`
	// Text is the text that was extracted from the source.
	Text string `json:"text,omitempty"`
	// Pages holds the offset in Text at which each page of a PDF begins.
	Pages []int `json:"pages,omitempty"`
	// Failure says why the source could not be read.
	Failure string `json:"failure,omitempty"`
}

// Kind implements Event.
func (ResearchStarted) Kind() Kind    { return "inquiry" }
func (ResearchProgressed) Kind() Kind { return "reached" }
func (SourcesGathered) Kind() Kind    { return "gathered" }
func (SourceSaved) Kind() Kind        { return "snapshot" }

func init() {
	register[ResearchStarted]()
	register[ResearchProgressed]()
	register[SourcesGathered]()
	register[SourceSaved]()
}
