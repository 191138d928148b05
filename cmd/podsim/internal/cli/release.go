package cli

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/podsim/podsim/internal/release"
)

// addReleaseFlag adds --kubernetes. otherwise says what holds without it.
func addReleaseFlag(cmd *cobra.Command, r *release.Release, otherwise string) {
	usage := "the `release` that the fakes follow: " + strings.Join(r.Values(), ", ") + " (default: " + otherwise + ")"
	cmd.Flags().Func("kubernetes", usage, func(value string) error {
		if *r = release.Release(value); value == "" {
			return errors.New("give a release, such as " + string(release.Default))
		}
		return r.Check()
	})
	completeWith(cmd, "kubernetes", r.Values(), cobra.ShellCompDirectiveNoFileComp)
}

// releaseWords hands --kubernetes on to another command, if it was given.
func releaseWords(r release.Release) []string {
	if r == "" {
		return nil
	}
	return []string{"--kubernetes=" + string(r)}
}
