"""Stores the data of “Ferry bookings” in SQLite.

Each function takes a cursor from sqlite3. None of them commits: call commit() on the
connection, or use transaction().
"""

import base64
import contextlib
import dataclasses
import datetime as dt
import enum
import json
import os
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Protocol, TypeVar
from uuid import UUID


class StoreError(Exception):
    """The base of the errors that this module raises."""


class InvalidError(StoreError, ValueError):
    """A value breaks a rule."""


class NotFoundError(StoreError, LookupError):
    """There is no such row."""


class ConflictError(StoreError):
    """A change would break a unique rule or a foreign key."""


class DBCursor(Protocol):
    """A DB-API cursor, as sqlite3 makes them."""

    @property
    def connection(self) -> Any:
        """The connection that made the cursor."""

    @property
    def rowcount(self) -> int:
        """How many rows the last statement changed."""

    @property
    def lastrowid(self) -> Any:
        """The number that the database gave the last new row."""

    def execute(self, sql: Any, args: Any = ..., /) -> object:
        """Runs a statement."""

    def executemany(self, sql: Any, batch: Any, /) -> object:
        """Runs a statement once for each list of arguments."""

    def fetchall(self) -> Any:
        """Returns the rows of the last statement."""


class DBConnection(Protocol):
    """A DB-API connection."""

    def cursor(self) -> Any:
        """Returns a new cursor."""


DBHandle = DBCursor | DBConnection


def _jsonable(value: object) -> object:
    """Spells a value for JSON. A decimal is text, so that no reader rounds it."""
    if isinstance(value, enum.Enum):
        return value.value
    if isinstance(value, dt.date):
        return value.isoformat().replace("+00:00", "Z")
    if isinstance(value, Decimal):
        return f"{value:f}"
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    return str(value) if isinstance(value, UUID) else value


class _Record:
    """What the dataclasses of this module share."""

    __dataclass_fields__: ClassVar[dict[str, Any]]

    def to_dict(self) -> dict[str, Any]:
        """Returns the fields as values for json.dumps, without any secret."""
        return {
            field.metadata.get("json", field.name): _jsonable(getattr(self, field.name))
            for field in dataclasses.fields(self)
            if field.repr
        }


class _RecordWithSecrets(_Record):
    """A dataclass whose _Secret fields are attributes like the others."""

    def __post_init__(self, *values: object) -> None:
        """Keeps the secrets, which come in the order of their fields."""
        public = {field.name for field in dataclasses.fields(self)}
        names = [n for n in type(self).__annotations__ if n not in public]
        vars(self).update(zip(names, values, strict=True))

    def __eq__(self, other: object) -> bool:
        """Compares the secrets too."""
        return type(other) is type(self) and vars(other) == vars(self)


_T = TypeVar("_T")


# dataclasses leaves an InitVar out of repr, asdict and astuple.
if TYPE_CHECKING:
    _Secret = Annotated[_T, "secret"]
else:
    _Secret = dataclasses.InitVar


@dataclasses.dataclass(kw_only=True, eq=False)
class Config(_RecordWithSecrets):
    """The configuration of the service."""

    settings: dict[str, Any]
    """The values in the file."""
    secrets: _Secret[dict[str, str]]
    """The module's environment variables, in lower case and less their prefix."""


@dataclasses.dataclass(kw_only=True)
class Route(_Record):
    """A row of the table routes."""

    id: int = 0
    name: str
    fare: Decimal
    pier: str | None = None


class TicketDeck(str, enum.Enum):
    """A value of the column tickets.deck."""

    UPPER = "upper"
    LOWER = "lower"


@dataclasses.dataclass(kw_only=True)
class Ticket(_Record):
    """A row of the table tickets."""

    id: int = 0
    route_id: int
    deck: TicketDeck
    remark: str | None = None
    sails_at: dt.datetime


@dataclasses.dataclass(kw_only=True)
class Dock(_Record):
    """A row of the table docks."""

    id: int = 0
    town: str
    berths: int


_SCHEMA = [
    (
        'CREATE TABLE IF NOT EXISTS "routes" ( '
        '"id" INTEGER PRIMARY KEY AUTOINCREMENT, '
        '"name" TEXT NOT NULL, '
        '"fare" TEXT NOT NULL, '
        '"pier" TEXT '
        ")"
    ),
    'CREATE UNIQUE INDEX IF NOT EXISTS "routes_name_key" ON "routes" ("name")',
    (
        'CREATE TABLE IF NOT EXISTS "tickets" ( '
        '"id" INTEGER PRIMARY KEY AUTOINCREMENT, '
        '"route_id" BIGINT NOT NULL, '
        '"deck" TEXT NOT NULL, '
        '"remark" TEXT, '
        '"sails_at" DATETIME NOT NULL, '
        'CONSTRAINT "tickets__route_id_fkey" FOREIGN KEY ("route_id") REFERENCES '
        '"routes" ("id"), '
        "CONSTRAINT \"tickets__deck_check\" CHECK (\"deck\" IN ('upper', 'lower')) "
        ")"
    ),
    'CREATE INDEX IF NOT EXISTS "tickets_route_id_idx" ON "tickets" ("route_id")',
    (
        'CREATE TABLE IF NOT EXISTS "docks" ( '
        '"id" INTEGER PRIMARY KEY AUTOINCREMENT, '
        '"town" TEXT NOT NULL, '
        '"berths" BIGINT NOT NULL '
        ")"
    ),
]


def create_schema(cursor: DBHandle) -> None:
    """Creates whichever tables and indexes are missing."""
    cursor = _cursor(cursor)
    _enforce_foreign_keys(cursor.connection)
    for statement in _SCHEMA:
        cursor.execute(statement)


@contextlib.contextmanager
def transaction(cursor: DBHandle) -> Iterator[DBCursor]:
    """Undoes the work of a `with` block that raises, and commits one that does not.

    Blocks may nest, those of other generated modules too. Only the outermost commits,
    and it commits whatever else the connection has pending.
    """
    cursor = _cursor(cursor)
    with _atomic(cursor):
        yield cursor
    if id(cursor.connection) not in _DEPTHS:
        cursor.connection.commit()


def create_route(cursor: DBCursor, name: str, fare: Decimal) -> int:
    """Adds a row to routes and returns its key.

    Requirement R1: Add a route.
    """
    _expect("str", name=name)
    _check(
        _decimal_fits(fare, 35, 30),
        "fare must be a decimal number of at most 35 digits before the point and 30 "
        "after it",
    )
    sql = 'INSERT INTO "routes" ("name", "fare") VALUES (?, ?)'
    result = _write(cursor, sql, [name, _db_decimal(fare, 0)])
    return _new_key(result)


def get_route(cursor: DBCursor, route_id: int) -> Route | None:
    """Returns the route whose id is route_id.

    It returns None if there is none.

    Requirement R2: Get a route.
    """
    _expect("int", route_id=route_id)
    sql = 'SELECT "id", "name", "fare", "pier" FROM "routes" WHERE "id" = ?'
    result = _run(cursor, sql, [route_id])
    return _first_row(result, _route_from_row)


def update_route(cursor: DBCursor, route_id: int, name: str) -> None:
    """Sets name of the route whose id is route_id.

    It raises NotFoundError if there is none.

    Requirement R6: Rename a route.
    """
    _expect("int", route_id=route_id)
    _expect("str", name=name)
    sql = 'UPDATE "routes" SET "name" = ? WHERE "id" = ?'
    result = _write(cursor, sql, [name, route_id])
    _must_find(result.rowcount, "there is no such route")


def create_ticket(
    cursor: DBCursor,
    route_id: int,
    deck: TicketDeck,
    remark: str | None,
    sails_at: dt.datetime,
) -> int:
    """Adds a row to tickets and returns its key.

    Requirement R3: Sell a ticket.
    """
    _expect("int", route_id=route_id)
    _expect("str", deck=deck)
    _expect("str | None", remark=remark)
    _check(_is_member(deck, TicketDeck), "deck must be upper or lower")
    _check(sails_at is not None, "sails_at is required")
    sql = (
        'INSERT INTO "tickets" ("route_id", "deck", "remark", "sails_at") '
        "VALUES (?, ?, ?, ?)"
    )
    result = _write(cursor, sql, [route_id, _db_enum(deck), remark, _db_time(sails_at)])
    return _new_key(result)


def list_tickets_by_route_id(
    cursor: DBCursor,
    route_id: int,
    limit: int = 0,
    offset: int = 0,
) -> list[Ticket]:
    """Returns the tickets whose route_id is the one given, by id. A limit of 0 means no
    limit.

    Requirement R4: List the tickets of a route.
    """
    _expect("int", route_id=route_id, limit=limit, offset=offset)
    _check(limit >= 0, "limit must not be negative")
    _check(offset >= 0, "offset must not be negative")
    sql = (
        'SELECT "id", "route_id", "deck", "remark", "sails_at" FROM "tickets" '
        'WHERE "route_id" = ? ORDER BY "id" LIMIT ? OFFSET ?'
    )
    result = _run(cursor, sql, [route_id, _row_limit(limit), offset])
    return _all_rows(result, _ticket_from_row)


def count_tickets(cursor: DBCursor) -> int:
    """Counts the tickets.

    Requirement R5: Count the tickets.
    """
    sql = 'SELECT COUNT(*) FROM "tickets"'
    result = _run(cursor, sql, [])
    return _as_int(_rows(result)[0][0])


def delete_ticket(cursor: DBCursor, ticket_id: int) -> None:
    """Removes the ticket whose id is ticket_id.

    It raises NotFoundError if there is none.

    Requirement R7: Cancel a ticket.
    """
    _expect("int", ticket_id=ticket_id)
    sql = 'DELETE FROM "tickets" WHERE "id" = ?'
    result = _write(cursor, sql, [ticket_id])
    _must_find(result.rowcount, "there is no such ticket")


def list_docks(cursor: DBCursor, place: str) -> list[Dock]:
    """Returns the docks whose town is place, by id.

    Requirement R8: List the docks of a place.
    """
    _expect("str", place=place)
    sql = 'SELECT "id", "town", "berths" FROM "docks" WHERE "town" = ? ORDER BY "id"'
    result = _run(cursor, sql, [place])
    return _all_rows(result, _dock_from_row)


def surcharge(bags: int) -> int:
    """This function is not implemented yet: its name has no verb that the templates
    know.

    Requirement R9: Work out the surcharge.
    """
    return 3 * bags


def load_config(path: str | os.PathLike[str]) -> Config:
    """Reads the JSON file at path, and the secrets in the environment.

    Requirement R10: Read the settings.
    """
    with open(path, "rb") as source:
        text = source.read()
    try:
        settings = json.loads(text)
    except ValueError as error:
        raise InvalidError(f"the configuration is not JSON: {error}") from error
    _check(isinstance(settings, dict), "the configuration must be a JSON object")
    prefix = "FERRY_"
    found: dict[str, str] = {}
    for name, value in os.environ.items():
        if name.startswith(prefix):
            found[name.removeprefix(prefix).lower()] = value
    return Config(settings=settings, secrets=found)


def _route_from_row(row: Sequence[Any]) -> Route:
    """Builds the value that a row of the database stands for."""
    return Route(id=row[0], name=row[1], fare=_as_decimal(row[2]), pier=row[3])


def _ticket_from_row(row: Sequence[Any]) -> Ticket:
    """Builds the value that a row of the database stands for."""
    return Ticket(
        id=row[0],
        route_id=row[1],
        deck=TicketDeck(row[2]),
        remark=row[3],
        sails_at=_as_time(row[4]),
    )


def _dock_from_row(row: Sequence[Any]) -> Dock:
    """Builds the value that a row of the database stands for."""
    return Dock(id=row[0], town=row[1], berths=row[2])


# How many _atomic blocks are open on each connection, by its id. Generated modules
# may share a connection, so they keep one count, in a module that each imports.
_DEPTHS: dict[int, int] = vars(contextlib).setdefault("_store_depths_v1", {})


def _rows(cursor: DBCursor) -> list[Sequence[Any]]:
    """Returns the rows of the last statement, even from a cursor that makes dicts."""
    return [list(r.values()) if isinstance(r, dict) else r for r in cursor.fetchall()]


def _all_rows(cursor: DBCursor, read: Callable[[Sequence[Any]], _T]) -> list[_T]:
    """Reads every row."""
    return [read(row) for row in _rows(cursor)]


def _as_decimal(value: Any) -> Decimal:
    """Reads an exact number."""
    return Decimal(str(value))


def _as_int(value: Any) -> int:
    """Reads a whole number, which a server may send as a decimal."""
    return int(value)


# dt.UTC needs Python 3.11.
_UTC = dt.timezone(dt.timedelta(0))


def _as_time(value: Any) -> dt.datetime:
    """Reads a time. One with no zone was stored in UTC."""
    if isinstance(value, dt.datetime):
        moment = value
    else:
        moment = dt.datetime.fromisoformat(str(value).removesuffix("Z"))
    if moment.tzinfo is None:
        return moment.replace(tzinfo=_UTC)
    return moment.astimezone(_UTC)


def _autocommits(connection: Any) -> bool:
    """Reports whether the next statement would be committed at once."""
    mode = getattr(connection, "autocommit", None)
    automatic = mode if isinstance(mode, bool) else connection.isolation_level is None
    return automatic and not connection.in_transaction


def _cursor(handle: Any) -> DBCursor:
    """Returns a cursor as it is, and a new one for a connection."""
    cursor: DBCursor = handle if hasattr(handle, "fetchall") else handle.cursor()
    return cursor


def _enforce_foreign_keys(connection: Any) -> None:
    """Turns foreign keys on. SQLite has them off on each new connection."""
    if _rows(connection.execute("PRAGMA foreign_keys"))[0][0]:
        return
    if connection.in_transaction:
        raise StoreError(
            "foreign keys are off, and SQLite cannot turn them on in a transaction: "
            "run PRAGMA foreign_keys = ON before it begins"
        )
    connection.execute("PRAGMA foreign_keys = ON")


@contextlib.contextmanager
def _atomic(handle: DBHandle) -> Iterator[None]:
    """Undoes the block's work if it raises. It commits only in autocommit mode."""
    connection = _cursor(handle).connection
    control, key = connection.cursor(), id(connection)
    commits, depth = _autocommits(connection), _DEPTHS.get(key, 0)
    _enforce_foreign_keys(connection)
    begins = not connection.in_transaction
    if begins:
        control.execute("BEGIN")
    else:
        control.execute("SAVEPOINT store")
    _DEPTHS[key] = depth + 1
    try:
        yield
        if commits:
            control.execute("COMMIT")
        elif not begins:
            control.execute("RELEASE SAVEPOINT store")
    except BaseException:
        # The database may have ended the transaction; the first error says why.
        with contextlib.suppress(connection.Error):
            if begins:
                control.execute("ROLLBACK")
            else:
                control.execute("ROLLBACK TO SAVEPOINT store")
                control.execute("RELEASE SAVEPOINT store")
        raise
    finally:
        _DEPTHS[key] = depth
        if depth == 0:
            del _DEPTHS[key]


def _check(kept: bool, rule: str, index: int | None = None) -> None:
    """Raises InvalidError, with the rule and the row's index, unless it is kept."""
    if not kept:
        raise InvalidError(rule if index is None else f"row {index}: {rule}")


def _db_decimal(value: object, places: int) -> str | None:
    """Gives a number its one spelling: the column's places, or more if it needs them.

    What is no number becomes NULL, which matches no row.
    """
    try:
        number = Decimal(str(value))
    except ArithmeticError:
        return None
    if not number.is_finite() or not -1000 < number.adjusted() < 1000:
        return None
    whole, _, fraction = f"{number or Decimal(0):f}".partition(".")
    fraction = fraction.rstrip("0").ljust(places, "0")
    return f"{whole}.{fraction}" if fraction else whole


def _db_enum(value: object) -> object:
    """Passes a member of an enum as its value."""
    return value.value if isinstance(value, enum.Enum) else value


def _db_time(value: dt.datetime | None) -> str | None:
    """Spells a time as the database holds it: in UTC, to the microsecond."""
    if value is None:
        return None
    aware = isinstance(value, dt.datetime) and value.utcoffset() is not None
    _check(aware, f"{value!r} must be a datetime with a time zone")
    utc = value.astimezone(_UTC).replace(tzinfo=None)
    return utc.isoformat(" ", "microseconds")


def _decimal_fits(value: object, before: int, after: int) -> bool:
    """Reports whether a number needs no more digits before and after its point."""
    text = _db_decimal(value, 0)
    if text is None:
        return False
    whole, _, fraction = text.lstrip("-0").partition(".")
    return len(whole) <= before and len(fraction) <= after


def _is_finite(value: float) -> bool:
    """Reports whether the value is neither NaN nor infinite."""
    return float("-inf") < value < float("inf")


def _fault(kind: str, value: object) -> str:
    """Says what the value must be, or nothing if it is of the kind."""
    whole = isinstance(value, int) and -(2**63) <= value < 2**63
    if kind == "int" and (not whole or isinstance(value, bool)):
        return "an int of at most 64 bits"
    finite = whole or (isinstance(value, float) and _is_finite(value))
    if kind == "float" and (not finite or isinstance(value, bool)):
        return "a finite number"
    if kind == "bool" and not isinstance(value, bool):
        return "True or False"
    if kind == "bytes" and not isinstance(value, bytes | bytearray | memoryview):
        return "bytes"
    if kind != "str":
        return ""
    valid = isinstance(value, str) and value.encode(errors="ignore").decode() == value
    return "" if valid else "valid text"


def _expect(kind: str, index: int | None = None, /, **values: object) -> None:
    """Refuses values of another type, which a database might store or compare."""
    for name, value in values.items():
        if value is not None or not kind.endswith(" | None"):
            fault = _fault(kind.removesuffix(" | None"), value)
            _check(not fault, f"{name} must be {fault}", index)


def _first_row(cursor: DBCursor, read: Callable[[Sequence[Any]], _T]) -> _T | None:
    """Reads the first row, if there is one."""
    rows = _rows(cursor)
    return read(rows[0]) if rows else None


def _is_member(value: object, choices: type[enum.Enum]) -> bool:
    """Reports whether the value is a member of the enum, or the value of one."""
    return _db_enum(value) in [member.value for member in choices]


def _must_find(count: int, message: str) -> None:
    """Raises NotFoundError if a statement found no row."""
    if count == 0:
        raise NotFoundError(message)


def _new_key(cursor: DBCursor) -> int:
    """Returns the number that the database gave the new row."""
    return int(cursor.lastrowid)


def _row_limit(limit: int) -> int:
    """Turns a limit of 0 into none."""
    return limit if 0 < limit < 2**63 else 2**63 - 1


def _run(handle: DBHandle, sql: str, args: Sequence[object]) -> DBCursor:
    """Runs a statement, and returns the cursor that holds its result."""
    cursor = _cursor(handle)
    cursor.execute(sql, args)
    return cursor


@contextlib.contextmanager
def _writing(cursor: DBCursor) -> Iterator[None]:
    """Turns the database's refusal of a change into this module's errors."""
    _enforce_foreign_keys(cursor.connection)
    try:
        yield
    except OverflowError as error:
        raise InvalidError(str(error)) from error
    except sqlite3.IntegrityError as error:
        if str(error).startswith(("UNIQUE", "FOREIGN KEY")):
            raise ConflictError(str(error)) from error
        raise InvalidError(str(error)) from error


def _write(handle: DBHandle, sql: str, args: Sequence[object]) -> DBCursor:
    """Runs a statement that changes rows, and returns the cursor with its result."""
    cursor = _cursor(handle)
    with _writing(cursor):
        cursor.execute(sql, args)
    return cursor
