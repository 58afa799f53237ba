package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"qie-mcp/internal/catalog"
	"qie-mcp/internal/store"
)

func newGrantCommand(a *app) *cobra.Command {
	var isRole bool
	return withRoleFlag(&isRole, &cobra.Command{
		Use:     "grant USER ZONE PERMISSION",
		Short:   "Give a user or role a permission in a zone: " + strings.Join(store.ZonePermissions, ", "),
		Example: "  qie-mcp grant lab-analyst Lab view\n  qie-mcp grant --role 'Lab team' test:Lab view",
		Args:    withUsage(cobra.ExactArgs(3)),
		ValidArgsFunction: func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
			if len(args) == 2 {
				return store.ZonePermissions, cobra.ShellCompDirectiveNoFileComp
			}
			return nil, cobra.ShellCompDirectiveNoFileComp
		},
		RunE: a.runWrite(func(ctx context.Context, writer *store.Writer, args []string) (string, error) {
			user, zone, permission := args[0], args[1], args[2]
			added, err := writer.Grant(ctx, holderType(isRole), user, zone, permission)
			return fmt.Sprintf("%s %s %s in %s.", user, choose(added, "now has", "already had"), permission, zone), err
		}),
	})
}

func withRoleFlag(isRole *bool, cmd *cobra.Command) *cobra.Command {
	cmd.Flags().BoolVar(isRole, "role", false, "the first argument names a role, not a user")
	return cmd
}

func holderType(isRole bool) catalog.Type {
	if isRole {
		return catalog.Role
	}
	return catalog.User
}

func newRevokeCommand(a *app) *cobra.Command {
	var isRole bool
	return withRoleFlag(&isRole, &cobra.Command{
		Use:   "revoke USER ZONE",
		Short: "Remove a user's or role's own permissions in a zone; no file gives them back until grant",
		Args:  withUsage(cobra.ExactArgs(2)),
		RunE: a.runWrite(func(ctx context.Context, writer *store.Writer, args []string) (string, error) {
			user, zone := args[0], args[1]
			revocation, err := writer.Revoke(ctx, holderType(isRole), user, zone)
			outcome := choose(len(revocation.Removed) > 0, "no longer has "+strings.Join(revocation.Removed, ", "), "had no permission of their own")
			return fmt.Sprintf("%s %s in %s.%s", user, outcome, zone, describeRemaining(revocation)), err
		}),
	})
}

// describeRemaining warns of what a revocation does not touch.
func describeRemaining(r store.Revocation) string {
	var text string
	if r.Administrator {
		text += " They are still an administrator."
	}
	if len(r.AdministratorRoles) > 0 {
		text += " They still have these administrator roles: " + strings.Join(r.AdministratorRoles, ", ") + "."
	}
	if len(r.GrantedRoles) > 0 {
		text += " These roles of theirs still hold a permission there: " + strings.Join(r.GrantedRoles, ", ") + "."
	}
	return text
}
