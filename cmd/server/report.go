package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"qie-mcp/internal/report"
	"qie-mcp/internal/server"
)

func newReportCommand(a *app) *cobra.Command {
	s := &service{app: a}
	var options report.Options
	var dir string
	cmd := &cobra.Command{
		Use:   "report --user NAME --out DIR",
		Short: "Write a report of what a user can see, for an auditor or a successor",
		Long: `Write index.html, channels.csv, endpoints.csv and findings.csv, replacing any that are there.
They are made from tool calls as the user, through the same policy, redaction and audit as any other.`,
		Example: "  qie-mcp report --user admin --out report\n  qie-mcp report --user admin --zone Lab --out lab",
		Args:    withUsage(cobra.NoArgs),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if options.User == "" || dir == "" {
				return errors.New("report needs --user NAME, whose view it shows, and --out DIR")
			}
			if info, err := os.Stat(dir); err == nil && !info.IsDir() {
				return fmt.Errorf("--out takes a directory, and %s is a file", dir)
			}
			if err := s.auditToFile(); err != nil {
				return err
			}
			return s.withService(cmd.Context(), cmd.ErrOrStderr(), func(running *server.Server) error {
				show, erase := progressLine(cmd.ErrOrStderr())
				options.Now, options.Progress = time.Now(), show
				files, err := report.Make(cmd.Context(), running, options)
				erase()
				if err != nil {
					return err
				}
				if err := writeReport(dir, files); err != nil {
					return err
				}
				return say(cmd.OutOrStdout(), "Wrote %s, and three CSV files beside it.", filepath.Join(dir, files[0].Name))
			})
		},
	}
	s.addFlags(cmd.Flags(), 0, callTimeLimit)
	cmd.Flags().StringVar(&options.User, "user", "", "`name` of the user whose view is reported")
	cmd.Flags().StringVar(&options.Zone, "zone", "", "id or `name` of the only zone to report")
	cmd.Flags().StringVar(&dir, "out", "", "`directory` to write to")
	return cmd
}

// writeReport keeps the files from the machine's other users: they map a hospital's network.
func writeReport(dir string, files []report.File) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	for _, file := range files {
		if err := os.WriteFile(filepath.Join(dir, file.Name), file.Content, 0o600); err != nil {
			return err
		}
	}
	return nil
}
