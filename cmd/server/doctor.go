package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"qie-mcp/internal/store"
	"qie-mcp/internal/store/doctor"
)

func newDoctorCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Check a database or a mapping, and say what is missing, slow or unsafe",
		Long: `Check a database or a mapping before it is served, and say how to mend what is missing, slow or
unsafe. Run it with the --database-url and --catalog that serve will have. It changes nothing.

The exit status is 1 if there is a problem, and 0 if there are at most warnings.`,
		Args: withUsage(cobra.NoArgs),
		RunE: func(cmd *cobra.Command, _ []string) error {
			fields, err := a.loadCatalog()
			if err != nil {
				return err
			}
			return a.withServer(cmd.Context(), func(url string) error {
				database, err := store.Open(cmd.Context(), url)
				if err != nil {
					return err
				}
				defer database.Close()
				findings := doctor.Check(cmd.Context(), database, fields, a.databaseURL == "")
				for _, finding := range findings {
					if err := say(cmd.OutOrStdout(), "%-8s %s", finding.Severity, finding.Text); err != nil {
						return err
					}
				}
				if problems := findings.Count(store.Problem); problems > 0 {
					return fmt.Errorf("found %s", counted(problems, "problem"))
				}
				return nil
			})
		},
	}
}
