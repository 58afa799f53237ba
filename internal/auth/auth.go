// Package auth says which user a call runs as.
package auth

import (
	"context"
	"crypto/sha256"
	"strings"
	"time"

	"qie-mcp/internal/auth/oidc"
	"qie-mcp/internal/visibility"
)

// Some reasons of a Refusal.
const (
	UnknownUser  = "unknown user"
	DisabledUser = "disabled user"
)

// Refusal is a failed sign-in, with a provider's token or any other credential.
type Refusal = oidc.Refusal

func badToken(reason, user string) *Refusal {
	return &Refusal{Reason: reason, User: user, Code: oidc.InvalidToken}
}

// Caller is what a call presents. It is checked against the current state on every call.
type Caller struct {
	// Groups come from an OIDC token.
	Groups []string

	id, name, subject string
	token             [sha256.Size]byte
	err               error
}

// Err says why the credential signs nobody in, whatever the state.
func (c Caller) Err() error { return c.err }

// Named is the caller for a user whom the operator named, over stdio or on the command line.
func Named(name string) Caller { return Caller{name: name} }

// WithID is the caller for a user who has signed in by name, which may later pass to another.
func WithID(id string) Caller { return Caller{id: id} }

// Bearer reads an Authorization header. The verifier is nil when only the server's own tokens count.
func Bearer(ctx context.Context, header string, verifier *oidc.Verifier) Caller {
	scheme, token, _ := strings.Cut(header, " ")
	if token = strings.TrimSpace(token); !strings.EqualFold(scheme, "Bearer") || token == "" {
		return Caller{err: &Refusal{Reason: "no bearer token"}}
	}
	if isJWT := strings.Contains(token, "."); !isJWT || verifier == nil {
		return Caller{token: sha256.Sum256([]byte(token))}
	}
	identity, err := verifier.Verify(ctx, token)
	return Caller{subject: identity.Subject, Groups: identity.Groups, err: err}
}

// SignIn returns the caller's account if it exists and is enabled, and else a *Refusal.
func (c Caller) SignIn(state visibility.State, now time.Time) (*visibility.Account, error) {
	var account *visibility.Account
	expired := false
	switch {
	case c.err != nil:
		return nil, c.err
	case c.id != "":
		account = state.Accounts().ByID[c.id]
	case c.name != "":
		account = state.Accounts().ByName[c.name]
	case c.subject != "":
		account = state.Accounts().BySubject[c.subject]
	default:
		owner, exists := state.Token(c.token)
		if !exists {
			return nil, badToken("unknown or revoked token", "")
		}
		account, expired = state.Accounts().ByID[owner.UserID], !now.Before(owner.Expires)
	}
	switch {
	case account == nil:
		return nil, badToken(UnknownUser, c.id+c.name+c.subject)
	case expired:
		return nil, badToken("expired token", account.Name)
	case !account.Enabled:
		return nil, badToken(DisabledUser, account.Name)
	}
	return account, nil
}
