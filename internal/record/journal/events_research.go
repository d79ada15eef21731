package journal

import (
	"encoding/json"
	"time"
)

// Inquiry is what a piece of research was asked, and where it may look.
type Inquiry struct {
	Question  string   `json:"question"`
	Given     []string `json:"given,omitempty"`   // files, by absolute path, and URLs
	Corpora   []string `json:"corpora,omitempty"` // of memory, by folder
	Web       bool     `json:"web,omitempty"`
	Allow     []string `json:"allow_private,omitempty"`
	FollowUps int      `json:"follow_ups"`
	Sources   int      `json:"max_sources"`
	Out       string   `json:"out,omitempty"` // a folder for a copy of the report
}

// Reached says what the research does next.
type Reached struct {
	Text string `json:"text"`
}

// Gathered is what one round's searches led to, the best first.
type Gathered struct {
	Round    int      `json:"round"`
	Origins  []string `json:"origins"`
	Failures []string `json:"failures,omitempty"`
}

// Snapshot is a source as it was when it was read, or why it could not be.
type Snapshot struct {
	InThread
	Origin   string    `json:"origin"` // after redirects
	Title    string    `json:"title,omitempty"`
	At       time.Time `json:"at"`
	Received string    `json:"received,omitempty"` // the SHA-256 of a page's bytes
	Text     string    `json:"text,omitempty"`
	Pages    []int     `json:"pages,omitempty"`
	Failure  string    `json:"failure,omitempty"`
}

// Reported holds the JSON of a report, of research or of a measurement.
type Reported struct {
	InThread
	Report json.RawMessage `json:"report"`
}

// Summed says that a job has a report, and on what.
type Summed struct {
	Subject string `json:"subject"`
}

// ReportThread is the thread of all Reported events.
const ReportThread = "report"

// Kind implements Event.
func (Inquiry) Kind() Kind  { return "inquiry" }
func (Reached) Kind() Kind  { return "reached" }
func (Gathered) Kind() Kind { return "gathered" }
func (Snapshot) Kind() Kind { return "snapshot" }
func (Summed) Kind() Kind   { return "summed" }
func (Reported) Kind() Kind { return "reported" }

func init() {
	register[Inquiry]()
	register[Reached]()
	register[Gathered]()
	register[Snapshot]()
	register[Summed]()
	register[Reported]()
}
