package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"qie-mcp/internal/store"
)

func newUserCommand(a *app) *cobra.Command {
	return newGroup("user", "Add, change, remove and list users",
		newUserAddCommand(a),
		newUserSwitchCommand(a, false, "Stop a user from signing in, from their next call on"),
		newUserSwitchCommand(a, true, "Let a disabled user sign in again, with the tokens they had"),
		newUserSetCommand(a),
		newRemoveCommand(a, "USER", "Delete a user, with their tokens, permissions and memberships", (*store.Writer).RemoveUser),
		newUserListCommand(a))
}

func newUserAddCommand(a *app) *cobra.Command {
	var user store.NewAccount
	cmd := &cobra.Command{
		Use:   "add NAME",
		Short: "Add a user",
		Args:  withUsage(cobra.ExactArgs(1)),
		RunE: a.runWrite(func(ctx context.Context, writer *store.Writer, args []string) (string, error) {
			user.Name = args[0]
			id, err := writer.AddUser(ctx, user)
			next := choose(user.Administrator, "token create "+id, "grant "+id+" ZONE view")
			return fmt.Sprintf("Added %s, with the id %s. Next: qie-mcp %s", user.Name, id, next), err
		}),
	}
	cmd.Flags().BoolVar(&user.Administrator, "admin", false, "make the user an administrator")
	cmd.Flags().StringVar(&user.Subject, "subject", "", "the user's OIDC subject")
	cmd.Flags().StringVar(&user.Email, "email", "", "the user's email address")
	return cmd
}

func newUserSwitchCommand(a *app, enabled bool, short string) *cobra.Command {
	verb := choose(enabled, "enable", "disable")
	return &cobra.Command{
		Use:   verb + " USER",
		Short: short,
		Args:  withUsage(cobra.ExactArgs(1)),
		RunE: a.runWrite(func(ctx context.Context, writer *store.Writer, args []string) (string, error) {
			changed, err := writer.SetEnabled(ctx, args[0], enabled)
			return fmt.Sprintf("%s %s %sd.", args[0], choose(changed, "is now", "was already"), verb), err
		}),
	}
}

func newUserSetCommand(a *app) *cobra.Command {
	var subject string
	cmd := &cobra.Command{
		Use:   "set USER --subject SUBJECT",
		Short: "Change a user's OIDC subject",
		Args:  withUsage(cobra.ExactArgs(1)),
		RunE: a.runWrite(func(ctx context.Context, writer *store.Writer, args []string) (string, error) {
			changed, err := writer.SetSubject(ctx, args[0], subject)
			return fmt.Sprintf("%s %s %s.", args[0], choose(changed, "now has", "already had"), choose(subject == "", "no subject", "the subject "+subject)), err
		}),
	}
	cmd.Flags().StringVar(&subject, "subject", "", "the user's OIDC subject, or empty for none")
	_ = cmd.MarkFlagRequired("subject") // fails only for a flag that is not there
	return cmd
}

func newRemoveCommand(a *app, argument, short string, remove func(*store.Writer, context.Context, string) error) *cobra.Command {
	return &cobra.Command{
		Use:   "remove " + argument,
		Short: short,
		Args:  withUsage(cobra.ExactArgs(1)),
		RunE: a.runWrite(func(ctx context.Context, writer *store.Writer, args []string) (string, error) {
			return "Removed " + args[0] + ".", remove(writer, ctx, args[0])
		}),
	}
}

func newUserListCommand(a *app) *cobra.Command {
	return newListCommand(a, "List users, with their roles and their own permissions", (*store.Writer).Accounts,
		[]string{"NAME", "ID", "ENABLED", "ADMIN", "EMAIL", "SUBJECT", "ROLES", "PERMISSIONS"}, func(u store.Account) []string {
			return []string{
				u.Name, u.ID, choose(u.Enabled, "yes", "no"), choose(u.Administrator, "yes", "no"),
				u.Email, u.Subject, strings.Join(u.Roles, ", "), strings.Join(u.Grants, ", "),
			}
		})
}

// newListCommand prints one row of a table for each item that read gives.
func newListCommand[T any](a *app, short string, read func(*store.Writer, context.Context) ([]T, error), headings []string, row func(T) []string) *cobra.Command {
	return &cobra.Command{
		Use:   "list",
		Short: short,
		Args:  withUsage(cobra.NoArgs),
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.withWriter(cmd.Context(), func(writer *store.Writer) error {
				items, err := read(writer, cmd.Context())
				if err != nil {
					return err
				}
				rows := [][]string{headings}
				for _, item := range items {
					rows = append(rows, row(item))
				}
				return printTable(cmd.OutOrStdout(), rows)
			})
		},
	}
}
