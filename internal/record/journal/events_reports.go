package journal

import "encoding/json"

// This file holds the events of the jobs whose result is a report, such as research and measurements.

// ReportSaved stores a job's report.
type ReportSaved struct {
	InThread
	// Report is the report, in the JSON form of its kind of job.
	Report json.RawMessage `json:"report"`
}

// ReportThread is the thread of all [ReportSaved] events.
const ReportThread = "report"

// ReportSummarized records that a job has a report, so that lists of jobs need not read the report itself.
type ReportSummarized struct {
	// Subject says what the report is about.
	Subject string `json:"subject"`
}

// ReplyUnreadable records that a model gave nothing readable, so that a resumed job does not pay to ask again.
type ReplyUnreadable struct {
	// Task names the item of a measurement, or the step of research, that has no answer.
	Task string `json:"task"`
}

// Kind implements Event.
func (ReportSaved) Kind() Kind      { return "reported" }
func (ReportSummarized) Kind() Kind { return "summed" }
func (ReplyUnreadable) Kind() Kind  { return "unanswered" }

func init() {
	register[ReportSaved]()
	register[ReportSummarized]()
	register[ReplyUnreadable]()
}
