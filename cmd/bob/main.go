// Bob builds a board of sprints in a git repository, unattended, with cheap models.
package main

import (
	"os"

	"bob/internal/app/cli"
)

func main() { os.Exit(cli.Main()) }
