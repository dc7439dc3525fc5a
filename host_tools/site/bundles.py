"""The site's newest bundle, and what the older ones were made of."""

from edge import crypto
from edge.bundle import Bundle, Manifest, pack, unpack
from edge.errors import MacegateError
from host_tools.site.settings import settings_of
from host_tools.site.store import Site

_KEPT_MANIFESTS = 50


def newest(site: Site) -> tuple[int, str] | None:
    """The newest bundle's version, and the fingerprint of what it was made from."""
    query = "SELECT version, made_from FROM bundles ORDER BY version DESC LIMIT 1"
    row = site.db.execute(query).fetchone()
    return None if row is None else (row[0], row[1])


def newest_version(site: Site) -> int | None:
    version: int | None = site.db.execute("SELECT max(version) FROM bundles").fetchone()[0]
    return version


def next_version(site: Site) -> int:
    """Above the doors' too, since a site restored from a backup may be behind them."""
    query = (
        "SELECT max(v) FROM (SELECT version AS v FROM bundles UNION SELECT confirmed FROM doors)"
    )
    return int(site.db.execute(query).fetchone()[0] or 0) + 1


def signed_manifest(site: Site, version: int | None) -> bytes | None:
    row = site.db.execute("SELECT manifest FROM bundles WHERE version = ?", (version,)).fetchone()
    return None if row is None else bytes(row[0])


def manifest_of(site: Site, signed: bytes) -> Manifest:
    return Manifest.verify(signed, crypto.public_key(settings_of(site).private_key))


def read_newest(site: Site) -> tuple[bytes, dict[str, bytes]]:
    """The signed manifest and its pieces, read together."""
    with site.db:
        site.db.execute("BEGIN")
        if (signed := signed_manifest(site, newest_version(site))) is None:
            raise MacegateError("The site has no bundle yet; run `macegate train`.")
        return signed, dict(site.db.execute("SELECT id, content FROM pieces"))


def load(site: Site) -> Bundle:
    signed, pieces = read_newest(site)
    return unpack(manifest_of(site, signed), pieces)


def save(site: Site, bundle: Bundle, made_from: str) -> None:
    """Part of the caller's transaction."""
    signed, pieces = pack(bundle, settings_of(site).private_key)
    held = site.db.execute("SELECT id, content FROM pieces")
    sound = {name: pieces.get(name) == content for name, content in held}
    site.db.executemany("DELETE FROM pieces WHERE id = ?", [(n,) for n in sound if not sound[n]])
    site.db.executemany("INSERT OR IGNORE INTO pieces VALUES (?, ?)", pieces.items())
    site.db.execute("INSERT INTO bundles VALUES (?, ?, ?)", (bundle.version, made_from, signed))
    site.db.execute("DELETE FROM bundles WHERE version <= ?", (bundle.version - _KEPT_MANIFESTS,))
