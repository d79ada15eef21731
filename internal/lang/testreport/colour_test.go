package testreport

import (
	"strings"
	"testing"
)

func TestColoursAreRemovedFromAJUnitReport(t *testing.T) {
	for _, escape := range []string{"\x1b", "&#27;", "&#x1B;", "#x1B"} {
		xml := `<testsuite name="s"><testcase name="E[32msumE[0m"><failure>E[1;31mwant 4E[0m</failure></testcase></testsuite>`
		report, err := ParseJUnit(strings.NewReader(strings.ReplaceAll(xml, "E[", escape+"[")))
		if err != nil || len(report) != 1 || report[0].Name != "sum" || strings.TrimSpace(report[0].Output) != "want 4" {
			t.Errorf("%q: got %+v, %v", escape, report, err)
		}
	}
}

func TestColoursAreRemovedFromAStream(t *testing.T) {
	var other strings.Builder
	stream := NewStream(&other)
	_, _ = stream.Write([]byte("\x1b[31mred\x1b(B\x1b[m\n\x1b[2m" + `{"Action":"pass","Package":"p","Test":"TestA"}` + "\x1b[0m\n"))
	if report, found := stream.Report(); !found || report.Count(Passed) != 1 || other.String() != "red\n" {
		t.Errorf("got %+v, and the output %q", report, other.String())
	}
}
