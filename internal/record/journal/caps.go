package journal

import (
	"regexp"
	"strings"
)

// Caps bound metered spending. Zero is unset.
type Caps struct {
	Run    Money `json:"run,omitempty"`
	Sprint Money `json:"sprint,omitempty"`
	Day    Money `json:"day,omitempty"`
}

func (c Caps) String() string {
	var parts []string
	for _, name := range []CapName{RunCap, SprintCap, DayCap} {
		if limit := name.Of(c); limit > 0 {
			parts = append(parts, limit.String()+" a "+string(name))
		}
	}
	return strings.Join(parts, ", ")
}

// CapName names one of the Caps.
type CapName string

// The caps.
const (
	RunCap    CapName = "run"
	SprintCap CapName = "sprint"
	DayCap    CapName = "day"
)

// Of picks the cap's amount.
func (n CapName) Of(caps Caps) Money {
	return map[CapName]Money{RunCap: caps.Run, SprintCap: caps.Sprint, DayCap: caps.Day}[n]
}

// Flag sets the cap on the command line.
func (n CapName) Flag() string { return "--" + string(n) + "-usd" }

var capFlag = regexp.MustCompile(`--(run|sprint|day)-usd`)

// CapNamedIn is the cap whose flag a recorded text names, or else the run's.
func CapNamedIn(text string) CapName {
	if match := capFlag.FindStringSubmatch(text); match != nil {
		return CapName(match[1])
	}
	return RunCap
}
