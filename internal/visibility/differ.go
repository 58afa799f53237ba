package visibility

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"qie-mcp/internal/analysis/compare"
	"qie-mcp/internal/catalog"
	"qie-mcp/internal/policy"
	"qie-mcp/internal/store"
	"qie-mcp/internal/text/doc"
)

// pairsPerBatch bounds the bodies that one call holds at once.
const pairsPerBatch = 32

// versionPair is two versions to compare, of which one may be absent.
type versionPair struct {
	before, after *version
	// times are when each side's references are followed. The zero time is now.
	times [2]time.Time
	// past is the change that it stands for in a list of changes, and position its place in a comparison.
	past     *store.Past
	position Position
	// result is set by differ.compare, unless either side isUnreadable. It is shared with the cache.
	result       compare.Result
	isUnreadable bool
}

func (p *versionPair) shown() *version { return cmp.Or(p.after, p.before) }

// differences returns a copy for a caller, who must not reach the cache through it.
func (p *versionPair) differences() []compare.Difference {
	copies := slices.Clone(p.result.Differences)
	for i, d := range copies {
		copies[i].Before, copies[i].After, copies[i].Targets = d.Before.Clone(), d.After.Clone(), slices.Clone(d.Targets)
	}
	return copies
}

func (p *versionPair) isOneObject() bool { return p.before.lastID == p.after.lastID }

// differ compares versions for one call.
type differ struct {
	*View
	ctx context.Context
	// sameIDsMatch is compare.Comparison's.
	sameIDsMatch bool
	// targets holds the names of the past objects that have been looked up.
	targets map[store.Moment]target
	// wanted are those that the comparisons have asked for since, and missed says that the last try did.
	wanted map[store.Moment]bool
	missed bool
	// zones holds names by id.
	zones map[string]string
	// unreadable counts the pairs that could not be compared.
	unreadable int
}

type target struct {
	name       string
	isReadable bool
}

func (v *View) newDiffer(ctx context.Context, sameIDsMatch bool) *differ {
	return &differ{
		View: v, ctx: ctx, sameIDsMatch: sameIDsMatch,
		targets: map[store.Moment]target{}, wanted: map[store.Moment]bool{}, zones: map[string]string{},
	}
}

// job is a pair with two sides, on its way to a result.
type job struct {
	*versionPair
	compare.Comparison
	key comparedKey
}

// compare fills in the results of a batch, in few queries.
func (d *differ) compare(pairs []*versionPair) error {
	var jobs []*job
	for _, pair := range pairs {
		if pair.before != nil && pair.after != nil {
			jobs = append(jobs, d.newJob(pair))
		}
	}
	jobs, err := d.tryAll(jobs, d.fromCache)
	if err != nil {
		return err
	}
	if jobs, err = d.load(jobs); err != nil {
		return err
	}
	if _, err := d.tryAll(jobs, d.run); err != nil {
		return err
	}
	for _, pair := range pairs {
		if err := d.addWholeChange(pair); err != nil {
			return err
		}
	}
	return nil
}

func (d *differ) newJob(pair *versionPair) *job {
	c := compare.Comparison{Catalog: d.Catalog(), Type: pair.after.Type, IsOneObject: pair.isOneObject(), SameIDsMatch: d.sameIDsMatch}
	c.Before.Access, c.After.Access = d.access(pair.before, pair.times[0]), d.access(pair.after, pair.times[1])
	return &job{pair, c, newComparedKey(pair, &c)}
}

// tryAll returns the jobs for which try fails. Which past references matter shows only in trying, so
// a job that meets one not yet looked up is tried again, after one query for all.
func (d *differ) tryAll(jobs []*job, try func(*job) (succeeded bool)) (failed []*job, err error) {
	for len(jobs) > 0 && err == nil {
		jobs = slices.DeleteFunc(jobs, func(j *job) bool {
			d.missed = false
			if succeeded := try(j); !succeeded && !d.missed {
				failed = append(failed, j)
			}
			return !d.missed
		})
		err = d.lookUpWanted()
	}
	return failed, err
}

// fromCache takes a cached result, if each reference that it followed reads the same to this caller now.
func (d *differ) fromCache(j *job) bool {
	cached, holds := d.site.compared.get().GetIfPresent(j.key)
	if !holds {
		return false
	}
	for _, followed := range cached.followed {
		name, isReadable := j.sides()[followed.side].TargetName(followed.Type, followed.ID)
		holds = holds && followed.name == name && followed.isReadable == isReadable
	}
	if holds && !d.missed {
		j.result = cached.Result
	}
	return holds
}

func (j *job) sides() [2]*compare.Object { return [2]*compare.Object{&j.Before, &j.After} }

// load gives the jobs their contents, and returns those that can be read.
func (d *differ) load(jobs []*job) ([]*job, error) {
	var states []store.State
	var waiting []*compare.Object
	for _, j := range jobs {
		for i, side := range []*version{j.before, j.after} {
			var err error
			if side.entry == nil {
				states, waiting = append(states, side.State), append(waiting, j.sides()[i])
			} else if j.sides()[i].Content, err = d.state.Content(d.ctx, side.entry, j.IsOneObject); err != nil {
				return nil, err
			}
		}
	}
	contents, err := d.state.PastContents(d.ctx, states)
	if err != nil {
		return nil, err
	}
	for i, side := range waiting {
		// Unless equal ids settle it, every reference will be followed, and asking now spares a second run.
		if side.Content = contents[i]; side.Content != nil && !d.sameIDsMatch {
			for _, hole := range side.Holes {
				if hole.Type != "" {
					side.TargetName(hole.Type, hole.ID)
				}
			}
		}
	}
	return slices.DeleteFunc(jobs, func(j *job) bool {
		if j.isUnreadable = j.Before.Content == nil || j.After.Content == nil; j.isUnreadable {
			d.unreadable++
		}
		return j.isUnreadable
	}), d.lookUpWanted()
}

func (d *differ) run(j *job) bool {
	watched, found := j.Comparison, &compared{}
	isFollowed := map[followedReference]bool{}
	for i, side := range []*compare.Object{&watched.Before, &watched.After} {
		targetName := side.TargetName
		side.TargetName = func(t catalog.Type, id string) (string, bool) {
			name, isReadable := targetName(t, id)
			isFollowed[followedReference{i, store.RecordKey{Type: t, ID: id}, target{name, isReadable}}] = true
			return name, isReadable
		}
	}
	if found.Result = watched.Run(); !d.missed {
		j.result, found.followed = found.Result, slices.Collect(maps.Keys(isFollowed))
		d.site.compared.get().Set(j.key, found)
	}
	return true
}

func (d *differ) access(side *version, at time.Time) compare.Access {
	access := compare.Access{Omit: side.omit, ShowsScripts: true}
	for _, object := range side.facts {
		decision := d.decide(policy.ReadScript, object)
		access.ShowsScripts, access.OmitScripts = access.ShowsScripts && allows(decision), appendOmitted(access.OmitScripts, decision)
	}
	access.TargetName = func(t catalog.Type, id string) (string, bool) {
		if at.IsZero() {
			return reader{Object: Object{view: d.View}}.TargetName(t, id)
		}
		moment := store.Moment{RecordKey: store.RecordKey{Type: t, ID: id}, At: at}
		known, isKnown := d.targets[moment]
		if !isKnown {
			d.wanted[moment] = true
			d.missed = true
		}
		return known.name, known.isReadable
	}
	return access
}

func (d *differ) lookUpWanted() error {
	moments := slices.Collect(maps.Keys(d.wanted))
	clear(d.wanted)
	found, err := d.state.StatesAt(d.ctx, moments...)
	for _, moment := range moments {
		d.targets[moment] = target{}
		if past, exists := found[moment]; exists {
			if s := d.pastVersion(&past.State, &past.Last); s != nil {
				d.targets[moment] = target{s.shownName(), true}
			}
		}
	}
	return err
}

// addWholeChange says that an object came, went or moved.
func (d *differ) addWholeChange(pair *versionPair) error {
	whole := compare.Difference{Change: compare.Moved}
	switch {
	case pair.before == nil:
		whole.Change = compare.Added
	case pair.after == nil:
		whole.Change = compare.Removed
	case pair.before.ZoneID == pair.after.ZoneID || !pair.isOneObject():
		return nil
	default:
		for i, value := range []*doc.Value{&whole.Before, &whole.After} {
			zone, err := d.zoneOf([]*version{pair.before, pair.after}[i])
			if err != nil {
				return err
			}
			if *value = compare.ZoneValue(zone.ID, zone.Name, zone.Environment); zone.Name != "" {
				whole.Targets = append(whole.Targets, compare.Target{Type: catalog.Zone, ID: zone.ID, Name: zone.Name})
			}
		}
	}
	pair.result.Differences = slices.Concat([]compare.Difference{whole}, pair.result.Differences)
	return nil
}
