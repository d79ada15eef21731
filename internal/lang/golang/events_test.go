package golang

import (
	"fmt"
	"slices"
	"testing"

	"bob/internal/lang/spec"
)

func TestTooManyTestsEndInAFailure(t *testing.T) {
	r := newEventReader()
	r.bytesLeft = 20_000
	for i := range 1000 {
		for _, action := range []string{"run", "pass"} {
			r.ReadLine(fmt.Appendf(nil, `{"Action":%q,"Package":"p","Test":"Test%d"}`, action, i))
		}
	}
	tests, found := r.Finish()
	if !found || len(tests) > 200 || !slices.Contains(tests, spec.Overflow) {
		t.Errorf("found = %v, with the tests %v", found, tests)
	}
}
