package store

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/assay/assay/internal/data/contract"
	"github.com/assay/assay/internal/team/api"
)

// shortestHash is the least of a version's hash that names it.
const shortestHash = 7

// A Version has its rows' text.
type Version struct {
	api.Version
	Rows     TextID
	rowsHash string
}

func (v *Version) fields() []any {
	return []any{&v.Dataset, &v.Hash, &v.Records, &v.Archived, inJSON{&v.Created}, &v.Draft, &v.Current, inJSON{&v.Pinned}, &v.Rows, &v.rowsHash}
}

const (
	selectDrafts = `SELECT name, hash, lines, flagged, updated, true, false, 'null', id, hash
		FROM datasets JOIN texts ON id = draft `
	selectReplacedDrafts = `SELECT dataset, hash, lines, flagged, imported, true, false, 'null', id, hash
		FROM replaced_drafts JOIN texts ON id = rows `
	selectVersions = `SELECT name, versions.hash, lines, flagged, created, false, current = versions.hash, pinned, id, texts.hash
		FROM versions JOIN datasets ON name = dataset JOIN texts ON id = rows `
)

func now() string { return asJSON(time.Now().UTC().Truncate(time.Millisecond)) }

// Datasets lists them by name.
func (s *Store) Datasets(ctx context.Context) ([]api.Dataset, error) {
	drafts, draftsErr := list(ctx, s.db, (*Version).fields, selectDrafts+"ORDER BY name")
	versions, versionsErr := list(ctx, s.db, (*Version).fields, selectVersions+"ORDER BY versions.rowid DESC")
	replaced, replacedErr := list(ctx, s.db, (*Version).fields, selectReplacedDrafts+"ORDER BY replaced_drafts.rowid DESC")
	datasets := []api.Dataset{}
	for _, draft := range drafts {
		hasDraftsRows := func(v Version) bool { return v.Dataset == draft.Dataset && v.Current && v.rowsHash == draft.rowsHash }
		datasets = append(datasets, api.Dataset{
			Name:           draft.Dataset,
			Draft:          draft.Version,
			Versions:       versionsOf(draft.Dataset, versions),
			ReplacedDrafts: versionsOf(draft.Dataset, replaced),
			Unpublished:    !slices.ContainsFunc(versions, hasDraftsRows),
		})
	}
	return datasets, errors.Join(draftsErr, versionsErr, replacedErr)
}

func versionsOf(dataset string, all []Version) []api.Version {
	own := []api.Version{}
	for _, v := range all {
		if v.Dataset == dataset {
			own = append(own, v.Version)
		}
	}
	return own
}

// Version returns what NAME, NAME@HASH or NAME@draft refers to. A hash may be that of a replaced draft.
func (s *Store) Version(ctx context.Context, ref string) (*Version, error) {
	name, hash, hasHash := strings.Cut(ref, "@")
	draft, err := draftOf(ctx, s.db, name)
	switch {
	case err != nil || hash == api.DraftRef:
		return draft, err
	case hasHash:
		return versionByHash(ctx, s.db, name, hash)
	}
	return currentVersion(ctx, s.db, name)
}

func draftOf(ctx context.Context, q querier, name string) (*Version, error) {
	draft, err := first(list(ctx, q, (*Version).fields, selectDrafts+"WHERE name = ?", name))
	if errors.Is(err, ErrNotFound) {
		return nil, refuse(ErrNotFound, "there is no dataset %.100q; `assay dataset list` shows those that there are", name)
	}
	return draft, err
}

func currentVersion(ctx context.Context, q querier, name string) (*Version, error) {
	current, err := first(list(ctx, q, (*Version).fields, selectVersions+"WHERE name = ? AND current = versions.hash", name))
	if errors.Is(err, ErrNotFound) {
		return nil, refuse(ErrNotFound, "the dataset %q has only a draft; publish it with `assay dataset publish %[1]s`", name)
	}
	return current, err
}

func versionByHash(ctx context.Context, q querier, name, prefix string) (*Version, error) {
	found, err := list(ctx, q, (*Version).fields,
		selectVersions+"WHERE name = ?1 AND instr(versions.hash, ?2) = 1 UNION ALL "+selectReplacedDrafts+"WHERE dataset = ?1 AND instr(hash, ?2) = 1", name, prefix)
	if err == nil && (len(found) != 1 || len(prefix) < shortestHash) {
		return nil, refuse(ErrNotFound, "%.200q names no one version; `assay dataset list` shows their hashes, of which give at least %d digits", name+"@"+prefix, shortestHash)
	}
	return first(found, err)
}

// Import replaces a dataset's draft, and makes the dataset if it is new. If no version has
// the rows of the draft that it replaces, it keeps that draft, and returns it too.
// With keep, it refuses to replace such a draft.
func (s *Store) Import(ctx context.Context, name string, rows *Text, keep bool) (draft, replaced *Version, err error) {
	err = s.write(ctx, func(tx *sql.Tx) error {
		old, err := draftOf(ctx, tx, name)
		if err != nil && !errors.Is(err, ErrNotFound) {
			return err
		}
		id, err := rows.insert(tx)
		if err != nil {
			return err
		}
		_, err = tx.Exec(`INSERT INTO datasets (name, draft, updated) VALUES (?, ?, ?)
			ON CONFLICT DO UPDATE SET draft = excluded.draft, updated = excluded.updated`, name, id, now())
		if err != nil {
			return err
		}
		draft, err = draftOf(ctx, tx, name)
		if err != nil || old == nil || old.rowsHash == draft.rowsHash {
			return err
		}
		replaced, err = keepUnpublished(tx, old)
		if err == nil && replaced != nil && keep {
			return refuse(ErrConflict, "the dataset %q has a draft that has not been published", name)
		}
		return err
	})
	return draft, replaced, err
}

// keepUnpublished returns nil for a draft whose rows some version has.
func keepUnpublished(tx *sql.Tx, draft *Version) (*Version, error) {
	var published bool
	err := tx.QueryRow("SELECT EXISTS (SELECT 1 FROM versions JOIN texts ON id = rows WHERE dataset = ? AND texts.hash = ?)", draft.Dataset, draft.rowsHash).Scan(&published)
	if err != nil || published {
		return nil, err
	}
	// An older assay stored equal texts apart, and one hash must name one draft.
	_, err = tx.Exec("INSERT OR REPLACE INTO replaced_drafts VALUES (?, (SELECT min(id) FROM texts WHERE hash = ?), ?)",
		draft.Dataset, draft.rowsHash, asJSON(draft.Created))
	return draft, err
}

// A Release is a draft, and the checks that it is to be published with.
type Release struct {
	Draft  *Version
	Pinned *contract.Contract
	// Inherited is set where Pinned is whatever the current version has.
	Inherited bool
}

// Pinned returns the checks of a dataset's current version, or nil if it pins none or there is no version.
func (s *Store) Pinned(ctx context.Context, name string) (*contract.Contract, error) {
	return pinnedOf(ctx, s.db, name)
}

func pinnedOf(ctx context.Context, q querier, name string) (*contract.Contract, error) {
	current, err := currentVersion(ctx, q, name)
	if errors.Is(err, ErrNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return current.Pinned, nil
}

// ErrDraftChanged is the error for publishing a draft that has been replaced.
var ErrDraftChanged = refuse(ErrConflict, "the draft has changed since you saw it; look at it again")

// Publish makes a release the current version, unless the dataset has changed since the release was
// prepared. Publishing the same content again makes no other version.
func (s *Store) Publish(ctx context.Context, release Release) (published *Version, err error) {
	name, pinned := release.Draft.Dataset, asJSON(release.Pinned)
	err = s.write(ctx, func(tx *sql.Tx) error {
		draft, draftErr := draftOf(ctx, tx, name)
		pinnedNow, pinnedErr := pinnedOf(ctx, tx, name)
		switch {
		case draftErr != nil || pinnedErr != nil:
			return errors.Join(draftErr, pinnedErr)
		case draft.Hash != release.Draft.Hash:
			return ErrDraftChanged
		case release.Inherited && asJSON(pinnedNow) != pinned:
			return refuse(ErrConflict, "other checks have just been pinned; publish again")
		case draft.Records == draft.Archived:
			return refuse(ErrConflict, "every record of the draft is archived, so no run could pass")
		}
		hash := fmt.Sprintf("%x", sha256.Sum256([]byte(draft.rowsHash+pinned)))
		if _, err := tx.Exec("INSERT INTO versions VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING", name, hash, draft.Rows, pinned, now()); err != nil {
			return err
		}
		if _, err := tx.Exec("UPDATE datasets SET current = ? WHERE name = ?", hash, name); err != nil {
			return err
		}
		published, err = currentVersion(ctx, tx, name)
		return err
	})
	return published, err
}
