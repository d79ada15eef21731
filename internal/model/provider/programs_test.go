package provider_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"bob/internal/base/llm"
	"bob/internal/config/fleet"
)

// programRun is what a fake program prints, and how it exits.
type programRun struct {
	stdout []string // JSON Lines
	stderr string
	// repeat is printed in a loop after stdout.
	repeat string
	exit   int
	// record is kimi's record of the session.
	record []string
}

// programs encode a scenario in each program's output, as it was observed from the real program.
var programs = map[fleet.Kind]func(scenario) programRun{
	fleet.ClaudeCLI:   claudeRun,
	fleet.CodexCLI:    codexRun,
	fleet.KimiCLI:     kimiRun,
	fleet.OpenCodeCLI: openCodeRun,
}

const claudeInit = `{"type":"system","subtype":"init","tools":[],"apiKeySource":"none"}`

func claudeRun(s scenario) programRun {
	if s.status != 0 {
		return programRun{exit: 1, stdout: []string{claudeInit,
			fmt.Sprintf(`{"type":"result","subtype":"success","is_error":true,"api_error_status":%d,"result":%s}`, s.status, quote(s.errorText))}}
	}
	r := programRun{stdout: []string{claudeInit}}
	relay := func(events []string) {
		for _, e := range events {
			r.stdout = append(r.stdout, `{"type":"stream_event","event":`+e+`}`)
		}
	}
	text := inTextProtocol(s)
	content, end := anthropicEvents(scenario{text: text, ending: s.ending})
	relay(content)
	switch s.ending {
	case stalls:
		r.repeat = `{"type":"stream_event","event":{"type":"ping"}}`
		return r
	case endsEarly:
		r.stdout = append(r.stdout, `{"type":"user","isSynthetic":true}`)
		text = "the rest"
	default:
	}
	relay(end)
	r.stdout = append(r.stdout, `{"type":"result","subtype":"success","is_error":false,"stop_reason":"end_turn","result":`+quote(text)+`,
		"usage":{"input_tokens":100,"cache_read_input_tokens":40,"output_tokens":20}}`)
	return r
}

func codexRun(s scenario) programRun {
	message := `{"type":"item.completed","item":{"type":"agent_message","text":` + quote(inTextProtocol(s)) + `}}`
	completed := `{"type":"turn.completed","usage":{"input_tokens":140,"cached_input_tokens":40,"output_tokens":20}}`
	failed := func(why string) []string {
		return []string{`{"type":"error","message":` + quote(why) + `}`, `{"type":"turn.failed","error":{"message":` + quote(why) + `}}`}
	}
	switch {
	case s.status != 0:
		return programRun{exit: 1, stdout: failed(fmt.Sprintf("unexpected status %d: %s", s.status, s.errorText))}
	case s.ending == cutOff:
		return programRun{exit: 1, stdout: append([]string{message}, failed("Incomplete response returned, reason: max_output_tokens")...)}
	case s.ending == endsEarly:
		return programRun{stdout: []string{message, `{"type":"error","message":"Reconnecting... 1/5 (stream disconnected)"}`, message, completed}}
	case s.ending == stalls:
		return programRun{repeat: `{"type":"turn.started"}`}
	default:
		return programRun{stdout: []string{message, completed}}
	}
}

func kimiRun(s scenario) programRun {
	switch {
	case s.status != 0:
		return programRun{exit: 1,
			stderr: fmt.Sprintf("error: failed to run prompt: provider.api_error: %d %s\nSee log: kimi-code.log", s.status, s.errorText)}
	case s.ending == stalls:
		return programRun{repeat: `{"role":"meta","type":"system.version"}`}
	}
	reason := quote(s.reason("end_turn", "end_turn", "max_tokens"))
	fromServer := reason
	if s.ending == endsEarly {
		fromServer = "null"
	}
	return programRun{
		stdout: []string{`{"role":"assistant","content":` + quote(inTextProtocol(s)) + `}`,
			`{"role":"meta","session_id":"s1","content":"To resume"}`},
		record: []string{
			`{"type":"usage.record","usage":{"inputOther":100,"inputCacheRead":40,"output":20}}`,
			`{"type":"context.append_loop_event","event":{"type":"step.end","finishReason":` + reason + `}}`,
			`{"type":"agent.message.appended","message":{"meta":{"finish":{"finishReason":` + fromServer + `}}}}`,
		},
	}
}

func openCodeRun(s scenario) programRun {
	step := func(reason string) string {
		return `{"type":"step_finish","part":{"reason":"` + reason + `","tokens":{"input":100,"output":15,"reasoning":5,"cache":{"read":40}}}}`
	}
	text := `{"type":"text","part":{"text":` + quote(inTextProtocol(s)) + `}}`
	switch {
	case s.status != 0:
		return programRun{exit: 1,
			stdout: []string{fmt.Sprintf(`{"type":"error","error":{"data":{"statusCode":%d,"message":%s}}}`, s.status, quote(s.errorText))}}
	case s.ending == endsEarly:
		return programRun{stdout: []string{text, step("unknown"), text, step("stop")}}
	case s.ending == stalls:
		return programRun{repeat: `{"type":"step_start"}`}
	default:
		return programRun{stdout: []string{text, step(s.reason("stop", "stop", "length"))}}
	}
}

// fakeProgram is the folder from which testdata/program runs. It is also the test's home.
type fakeProgram string

func newFakeProgram(t *testing.T, kind fleet.Kind, r programRun) (fakeProgram, *fleet.Model) {
	dir := t.TempDir()
	t.Setenv("HOME", dir)
	t.Setenv("KIMI_CODE_HOME", "")
	command := filepath.Join(dir, "program")
	script, err := filepath.Abs("testdata/program")
	if err == nil {
		err = os.Symlink(script, command)
	}
	if err != nil {
		t.Fatal(err)
	}
	lines := func(lines ...string) (text string) {
		for _, line := range slices.DeleteFunc(lines, func(l string) bool { return l == "" }) {
			text += strings.ReplaceAll(line, "\n", "") + "\n"
		}
		return text
	}
	write(t, dir, "stdout", lines(r.stdout...))
	write(t, dir, "stderr", r.stderr)
	write(t, dir, "repeat", lines(r.repeat))
	write(t, dir, "exit", strconv.Itoa(r.exit))
	write(t, dir, ".kimi-code/sessions/work/s1/agents/main/wire.jsonl", lines(r.record...))
	return fakeProgram(dir), newModel(&fleet.Provider{Kind: kind, Command: command}, "any")
}

// recorded returns a file that the program wrote, or "" if it has not done so yet.
func (f fakeProgram) recorded(name string) string {
	text, _ := os.ReadFile(filepath.Join(string(f), name))
	return strings.TrimSpace(string(text))
}

// inTextProtocol returns a scenario's reply with its calls written as text.
func inTextProtocol(s scenario) string {
	text := s.text
	for _, c := range s.calls {
		text += fmt.Sprintf("\n<tool_call>\n{\"name\": %q, \"arguments\": %s}\n</tool_call>", c.Name, c.Args)
	}
	return text
}

// withoutIDs returns the calls with their ids removed.
func withoutIDs(calls ...llm.ToolCall) []llm.ToolCall {
	calls = slices.Clone(calls)
	for i := range calls {
		calls[i].ID = ""
	}
	return calls
}

// write creates an executable file, and returns its path.
func write(t *testing.T, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}
