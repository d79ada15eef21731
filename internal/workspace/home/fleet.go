package home

import (
	"net/url"
	"os"
	"regexp"
	"strings"

	"bob/internal/config/fleet"
)

// LoadFleet loads the fleet file at [Config.FleetPath], as [Home.LoadFleetAt] does.
func (h *Home) LoadFleet() (*fleet.Fleet, error) {
	path, err := h.FleetPath()
	if err != nil {
		return nil, err
	}
	return h.LoadFleetAt(path)
}

// LoadFleetAt loads a fleet file with its keys, and has the journal redact them.
func (h *Home) LoadFleetAt(path string) (*fleet.Fleet, error) {
	f, err := fleet.Load(path, os.Getenv)
	if err == nil {
		h.redactSecrets(f)
	}
	return f, err
}

// LoadFleetWithoutKeys is [Home.LoadFleetAt] for a command that can do without some of the keys.
// Those that are set are still redacted.
func (h *Home) LoadFleetWithoutKeys(path string) (*fleet.Fleet, error) {
	f, err := fleet.LoadWithoutKeys(path, os.Getenv)
	if err == nil {
		h.redactSecrets(f)
	}
	return f, err
}

// secretName matches the name of a variable that probably has a secret.
var secretName = regexp.MustCompile(`(?i)(TOKEN|SECRET|PASSWORD|PASSWD|KEY|AUTH)$`)

// redactSecrets keeps the fleet's keys, its notification addresses, the secrets that it grants to commands and the database's
// password out of the journal.
func (h *Home) redactSecrets(f *fleet.Fleet) {
	var secrets []string
	for _, provider := range f.Providers {
		secrets = append(secrets, string(provider.Key))
	}
	if f.Search != nil {
		secrets = append(secrets, string(f.Search.Key))
	}
	for _, target := range f.Notify {
		// The query is left off, because the journal stores its & escaped, so the whole URL would never match.
		address, _, _ := strings.Cut(string(target.URL), "?")
		secrets = append(secrets, address, string(target.Token))
	}
	for _, name := range f.Sandbox.Env {
		if secretName.MatchString(name) {
			secrets = append(secrets, os.Getenv(name))
		}
	}
	if u, err := url.Parse(h.Database); err == nil {
		password, _ := u.User.Password()
		secrets = append(secrets, password)
	}
	h.Journal.Redact(secrets...)
}
