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

// maxWait is a little over the longest quota window of any plan.
const maxWait = 32 * 24 * time.Hour

var (
	delay      = regexp.MustCompile(`(?:"retrydelay":\s*"|(?:retry|try again) in )((?:[\d.]+(?:ms|h|m|s))+)\b`)
	delayWords = regexp.MustCompile(`(?:retry|try again) (?:in|after) (\d+) (s|m|h)(?:econd|inute|our)`)
	resetUnix  = regexp.MustCompile(`resets_at=(\d{10})\b`)
	resetDate  = regexp.MustCompile(`(?:resets? at|regain access on) (\d{4}-\d\d-\d\d)` +
		`(?: at |t| )(\d\d:\d\d)(:\d\d)?(?:\.\d+)?(z| utc|[+-]\d\d:\d\d)?`)
	resetClock = regexp.MustCompile(`try again at (?:(\w{3} \d+)\w\w, (\d{4}) )?(\d+:\d\d [ap]m)`)
)

// retryDelay returns how long the provider asked bob to wait, or 0.
func retryDelay(h http.Header, p parsedError, now time.Time) time.Duration {
	for _, d := range []time.Duration{
		untilReset(p.evidence, now),
		parseDuration(h.Get("Retry-After-Ms") + "ms"),
		wait.RetryAfter(h, now),
		statedDelay(p.evidence),
	} {
		if d > 0 {
			return min(d, maxWait)
		}
	}
	return 0
}

// parseDuration returns 0 for text that is not a duration.
func parseDuration(text string) time.Duration {
	d, _ := time.ParseDuration(text)
	return d
}

func statedDelay(text string) time.Duration {
	if m := delay.FindStringSubmatch(text); m != nil {
		return parseDuration(m[1])
	}
	if m := delayWords.FindStringSubmatch(text); m != nil {
		return parseDuration(m[1] + m[2])
	}
	return 0
}

// untilReset returns the time until the reset that text names. It is 0 or less if text names none in the
// future.
func untilReset(text string, now time.Time) time.Duration {
	if m := resetUnix.FindStringSubmatch(text); m != nil {
		seconds, _ := strconv.ParseInt(m[1], 10, 64)
		return time.Unix(seconds, 0).Sub(now)
	}
	if m := resetDate.FindStringSubmatch(text); m != nil {
		// Only Z.ai gives no time zone, and it means Beijing's.
		zone := cmp.Or(m[4], "+08:00")
		if zone == "z" || zone == " utc" {
			zone = "Z"
		}
		at, _ := time.Parse(time.RFC3339, m[1]+"T"+m[2]+cmp.Or(m[3], ":00")+zone)
		return at.Sub(now)
	}
	// codex prints this form, in the local time zone.
	if m := resetClock.FindStringSubmatch(text); m != nil {
		day := cmp.Or(strings.TrimSpace(m[1]+" "+m[2]), now.Format("Jan 2 2006"))
		at, _ := time.ParseInLocation("Jan 2 2006 3:04 pm", day+" "+m[3], now.Location())
		// The form has no seconds, so the time is rounded up.
		return at.Add(time.Minute).Sub(now)
	}
	return 0
}
