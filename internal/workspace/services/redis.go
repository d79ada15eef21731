package services

import (
	"cmp"
	"context"
	"errors"
	"strconv"

	"bob/internal/workspace/sandbox"
)

// redis is a Redis or Valkey server that keeps nothing on disk.
type redis struct {
	path    string
	tcpPort int
	// password is required only if the project's own REDIS_URL has one, since Redis refuses a password that it does not need.
	password string
}

func findRedis(box *sandbox.Sandbox, env map[string]string) (builtIn, error) {
	given := localURL(env["REDIS_URL"], "redis")
	r := redis{path: cmp.Or(box.LookPath("redis-server"), box.LookPath("valkey-server"))}
	r.password, _ = given.User.Password()
	if r.path == "" {
		return nil, errors.New("needs Redis, and bob finds neither redis-server nor valkey-server on PATH. Install one, for example with " +
			"`sudo apt install redis-server` or `brew install redis`. It need not be running")
	}
	var err error
	r.tcpPort, err = parsePort("REDIS_PORT", cmp.Or(env["REDIS_PORT"], given.Port(), "6379"))
	return r, err
}

func (r redis) program() string { return r.path }
func (r redis) port() int       { return r.tcpPort }

func (r redis) env() map[string]string {
	return map[string]string{"REDIS_URL": "redis://" + hostAndPort(r.tcpPort)}
}

func (r redis) prepare(_ context.Context, box *sandbox.Sandbox, name, _ string) (string, []string, error) {
	words := []string{"redis_service", name, r.path, "--port", strconv.Itoa(r.tcpPort), "--save", "", "--appendonly", "no"}
	// In a box with a network of its own, every address is a loopback address, and localhost may mean the one of IPv6.
	if box.SharesLoopback() {
		words = append(words, "--bind", loopback)
	}
	if r.password != "" {
		words = append(words, "--requirepass", r.password)
	}
	return shellLine(words...), nil, nil
}
