package cli

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"bob/internal/app"
	"bob/internal/app/web"
	"bob/internal/base/usage"
	"bob/internal/workspace/home"
)

// Serving is what `bob serve --json` prints: the dashboard's address and token.
type Serving struct {
	URL   string `json:"url"`
	Token string `json:"token"`
}

func (c *cli) serve() *cobra.Command {
	var s web.Server
	var port uint16
	var renew bool
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Watch and answer the runs of all repositories in a browser",
		Long: `Serve the dashboard on this machine's loopback address, and print a link that contains its access
token. To resume runs from the dashboard, start it with the fleet's keys exported.`,
		Example: "  bob serve\n  bob serve --port 8000 --allow-host desk.example.net   # behind your own proxy",
		Args:    cobra.NoArgs,
		RunE: c.withHome(func(ctx context.Context, h *home.Home, _ []string) (err error) {
			if slices.ContainsFunc(s.Hosts, func(host string) bool { return host == "" || strings.ContainsAny(host, "/* ") }) {
				return usage.Error("give --allow-host one name, such as desk.example.net")
			}
			listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port))
			if err != nil {
				return fmt.Errorf("%w; name another port with --port, or 0 for any that is free", err)
			}
			defer listener.Close()
			s.Token, err = app.DashboardToken(ctx, h, renew)
			if err != nil {
				return err
			}
			s.Home = h
			server := &http.Server{Handler: s.Handler(), ReadTimeout: time.Minute}
			context.AfterFunc(ctx, func() { _ = server.Close() })
			if err := report(c, Serving{"http://" + listener.Addr().String(), s.Token}, func(at Serving) string {
				return fmt.Sprintf("%s/?token=%s\n", at.URL, at.Token)
			}); err != nil {
				return err
			}
			_ = show(os.Stderr, "The dashboard is at that link, until Ctrl-C. Whoever has it can read and steer your runs.\n")
			if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
				return err
			}
			return nil
		}),
	}
	cmd.Flags().Uint16Var(&port, "port", 7420, "the `port`; 0 is any that is free")
	cmd.Flags().StringSliceVar(&s.Hosts, "allow-host", nil, "also accept requests for this host `name`, from your own proxy; repeatable")
	cmd.Flags().BoolVar(&renew, "new-token", false, "replace the token, so that earlier links stop working")
	return c.withJSONFlag(cmd)
}
