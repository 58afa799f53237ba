// Package oidc verifies JWT access tokens from one OpenID provider.
package oidc

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/maypok86/otter/v2"

	"qie-mcp/internal/auth/loopback"
	"qie-mcp/internal/text/doc"
)

const (
	// MaxTokenBytes has room for several hundred groups.
	MaxTokenBytes = 32 << 10
	// rememberedTokens bounds the cache. Only tokens that the provider signed enter it.
	rememberedTokens = 10_000
)

// ErrUnavailable means that the provider's keys could not be had, so the token could not be judged.
// Every other error from Verify is a *Refusal.
var ErrUnavailable = errors.New("the OpenID provider is unavailable")

// The OAuth errors of RFC 6750.
const (
	InvalidToken = "invalid_token"
	// InsufficientScope says that the token is good, but was granted for something else.
	InsufficientScope = "insufficient_scope"
)

// Refusal is a failed sign-in. It is for the audit log: a client learns only that it failed.
type Refusal struct {
	// Reason holds nothing from the token.
	Reason string
	// User is whom the credential names, once it is known to be genuine.
	User string
	// Code is the OAuth error. It is empty when there was no token to find fault with.
	Code string
	// Advice says what to change, for whoever holds the token. It may quote claims that nobody signed,
	// and is neither logged nor sent.
	Advice string
}

func (r *Refusal) Error() string { return r.Reason }

func refuse(reason, advice string, values ...any) *Refusal {
	return &Refusal{Reason: reason, Code: InvalidToken, Advice: fmt.Sprintf(advice, values...)}
}

// Config names the provider and what its tokens must say.
type Config struct {
	// Issuer is the provider's URL: https, or http on loopback.
	Issuer string
	// Audience must be among a token's audiences.
	Audience string
	// Scope is what clients ask for and tokens must grant, separated by spaces or commas.
	Scope string
	// UserClaim identifies the user, and GroupsClaim holds their groups. They default to "sub" and "groups".
	UserClaim, GroupsClaim string
}

// Scopes returns the scopes that clients must ask for.
func (c Config) Scopes() []string { return strings.Fields(strings.ReplaceAll(c.Scope, ",", " ")) }

func (c Config) check() error {
	issuer, err := url.Parse(c.Issuer)
	switch {
	case err != nil || !loopback.OrHTTPS(issuer) || issuer.User != nil || issuer.RawQuery != "":
		return errors.New("--oidc-issuer must be an https URL, or http on loopback, with no credentials or query")
	case strings.Contains(issuer.Path, "/.well-known/"):
		return errors.New("--oidc-issuer takes the issuer, without /.well-known/ and what follows")
	case c.Audience == "":
		return errors.New("OIDC sign-in needs an audience: give --public-url or --oidc-audience")
	case strings.ContainsFunc(c.Scope, func(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\\' }):
		return errors.New("--oidc-scope takes printable ASCII, without quotes or backslashes")
	case slices.ContainsFunc(c.Scopes(), func(scope string) bool { return shortScope(scope) == ".default" }):
		return errors.New("--oidc-scope must name a scope that the API exposes, since no token holds .default")
	}
	return nil
}

// Identity is whom a token speaks for.
type Identity struct {
	// Subject is the value of the configured user claim.
	Subject string
	Groups  []string
	Expiry  time.Time
}

// Verifier checks tokens. It is safe for concurrent use.
type Verifier struct {
	Config
	keys *keyring
	// verified is keyed by hash, so that it holds no usable token.
	verified *otter.Cache[[sha256.Size]byte, *token]
	now      func() time.Time
}

// New tries once to fetch the provider's keys. A provider that is down is no error: Failure reports it,
// and Watch keeps trying.
func New(c Config) (*Verifier, error) {
	if err := c.check(); err != nil {
		return nil, err
	}
	c.UserClaim, c.GroupsClaim = cmp.Or(c.UserClaim, "sub"), cmp.Or(c.GroupsClaim, "groups")
	v := &Verifier{
		Config: c, keys: newKeyring(c.Issuer), now: time.Now,
		verified: otter.Must(&otter.Options[[sha256.Size]byte, *token]{MaximumSize: rememberedTokens}),
	}
	done, _ := v.keys.refresh(v.now())
	<-done
	if errors.Is(v.Failure(), errOtherIssuer) {
		return nil, v.Failure()
	}
	return v, nil
}

// Verify returns the identity in raw if it is an access token that the provider signed for this
// server, and is valid now. Errors never hold the token.
func (v *Verifier) Verify(ctx context.Context, raw string) (Identity, error) {
	if len(raw) > MaxTokenBytes {
		return Identity{}, refuse("the token is too long", "Have the provider send only the groups that the policy uses.")
	}
	now, hash := v.now(), sha256.Sum256([]byte(raw))
	t, known := v.verified.GetIfPresent(hash)
	if !known || t.keys != v.keys.usable(now) {
		var err error
		if t, err = v.read(ctx, raw, now); err != nil {
			return Identity{}, err
		}
		v.verified.Set(hash, t)
	}
	if err := t.validAt(now); err != nil {
		return Identity{}, err
	}
	return Identity{Subject: t.Subject, Groups: slices.Clone(t.Groups), Expiry: t.Expiry}, nil
}

// read verifies all that cannot change while the keys do not.
func (v *Verifier) read(ctx context.Context, raw string, now time.Time) (*token, error) {
	signed, claims, err := parse(raw)
	if err != nil {
		return nil, err
	}
	keys, err := v.keys.holding(ctx, "", now)
	if err != nil {
		return nil, err
	}
	// Another provider's token is told apart before its key id can cause a fetch.
	if err := v.checkParties(claims, keys.tokenIssuer); err != nil {
		return nil, err
	}
	header := signed.Signatures[0].Header
	if keys, err = v.keys.holding(ctx, header.KeyID, now); err != nil {
		return nil, err
	}
	if !keys.signed(signed) {
		return nil, refuse("the token's signature is wrong", "Copy the whole token again.")
	}
	headerType, _ := header.ExtraHeaders[jose.HeaderType].(string)
	t, refusal := v.readClaims(headerType, claims)
	if refusal != nil {
		refusal.User = claim(claims, v.UserClaim).Text
		return nil, refusal
	}
	t.keys = keys
	return t, nil
}

func parse(raw string) (*jose.JSONWebSignature, doc.Value, error) {
	signed, err := jose.ParseSignedCompact(raw, algorithms)
	if err != nil { // The parser's message may quote the token.
		return nil, doc.Value{}, refuse("the token is not a JWT signed with a public-key algorithm",
			"Have the provider issue access tokens for this server as signed JWTs, neither opaque nor encrypted.")
	}
	claims, err := doc.Parse(signed.UnsafePayloadWithoutVerification())
	if err != nil || claims.Kind != doc.Object {
		return nil, doc.Value{}, refuse("the token's claims are malformed", "Copy the whole token again.")
	}
	return signed, claims, nil
}

// UnverifiedClaims returns what a token says, for advice on settings. It is null for anything but a JWT.
func UnverifiedClaims(raw string) doc.Value {
	_, claims, _ := parse(raw)
	return claims
}
