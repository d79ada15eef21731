package journal

import (
	"encoding/json"
	"time"
)

// ResearchStarted is what a piece of research was asked, and where it may look.
type ResearchStarted struct {
	Question  string   `json:"question"`
	Given     []string `json:"given,omitempty"`   // files, by absolute path, and URLs
	Corpora   []string `json:"corpora,omitempty"` // of memory, by folder
	Web       bool     `json:"web,omitempty"`
	Allow     []string `json:"allow_private,omitempty"`
	FollowUps int      `json:"follow_ups"`
	Sources   int      `json:"max_sources"`
	Out       string   `json:"out,omitempty"` // a folder for a copy of the report
}

// ResearchProgressed says what the research does next.
type ResearchProgressed struct {
	Text string `json:"text"`
}

// SourcesGathered is what one round's searches led to, the best first.
type SourcesGathered struct {
	Round    int      `json:"round"`
	Origins  []string `json:"origins"`
	Failures []string `json:"failures,omitempty"`
}

// SourceSaved is a source as it was when it was read, or why it could not be.
type SourceSaved struct {
	InThread
	Origin   string    `json:"origin"` // after redirects
	Title    string    `json:"title,omitempty"`
	At       time.Time `json:"at"`
	Received string    `json:"received,omitempty"` // the SHA-256 of a page's bytes
	Text     string    `json:"text,omitempty"`
	Pages    []int     `json:"pages,omitempty"`
	Failure  string    `json:"failure,omitempty"`
}

// ReportSaved holds the JSON of a report, of research or of a measurement.
type ReportSaved struct {
	InThread
	Report json.RawMessage `json:"report"`
}

// ReportSummarized says that a job has a report, and on what.
type ReportSummarized struct {
	Subject string `json:"subject"`
}

// ReportThread is the thread of all Reported events.
const ReportThread = "report"

// Kind implements Event.
func (ResearchStarted) Kind() Kind    { return "inquiry" }
func (ResearchProgressed) Kind() Kind { return "reached" }
func (SourcesGathered) Kind() Kind    { return "gathered" }
func (SourceSaved) Kind() Kind        { return "snapshot" }
func (ReportSummarized) Kind() Kind   { return "summed" }
func (ReportSaved) Kind() Kind        { return "reported" }

func init() {
	register[ResearchStarted]()
	register[ResearchProgressed]()
	register[SourcesGathered]()
	register[SourceSaved]()
	register[ReportSummarized]()
	register[ReportSaved]()
}
