package main

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"qie-mcp/internal/server"
	"qie-mcp/internal/text/terminal"
	"qie-mcp/internal/tools"
)

// callTimeLimit is long because a run may have to index the site afresh, and nobody else waits for it.
const callTimeLimit = time.Minute

func newCallCommand(a *app) *cobra.Command {
	s := &service{app: a}
	var user string
	var names []string
	for _, tool := range tools.All {
		names = append(names, tool.Name)
	}
	cmd := &cobra.Command{
		Use:       "call TOOL [JSON] --user NAME",
		Short:     "Make one tool call and print its result",
		Long:      "Make one tool call as a user, through the same policy, redaction and audit as any other.\n\nTools: " + strings.Join(names, ", "),
		Example:   `  qie-mcp call list_objects '{"type":"zone"}' --user admin`,
		Args:      withUsage(cobra.RangeArgs(1, 2)),
		ValidArgs: names,
		RunE: func(cmd *cobra.Command, args []string) error {
			tool := tools.Named(args[0])
			switch {
			case tool == nil:
				return fmt.Errorf("there is no tool %q; the tools are %s", args[0], strings.Join(names, ", "))
			case user == "":
				return errors.New("call needs --user NAME: every call runs as a user")
			}
			if err := s.auditToFile(); err != nil {
				return err
			}
			return s.withService(cmd.Context(), cmd.ErrOrStderr(), func(running *server.Server) error {
				result := running.Call(cmd.Context(), user, tool, []byte(strings.Join(args[1:], "")))
				if _, err := fmt.Fprintln(cmd.OutOrStdout(), terminal.JSON(result.JSON)); err != nil || !result.IsError {
					return err
				}
				return errors.New("the call failed")
			})
		},
	}
	s.addFlags(cmd.Flags(), 0, callTimeLimit)
	cmd.Flags().StringVar(&user, "user", "", "`name` of the user to call as")
	return cmd
}
