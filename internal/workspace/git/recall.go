package git

import (
	"context"
	"strings"
	"sync"
)

const (
	largestAnswer = 64 << 10
	mostAnswers   = 512
)

// answers is what git has said of objects, by the question.
type answers struct {
	sync.Mutex
	known map[string]string
}

// recall runs a command that only reads the objects that end its arguments. An
// id always names the same content, so git need not be asked of it twice.
func (c *Clone) recall(ctx context.Context, command string, objects ...string) (string, error) {
	args := append(strings.Fields(command), objects...)
	question := strings.Join(args, " ")
	c.answers.Lock()
	answer, known := c.answers.known[question]
	c.answers.Unlock()
	if known {
		return answer, ctx.Err()
	}

	answer, err := c.git.feed(ctx, "", args...)
	if err != nil || len(answer) > largestAnswer || !areIDs(objects) {
		return answer, err
	}
	c.answers.Lock()
	defer c.answers.Unlock()
	if len(c.answers.known)%mostAnswers == 0 {
		c.answers.known = map[string]string{}
	}
	c.answers.known[question] = answer
	return answer, nil
}

// areIDs tells whole ids from names, which can move.
func areIDs(objects []string) bool {
	for _, name := range objects {
		if id, _, _ := strings.Cut(name, "^"); len(id) < 40 || strings.Trim(id, "0123456789abcdef") != "" {
			return false
		}
	}
	return true
}
