package main

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"qie-mcp/internal/importer"
	"qie-mcp/internal/store"
	"qie-mcp/internal/text/instant"
)

// addTimeFlag declares a flag that takes a time or a date.
func addTimeFlag(flags *pflag.FlagSet, value *time.Time, name, usage string) {
	flags.Func(name, usage, func(text string) (err error) {
		*value, err = instant.Parse(text)
		return err
	})
}

func newSnapshotCommand(a *app) *cobra.Command {
	var asOf time.Time
	cmd := &cobra.Command{
		Use:   "snapshot",
		Short: "Record in history what the relations hold now, for a site written by SQL or served from views",
		Args:  withUsage(cobra.NoArgs),
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.withObjectWriter(cmd.Context(), func(writer *store.Writer) error {
				recorded, err := writer.Snapshot(cmd.Context(), "snapshot", asOf)
				if err != nil {
					return err
				}
				return say(cmd.OutOrStdout(), "%s: %s changed.", choose(recorded > 0, "Recorded a snapshot", "No snapshot is needed"), counted(recorded, "object"))
			})
		},
	}
	addTimeFlag(cmd.Flags(), &asOf, "as-of", "date the changes to this `time`, not to now")
	return cmd
}

func newHistoryCommand(a *app) *cobra.Command {
	var since, forgetBefore time.Time
	cmd := &cobra.Command{
		Use:   "history",
		Short: "List snapshots and every change of access, users and tokens, oldest first",
		Args:  withUsage(cobra.NoArgs),
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.withWriter(cmd.Context(), func(writer *store.Writer) error {
				if !forgetBefore.IsZero() {
					forgotten, err := writer.ForgetBefore(cmd.Context(), forgetBefore)
					if err != nil {
						return err
					}
					return say(cmd.OutOrStdout(), "Forgot %s. What was so at %s and since is kept.", counted(forgotten, "old state"), instant.Format(forgetBefore))
				}
				entries, err := writer.Journal(cmd.Context(), since)
				if err != nil {
					return err
				}
				return printJournal(cmd.OutOrStdout(), entries)
			})
		},
	}
	addTimeFlag(cmd.Flags(), &since, "since", "list only what was done from this `time` on")
	addTimeFlag(cmd.Flags(), &forgetBefore, "forget-before", "delete for good the states that had been replaced by this `time`")
	cmd.MarkFlagsMutuallyExclusive("since", "forget-before")
	return cmd
}

func printJournal(out io.Writer, entries []store.JournalEntry) error {
	rows := [][]string{{"WHEN", "DATABASE USER", "SYSTEM USER", "COMMAND", "CHANGE"}}
	for _, entry := range entries {
		var changes []string
		if entry.AsOf != nil {
			changes = append(changes, fmt.Sprintf("snapshot of %s, as of %s", counted(entry.States, "object"), instant.Format(*entry.AsOf)))
		}
		if entry.ForgotBefore != nil {
			changes = append(changes, "forgot what was replaced by "+instant.Format(*entry.ForgotBefore))
		}
		if changes = append(changes, entry.Events...); changes == nil {
			changes = []string{"run status"}
		}
		command := strings.Join(append([]string{entry.Command}, entry.Files...), " ")
		for _, change := range changes {
			rows = append(rows, []string{timestamp(entry.At), entry.DatabaseUser, entry.SystemUser, command, change})
		}
	}
	return printTable(out, rows)
}

func newRestoreCommand(a *app) *cobra.Command {
	var options importer.Options
	var zone string
	cmd := &cobra.Command{
		Use:   "restore TIME",
		Short: "Put the zones' objects back as they were at a time, as a new snapshot",
		Long: `Put the zones' objects back as they were at a time, as a new snapshot.

It never touches permissions, users, roles, annotations or the system configuration.`,
		Example: "  qie-mcp restore 2022-11-20 --zone Lab --dry-run",
		Args:    withUsage(cobra.ExactArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error {
			at, err := instant.Parse(args[0])
			if err != nil {
				return fmt.Errorf("the time %q %w", args[0], err)
			}
			_, err = a.change(cmd, &options, func(writer *store.Writer) (*importer.Report, error) {
				return importer.Restore(cmd.Context(), writer, at, zone, options)
			})
			return err
		},
	}
	addChangeFlags(cmd.Flags(), &options)
	cmd.Flags().StringVar(&zone, "zone", "", "restore only the zone of this `name` or id")
	cmd.Flags().BoolVar(&options.Force, "force", false, "go ahead although objects would move between zones")
	return cmd
}

func newZoneCommand(a *app) *cobra.Command {
	var options importer.Options
	remove := &cobra.Command{
		Use:   "remove ZONE",
		Short: "Delete a zone, with its objects and permissions; restore can bring the objects back",
		Args:  withUsage(cobra.ExactArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error {
			_, err := a.change(cmd, &options, func(writer *store.Writer) (*importer.Report, error) {
				return importer.RemoveZone(cmd.Context(), writer, args[0], options)
			})
			return err
		},
	}
	addChangeFlags(remove.Flags(), &options)
	return newGroup("zone", "Remove a zone", remove)
}
