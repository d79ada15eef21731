package fault

import (
	"cmp"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"bob/internal/base/wait"
)

// longestWait is a little over the longest window that any plan has.
const longestWait = 32 * 24 * time.Hour

var (
	delay      = regexp.MustCompile(`(?:"retrydelay":\s*"|(?:retry|try again) in )((?:[\d.]+(?:ms|h|m|s))+)\b`)
	delayWords = regexp.MustCompile(`(?:retry|try again) (?:in|after) (\d+) (s|m|h)(?:econd|inute|our)`)
	resetUnix  = regexp.MustCompile(`resets_at=(\d{10})\b`)
	resetDate  = regexp.MustCompile(`(?:resets? at|regain access on) (\d{4}-\d\d-\d\d)(?: at |t| )(\d\d:\d\d)(:\d\d)?(?:\.\d+)?(z| utc|[+-]\d\d:\d\d)?`)
	resetClock = regexp.MustCompile(`try again at (?:(\w{3} \d+)\w\w, (\d{4}) )?(\d+:\d\d [ap]m)`)
)

// retryDelay is how long the provider said to stay away, or 0.
func retryDelay(h http.Header, s statement, now time.Time) time.Duration {
	for _, d := range []time.Duration{
		untilReset(s.evidence, now),
		span(h.Get("Retry-After-Ms") + "ms"),
		wait.RetryAfter(h, now),
		statedDelay(s.evidence),
	} {
		if d > 0 {
			return min(d, longestWait)
		}
	}
	return 0
}

func span(s string) time.Duration {
	d, _ := time.ParseDuration(s)
	return d
}

func statedDelay(text string) time.Duration {
	if m := delay.FindStringSubmatch(text); m != nil {
		return span(m[1])
	}
	if m := delayWords.FindStringSubmatch(text); m != nil {
		return span(m[1] + m[2])
	}
	return 0
}

// untilReset is negative or 0 when the text names no time to come.
func untilReset(text string, now time.Time) time.Duration {
	if m := resetUnix.FindStringSubmatch(text); m != nil {
		seconds, _ := strconv.ParseInt(m[1], 10, 64)
		return time.Unix(seconds, 0).Sub(now)
	}
	if m := resetDate.FindStringSubmatch(text); m != nil {
		zone := cmp.Or(m[4], "+08:00") // only Z.ai names no zone, and it means Beijing's
		if zone == "z" || zone == " utc" {
			zone = "Z"
		}
		at, _ := time.Parse(time.RFC3339, m[1]+"T"+m[2]+cmp.Or(m[3], ":00")+zone)
		return at.Sub(now)
	}
	if m := resetClock.FindStringSubmatch(text); m != nil { // codex, in this machine's zone
		day := cmp.Or(strings.TrimSpace(m[1]+" "+m[2]), now.Format("Jan 2 2006"))
		at, _ := time.ParseInLocation("Jan 2 2006 3:04 pm", day+" "+m[3], now.Location())
		return at.Add(time.Minute).Sub(now) // it leaves out the seconds
	}
	return 0
}
