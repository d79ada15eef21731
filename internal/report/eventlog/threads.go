package eventlog

import (
	"strings"

	"bob/internal/base/llm"
	"bob/internal/base/text"
	"bob/internal/record/journal"
)

// threadLine describes an event that is stored in a thread. It returns the zero Line for any other event.
func threadLine(event journal.Event) Line {
	switch e := event.(type) {
	case journal.MessageAdded:
		return messageLine(e)
	case journal.ThreadTrimmed:
		return linef(Quiet, "[%s] trimmed to fit the context", e.Thread)
	case journal.ModelExcluded:
		return linef(Quiet, "[%s] %s was excluded from this conversation: %s", e.Thread, e.Model, e.Cause)
	case journal.Notified:
		return linef(Quiet, "notified %s: %s", e.Target, e.Occasion)
	case journal.SuiteRan:
		if strings.HasPrefix(e.Thread, journal.CheckThreadPrefix) {
			return linef(Quiet, "a check exited %d", e.Exit).withDetail(e.Output)
		}
		return linef(Quiet, "the suite exited %d, with %s", e.Exit, text.Count(len(e.Tests), "result")).withDetail(e.Output)
	}
	return Line{}
}

func messageLine(e journal.MessageAdded) Line {
	speaker := string(e.Message.From)
	if e.Message.From == llm.Assistant {
		speaker = e.By.Model
	}
	body := e.Message.Text
	for _, call := range e.Message.Calls {
		body += "\n" + call.Name + " " + call.Args
	}
	return linef(Quiet, "[%s] %s:", e.Thread, speaker).withDetail(strings.TrimLeft(body, "\n"))
}
