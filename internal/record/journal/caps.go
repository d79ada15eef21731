package journal

import (
	"regexp"
	"strings"
)

// Caps limit the metered spending of a run, of each sprint, and of a day. A cap of zero is not set.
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

// Each name stands for the field of Caps that it is called after.
const (
	RunCap    CapName = "run"
	SprintCap CapName = "sprint"
	DayCap    CapName = "day"
)

// Of returns the amount that caps gives this cap.
func (n CapName) Of(caps Caps) Money {
	switch n {
	case RunCap:
		return caps.Run
	case SprintCap:
		return caps.Sprint
	case DayCap:
		return caps.Day
	default:
		return 0
	}
}

// Flag returns the command-line flag that sets the cap.
func (n CapName) Flag() string { return "--" + string(n) + "-usd" }

var capFlag = regexp.MustCompile(`--(run|sprint|day)-usd`)

// CapNamedIn returns the cap whose flag occurs in a recorded text, such as that of a halt. If none does, it returns RunCap.
func CapNamedIn(text string) CapName {
	if match := capFlag.FindStringSubmatch(text); match != nil {
		return CapName(match[1])
	}
	return RunCap
}
