package main

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"qie-mcp/internal/store"
)

func newTokenCommand(a *app) *cobra.Command {
	return newGroup("token", "Create, list, revoke and check bearer tokens",
		newTokenCreateCommand(a), newTokenListCommand(a), newTokenRevokeCommand(a), newTokenCheckCommand(a))
}

func newTokenCreateCommand(a *app) *cobra.Command {
	var expires string
	cmd := &cobra.Command{
		Use:   "create USER",
		Short: "Print a new token; only its hash is kept",
		Args:  withUsage(cobra.ExactArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error {
			lifetime, err := parseLifetime(expires)
			if err != nil {
				return err
			}
			return a.withWriter(cmd.Context(), func(writer *store.Writer) error {
				token, record, err := writer.CreateToken(cmd.Context(), args[0], lifetime)
				if err != nil {
					return err
				}
				if _, err := fmt.Fprintln(cmd.OutOrStdout(), token); err != nil {
					return err
				}
				return say(cmd.ErrOrStderr(), "Created %s for %s. It expires %s and cannot be shown again.",
					record.ID, record.UserName, timestamp(record.ExpiresAt))
			})
		},
	}
	cmd.Flags().StringVar(&expires, "expires", "30d", "the token's `lifetime`, such as 90d or 12h")
	return cmd
}

// parseLifetime reads a Go duration, or a number of days.
func parseLifetime(text string) (time.Duration, error) {
	if days, err := strconv.ParseInt(strings.TrimSuffix(text, "d"), 10, 32); err == nil && strings.HasSuffix(text, "d") {
		text = fmt.Sprint(days*24, "h")
	}
	lifetime, err := time.ParseDuration(text)
	if err != nil || lifetime <= 0 {
		return 0, errors.New("--expires must be a lifetime above zero, such as 90d, 12h or 15m")
	}
	return lifetime, nil
}

func newTokenListCommand(a *app) *cobra.Command {
	return newListCommand(a, "List tokens by id", (*store.Writer).TokenRecords,
		[]string{"ID", "USER", "CREATED", "EXPIRES"}, func(t store.TokenRecord) []string {
			expires := timestamp(t.ExpiresAt) + choose(t.ExpiresAt.Before(time.Now()), " (expired)", "")
			return []string{t.ID, t.UserName, timestamp(t.CreatedAt), expires}
		})
}

func newTokenRevokeCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "revoke ID",
		Short: "Revoke a token, given its id or the token itself",
		Args:  withUsage(cobra.ExactArgs(1)),
		RunE: a.runWrite(func(ctx context.Context, writer *store.Writer, args []string) (string, error) {
			return "Revoked.", writer.RevokeToken(ctx, args[0])
		}),
	}
}
