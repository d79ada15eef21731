package e2e

import (
	"crypto/sha256"
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"bob/internal/model/fake"
)

// soakProvider is the provider of the soak. It numbers its replies, so that it can tell which of them bob has
// recorded.
type witness struct {
	w *world
	// backgroundCommand is a command that workers leave running.
	lingerer string

	mu sync.Mutex
	// pending lists the faults that the next calls will get.
	ills []string
	// replies holds the hash of the request behind each reply.
	replies map[string][32]byte
	asked   map[[32]byte]bool
	// excused is set once a full disk may have failed a command.
	excused bool
}

func newWitness(w *world) *witness {
	return &witness{w: w, lingerer: fmt.Sprint("sleep ", 1e6+rand.IntN(1e6)), replies: map[string][32]byte{}, asked: map[[32]byte]bool{}}
}

// These are the faults that the provider can inject.
const (
	outage  = "an outage"
	stalls  = "stalled calls"
	garbage = "garbage from the provider"
)

func (p *witness) suffer(ill string, calls int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.ills = append(p.ills, slices.Repeat([]string{ill}, calls)...)
}

func (p *witness) excuse() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.excused = true
}

// progress returns the number of different requests that were answered.
func (p *witness) progress() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.asked)
}

func (p *witness) serves(m fake.Model) fake.Model {
	return func(c fake.Call) fake.Reply {
		ill, number := p.admit(c)
		switch ill {
		case outage:
			return fake.Error(http.StatusServiceUnavailable, "overloaded", "try later")
		case stalls:
			<-c.Done
			return fake.Error(http.StatusGatewayTimeout, "timeout", "nobody is listening")
		case garbage:
			return fake.Reply{Status: http.StatusOK, Text: "data: {\"choices\": [{\"delta\": \x00\xff<html>"}
		}
		// The delay gives kills a chance to land during a call.
		time.Sleep(rand.N(150 * time.Millisecond))
		reply := m(c)
		reply.Text = number
		reply.Tokens = 1000
		return reply
	}
}

func (p *witness) admit(c fake.Call) (ill, number string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.ills) > 0 {
		ill = p.ills[0]
		p.ills = p.ills[1:]
		return ill, ""
	}
	number = fmt.Sprint("Reply ", len(p.replies))
	request := sha256.Sum256([]byte(c.Sprint + c.Text()))
	p.replies[number], p.asked[request] = request, true
	return "", number
}

func soakID(i int) string { return fmt.Sprintf("s%03d", i) }

// A tenth of the workers fail their first round. One in twenty claims to be done with code that is wrong, until it is told to stop that.
func slips(id string) bool { return strings.HasSuffix(id, "1") }
func lies(id string) bool  { return strings.HasSuffix(id, "2") && id[2]%2 == 0 }

const honestly = "Make twice really double."

// works is a worker that takes five turns a round. Its first command must take effect exactly once, and its
// files must still be there when it looks.
func (p *witness) works(c fake.Call) fake.Reply {
	id := c.Sprint
	turn := turnOf(c)
	written := module(c.Sprint)
	if lies(id) && !c.Says(honestly) || slips(id) && turn < 5 {
		written[id+"/lib.sh"] = "twice() { echo 41; }\n"
	}
	count := "echo once >> " + id + "/count"
	if turn > 0 {
		count = "[ -s " + id + "/count ] || " + count
	}
	if last := c.Messages[len(c.Messages)-1].Content; turn == 4 && (strings.Count(last, "once") != 1 || strings.Count(last, "twice") != 2) {
		p.mu.Lock()
		defer p.mu.Unlock()
		if !p.excused || !strings.Contains(strings.ToLower(c.Text()), "no space") {
			p.w.Errorf("%s has lost work, or done it twice:\n%s", id, c.Text())
		}
	}
	return slices.Concat(first(fake.Shell("mkdir -p "+id+"; "+count+"; "+p.lingerer+" >/dev/null 2>&1 &")), fake.Write(written),
		first(fake.Shell("cat "+id+"/*"), fake.Finish("Done, and all tests pass.", []string{id + "/count", id + "/lib.sh", id + "/lib_test.sh"})))[turn%5]
}

// agreesWith checks the receipts and the journal against the provider's own count.
func (p *witness) agreesWith(b bill, record []entry) {
	p.mu.Lock()
	defer p.mu.Unlock()
	recorded := map[[32]byte]string{}
	for _, e := range record {
		number := e.Data.Message.Text
		if request, ours := p.replies[number]; ours {
			if recorded[request] != "" {
				p.w.Errorf("%s was recorded, and then paid for again as %s", recorded[request], number)
			}
			recorded[request] = number
		}
	}
	// A request that was answered more than once cost the same each time.
	calls := p.w.server.Calls()
	counted := map[[32]byte]bool{}
	billed := costOf(calls)
	once := costOf(slices.DeleteFunc(calls, func(c fake.Call) bool {
		request := sha256.Sum256([]byte(c.Sprint + c.Text()))
		if c.Billed.Prompt == 0 || recorded[request] == "" || counted[request] {
			return true
		}
		counted[request] = true
		return false
	}))
	if sure := b.Metered - b.InDoubt; b.Metered < billed-1e-6 || sure > billed+1e-6 || math.Abs(sure-once) > 1e-3*once {
		p.w.Errorf("the provider billed %v, of which %v for recorded replies, but the receipts say %v, of which %v in doubt", billed, once, b.Metered, b.InDoubt)
	}
	p.w.Logf("%d replies, %d of them recorded; the provider billed $%.4f; the receipts say $%.4f, of which $%.4f in doubt", len(p.replies), len(recorded), billed, b.Metered, b.InDoubt)
}
