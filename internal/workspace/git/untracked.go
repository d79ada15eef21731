package git

import "context"

// TrackedFiles lists the files in the user's index.
func (u UserRepo) TrackedFiles(ctx context.Context) ([]string, error) {
	return withUserConfig(u.Root).list(ctx, "ls-files", "-z")
}

// IgnoredFiles lists the ignored files of the user's checkout. A folder that is ignored whole is listed alone, and ends in /.
func (u UserRepo) IgnoredFiles(ctx context.Context) ([]string, error) {
	return withUserConfig(u.Root).list(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
}
