package sandbox

import (
	"fmt"
	"strings"
)

// seatbeltBase starts every macOS profile. It denies kern.procargs, through which a command could read the
// environment of other processes, and so bob's keys.
const seatbeltBase = `(version 1)
(deny default)
(allow process-fork process-exec sysctl-read file-read-metadata ipc-posix-sem ipc-posix-shm)
(allow signal process-info* (target same-sandbox))
(deny sysctl-read (sysctl-name-prefix "kern.procargs"))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow file-read* (literal "/") (literal "/dev/random") (literal "/dev/urandom"))
(allow file-read* file-write-data (literal "/dev/null") (literal "/dev/zero") (subpath "/dev/fd"))
(allow network-bind network-inbound (local ip "localhost:*"))
(allow network-outbound (remote ip "localhost:*"))
`

// seatbeltNetwork is added for a command with the network. It allows IP connections, DNS and certificate
// checks.
const seatbeltNetwork = `(allow system-socket)
(allow network-outbound (remote ip) (literal "/private/var/run/mDNSResponder"))
(allow mach-lookup
  (global-name "com.apple.trustd.agent")
  (global-name "com.apple.SystemConfiguration.configd")
  (global-name "com.apple.SystemConfiguration.DNSConfiguration"))
`

// seatbeltArgs returns the plan as arguments for sandbox-exec. The last rule that matches wins, which suits a
// plan that lists parents first. Paths are passed as parameters, so that none can be read as part of the
// profile.
func seatbeltArgs(p plan) []string {
	var args []string
	var profile strings.Builder
	profile.WriteString(seatbeltBase)
	if p.Network {
		profile.WriteString(seatbeltNetwork)
	}
	if p.HasServices {
		// Postgres locks its data with a segment of System V shared memory.
		profile.WriteString("(allow ipc-sysv-shm ipc-sysv-sem)\n")
	}
	for i, m := range p.Mounts {
		var rule string
		switch m.Kind {
		case readOnly:
			rule = "allow file-read* file-map-executable"
		case writable, overlay:
			rule = "allow file-read* file-map-executable file-write* network-bind network-outbound"
		case maskFolder, maskFile:
			rule = "deny file-read* file-map-executable"
		case symlink:
			continue
		}
		args = append(args, "-D", fmt.Sprintf("P%d=%s", i, m.At))
		fmt.Fprintf(&profile, "(%s (subpath (param \"P%d\")))\n", rule, i)
	}
	return append(append(args, "-p", profile.String()), p.Argv...)
}
