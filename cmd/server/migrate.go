package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"qie-mcp/internal/store"
)

func newMigrateCommand(a *app) *cobra.Command {
	const repairFlag = "assume-version"
	var assumed int
	cmd := &cobra.Command{
		Use:   "migrate",
		Short: "Bring the database's schema up to date, and repair its triggers",
		Args:  withUsage(cobra.NoArgs),
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.withServer(cmd.Context(), func(url string) error {
				if cmd.Flags().Changed(repairFlag) {
					if err := store.AssumeVersion(cmd.Context(), url, assumed); err != nil {
						return err
					}
				}
				found, recorded, err := a.migrate(cmd.Context(), url)
				if err != nil {
					return err
				}
				report := fmt.Sprintf("Migrated the schema from version %d to %d.", found, store.SchemaVersion())
				if found == store.SchemaVersion() {
					report = fmt.Sprintf("The schema is up to date, at version %d.", found)
				}
				if recorded > 0 {
					report += " Recorded " + counted(recorded, "stored object") + " as the first snapshot."
				}
				repaired, err := store.RepairTriggers(cmd.Context(), url)
				if err != nil {
					return err
				}
				if len(repaired) > 0 {
					report += " Repaired the triggers of " + strings.Join(repaired, ", ") + "."
				}
				a.storeDigests(cmd.Context(), url)
				return say(cmd.OutOrStdout(), "%s", report)
			})
		},
	}
	cmd.Flags().IntVar(&assumed, repairFlag, 0, "after a migration was cut off, the `version` that the schema really has")
	return cmd
}

// migrate brings the schema up to date, and makes what is stored the first snapshot.
func (a *app) migrate(ctx context.Context, url string) (found, recorded int, err error) {
	if found, err = store.Migrate(ctx, url); err != nil {
		return found, 0, err
	}
	err = a.withWriterAt(ctx, url, func(writer *store.Writer) (err error) {
		if recorded, err = writer.StartHistory(ctx); err != nil {
			return fmt.Errorf("the schema is up to date, but the first snapshot failed, so run `qie-mcp migrate` again: %w", err)
		}
		return nil
	})
	return found, recorded, err
}
