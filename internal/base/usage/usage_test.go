package usage_test

import (
	"errors"
	"fmt"
	"testing"

	"bob/internal/base/usage"
)

func TestIsFindsOnlyAUsageErrorHoweverItIsWrapped(t *testing.T) {
	err := usage.Errorf("there is no run %q", "r1")
	if want := `there is no run "r1"`; err.Error() != want {
		t.Errorf("got %q, want %q", err, want)
	}
	for _, c := range []struct {
		err  error
		want bool
	}{
		{err, true},
		{fmt.Errorf("resume: %w", err), true},
		{errors.Join(errors.New("disk full"), err), true},
		{errors.New(err.Error()), false},
		{nil, false},
	} {
		if got := usage.Is(c.err); got != c.want {
			t.Errorf("Is(%#v) = %v, want %v", c.err, got, c.want)
		}
	}
}
