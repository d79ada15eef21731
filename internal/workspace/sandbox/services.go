package sandbox

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"bob/internal/base/proc"
)

// Services describes the servers that run in a box beside its commands.
type Services struct {
	// Script manages the servers. It runs in the box's working folder, without Box.Env, and with three arguments: a verb,
	// an empty folder for data and logs, and the number of seconds that a server may take to come up.
	//
	// The verb "start" returns once all servers are up. On a failure it prints the reason, and exits with [ExitProjectFault]
	// if the project's files could be the cause. "check" fails if a server has ended. "stop" ends those that must not be killed.
	Script string
	// Count is the number of servers.
	Count int
	// Ports lists the TCP ports that the servers are known to take.
	Ports []int
	// EnvWithout replaces Box.Env for a command whose loopback is the host's and has no services on it. The usual addresses
	// would lead such a command to the user's own servers.
	EnvWithout map[string]string
}

// ExitProjectFault is the exit code with which [Services.Script] says that one of the project's own commands failed.
const ExitProjectFault = 90

// ServiceNeed says how a command depends on the box's services.
type ServiceNeed int

const (
	// NeedServices runs the command only if all services come up.
	NeedServices ServiceNeed = iota
	// TryServices also runs the command if one of the project's own services fails, and says so in the output.
	// It is for a model, which needs its shell in order to find the cause.
	TryServices
	// NoServices starts none. Those that are running stay up.
	NoServices
)

// ServiceError says that a command did not run, because a service did not come up.
type ServiceError struct {
	// Reason names the service, and has the end of its log.
	Reason string
	// OfProject is set if the project's files could be the cause. Otherwise the machine is.
	OfProject bool
}

func (e *ServiceError) Error() string { return e.Reason }

// IsProjectServiceError reports whether err says that a service failed which the project's files could have broken.
func IsProjectServiceError(err error) bool {
	failure, ok := errors.AsType[*ServiceError](err)
	return ok && failure.OfProject
}

// newServiceError explains a failed run of the services' script.
func newServiceError(r proc.Result) *ServiceError {
	reason := strings.TrimSpace(r.Output)
	if r.TimedOut || reason == "" {
		reason = strings.TrimSpace("the services did not come up\n" + reason)
	}
	// Only a `ready` command that does not return can reach the timeout.
	return &ServiceError{Reason: reason, OfProject: r.Exit == ExitProjectFault || r.TimedOut}
}

const (
	// serviceTimeout is how long each service may take to come up. It allows for a server that is compiled first.
	serviceTimeout = 2 * time.Minute
	// serviceRetryTimeout replaces it in a shell whose services have just failed, since every command tries them again.
	serviceRetryTimeout = 30 * time.Second
)

// startTimeout returns the limit for starting all services. The script enforces the limit on each, and says which was late.
func (s *Services) startTimeout(each time.Duration) time.Duration {
	return time.Duration(s.Count)*each + 10*time.Second
}

// startsServices reports whether c needs b's services. A command with the network cannot have them: its loopback is the host's.
func (b Box) startsServices(c Command) bool {
	return b.Services != nil && !c.Network && c.Services != NoServices
}

// SharesLoopback reports whether commands reach the host's own loopback, and so the user's servers.
func (s *Sandbox) SharesLoopback() bool { return s.HasLoopback() && !s.driver.canMount }

// servicesPrelude is the prelude for a command with services. Its first three arguments are the shell, the services' script
// and their folder. A second byte on descriptor 3 says that the services are up.
const servicesPrelude = preludeLimits + `
printf . >&3 || exit; "$1" "$2" start "$3" %[2]d </dev/null >&2 3>&- || exit
printf + >&3 || exit; exec 3>&-; (shift 3; exec "$@"); set -- "$1" "$2" "$3" $?
"$1" "$2" stop "$3" </dev/null >/dev/null 2>&1; exit $4`

// servicesScriptName is the name of the services' script in their folder.
const servicesScriptName = "manage"

// resetServicesFolder empties the folder of a box's services, so that they start with no data.
func resetServicesFolder(dir, script string) error {
	if err := errors.Join(Remove(dir), makeFolders(dir)); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, servicesScriptName), []byte(script), 0o600)
}

// hostPorts is a lock that lets only one command with services run at a time on the host's loopback.
var hostPorts = make(chan struct{}, 1)

// claimHostPorts waits until no other command has services on the host's loopback, and checks that their ports are free.
func claimHostPorts(ctx context.Context, ports []int) (release func(), err error) {
	select {
	case hostPorts <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	release = func() { <-hostPorts }
	if err := checkHostPorts(ctx, ports); err != nil {
		release()
		return nil, err
	}
	return release, nil
}

// checkHostPorts returns a [ServiceError] if a server listens on one of the ports of the host's loopback.
func checkHostPorts(ctx context.Context, ports []int) error {
	dialer := net.Dialer{Timeout: time.Second}
	for _, port := range ports {
		for _, address := range []string{"127.0.0.1", "::1"} {
			conn, err := dialer.DialContext(ctx, "tcp", net.JoinHostPort(address, strconv.Itoa(port)))
			if err != nil {
				continue
			}
			_ = conn.Close()
			return &ServiceError{Reason: fmt.Sprintf("a service needs port %d, on which another server listens. "+
				"Commands share this machine's loopback here, so the tests would use that server and its data. "+
				"Stop it, or choose another port with PGPORT or REDIS_PORT in `env`", port)}
		}
	}
	return nil
}
