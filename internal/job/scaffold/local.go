package scaffold

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"bob/internal/base/text"
	"bob/internal/config/fleet"
)

// ErrBadURL is returned for a bad --local-url. It does not show the address, which may contain a password.
var ErrBadURL = errors.New("--local-url needs an http or https address without credentials or a query, such as http://localhost:8080/v1")

// namedServers turns the user's addresses into servers.
func namedServers(addresses []string) ([]server, error) {
	var servers []server
	for _, address := range addresses {
		u, err := url.Parse(address)
		isHTTP := err == nil && u.Hostname() != "" && (u.Scheme == "http" || u.Scheme == "https")
		if !isHTTP || u.User != nil || strings.ContainsAny(address, "?#") {
			return nil, ErrBadURL
		}
		u.Path = cmp.Or(strings.TrimSuffix(strings.TrimRight(u.Path, "/"), "/models"), "/v1")
		if !slices.ContainsFunc(servers, func(s server) bool { return s.URL == u.String() }) {
			servers = append(servers, server{Name: fmt.Sprint("local", len(servers)+1), URL: u.String()})
		}
	}
	return servers, nil
}

// prober talks to the address that it is given, and to no proxy or redirect.
var prober = &http.Client{
	Timeout:       2 * time.Second,
	Transport:     &http.Transport{DisableKeepAlives: true},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// listedModel is an entry in a server's list of models.
type listedModel struct {
	ID string `json:"id"`
	// Context is reported only by vLLM.
	Context int32 `json:"max_model_len"`
}

// list asks a server for its models. Its errors contain nothing that the server sent.
func (s server) list(ctx context.Context) ([]listedModel, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.URL+"/models", nil)
	if err != nil {
		return nil, ErrBadURL
	}
	reply, err := prober.Do(request)
	if err != nil {
		return nil, errors.New("no answer")
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("answered HTTP %d", reply.StatusCode)
	}
	var body struct{ Data []listedModel }
	if json.NewDecoder(io.LimitReader(reply.Body, 4<<20)).Decode(&body) != nil {
		return nil, errors.New("gave no list of models")
	}
	return body.Data, nil
}

const (
	maxModelsPerServer  = 50
	maxIDLength         = 200
	defaultLocalContext = 32_000
)

var (
	notInName = regexp.MustCompile(`[^a-z0-9.]+`)
	// Ollama lists, beside its own, models that it passes on to a paid service.
	cloudModel = regexp.MustCompile(`[:-]cloud$`)
)

// probe makes a provider of a local server.
func (p presets) probe(ctx context.Context, s server) (provider, error) {
	entries, err := s.list(ctx)
	if err != nil {
		return provider{}, err
	}
	local := provider{Name: s.Name, Kind: fleet.OpenAI, BaseURL: s.URL, Local: true, Note: s.Note}
	for _, e := range entries {
		// What precedes the last slash is a publisher or a folder.
		name := strings.ToLower(path.Base(strings.ReplaceAll(e.ID, `\`, "/")))
		isPrintable := e.ID != "" && e.ID == text.Line(e.ID, maxIDLength)
		if !isPrintable || p.NotChat.MatchString(name) || cloudModel.MatchString(name) || len(local.Models) == maxModelsPerServer {
			continue
		}
		m := model{
			Name: s.Name + "-" + notInName.ReplaceAllString(name, "-"),
			ID:   e.ID, Family: p.family(name), Tier: fleet.Local, Context: defaultLocalContext,
		}
		if e.Context > 1 {
			m.Context = int(e.Context)
		}
		if slices.ContainsFunc(local.Models, func(other model) bool { return other.Name == m.Name }) {
			m.Name += fmt.Sprint("_", len(local.Models))
		}
		local.Models = append(local.Models, m)
	}
	if len(local.Models) == 0 {
		return provider{}, errors.New("lists no local chat model")
	}
	return local, nil
}
