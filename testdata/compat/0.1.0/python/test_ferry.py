"""Tests the module ferry."""

import contextlib
import dataclasses
import datetime as dt
import enum
import json
import math
import os
import sqlite3
import tempfile
import unittest
from collections.abc import Iterator
from decimal import Decimal
from typing import Any, ClassVar
from unittest import mock
from uuid import UUID

import ferry as store

# dt.UTC needs Python 3.11.
_UTC = dt.timezone(dt.timedelta(0))


def _covers(got: Any, want: Any) -> bool:
    """Reports whether decoded JSON holds all that is wanted."""
    if isinstance(want, dict):
        return isinstance(got, dict) and all(
            key in got and _covers(got[key], want[key]) for key in want
        )
    if isinstance(want, list):
        alike = isinstance(got, list) and len(got) == len(want)
        return alike and all(map(_covers, got, want))
    if type(want) in (int, float) and isinstance(got, str):  # a decimal is text
        with contextlib.suppress(ValueError):
            got = float(got)
    return bool(got == want) and isinstance(got, bool) == isinstance(want, bool)


def _for_json(value: Any) -> Any:
    """Spells for json.dumps what it does not know."""
    if hasattr(value, "to_dict"):
        return value.to_dict()
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return dataclasses.asdict(value)
    if isinstance(value, dt.date):
        return value.isoformat().replace("+00:00", "Z")
    return str(value)


def _stored(value: object) -> object:
    """Spells a sample's value as the database holds it."""
    if isinstance(value, enum.Enum):
        return value.value
    if isinstance(value, dt.datetime):
        return value.replace(tzinfo=None).isoformat(" ", "microseconds")
    if isinstance(value, Decimal):
        return f"{value:f}"
    return str(value) if isinstance(value, dt.date | UUID) else value


def _unchecked(value: object) -> Any:
    """Hides a test's value from type checkers and from scanners for secrets."""
    return value


class _Case(unittest.TestCase):
    """What the tests share."""

    maxDiff = None

    def open_store(self) -> Any:
        """Returns a cursor on a new, empty database in memory."""
        connection = sqlite3.connect(":memory:")
        self.addCleanup(connection.close)
        cursor = connection.cursor()
        store.create_schema(cursor)
        return cursor

    def check(self, got: Any, want: Any) -> None:
        """Compares a result, and its type. A float may be off in its last digits."""
        if isinstance(want, float):
            self.assertTrue(math.isclose(got, want), f"{got!r} != {want!r}")
        else:
            self.assertEqual(got, want)
            self.assertIs(type(got), type(want))

    def check_json(self, got: object, want: str) -> None:
        """Compares a result as JSON. An object may have more keys than are wanted."""
        text = json.dumps(got, default=_for_json)
        covered = _covers(json.loads(text), json.loads(want))
        self.assertTrue(covered, f"got {text}, want {want}")

    @contextlib.contextmanager
    def raises(self, kind: type[Exception]) -> Iterator[None]:
        """Expects an error that the code meant to raise."""
        with self.assertRaises(kind) as caught:
            yield
        slips = (NotImplementedError, NameError, AttributeError, ImportError)
        if isinstance(caught.exception, slips):
            raise caught.exception


_ROUTE_SAMPLES = [
    store.Route(
        id=1,
        name="1 name 'a' \"b\" 5%_*\\ 名",
        fare=Decimal("21.5"),
        pier="1 pier 'a' \"b\" 5%_*\\ 名",
    ),
    store.Route(
        id=2,
        name="2 name 'a' \"b\" 5%_*\\ 名",
        fare=Decimal("22.5"),
        pier="2 pier 'a' \"b\" 5%_*\\ 名",
    ),
    store.Route(
        id=3,
        name="3 name 'a' \"b\" 5%_*\\ 名",
        fare=Decimal("23.5"),
        pier=None,
    ),
    store.Route(
        id=4,
        name="4 name 'a' \"b\" 5%_*\\ 名",
        fare=Decimal("24.5"),
        pier="4 pier 'a' \"b\" 5%_*\\ 名",
    ),
]


def _seed_route(cursor: Any, count: int) -> None:
    """Stores the first few samples."""
    sql = 'INSERT INTO "routes" ("name", "fare", "pier") VALUES (?, ?, ?)'
    for row in _ROUTE_SAMPLES[:count]:
        cursor.execute(sql, [row.name, _stored(row.fare), row.pier])


def _dump_route(cursor: Any) -> list[store.Route]:
    """Returns the whole table."""
    sql = 'SELECT "id", "name", "fare", "pier" FROM "routes" ORDER BY "id"'
    cursor.execute(sql, [])
    return [store._route_from_row(row) for row in cursor.fetchall()]


_TICKET_SAMPLES = [
    store.Ticket(
        id=1,
        route_id=1,
        deck=store.TicketDeck.UPPER,
        remark="1 remark 'a' \"b\" 5%_*\\ 名",
        sails_at=dt.datetime(2024, 5, 1, 3, 4, 5, 6, _UTC),
    ),
    store.Ticket(
        id=2,
        route_id=2,
        deck=store.TicketDeck.LOWER,
        remark="2 remark 'a' \"b\" 5%_*\\ 名",
        sails_at=dt.datetime(2024, 5, 2, 3, 4, 5, 6, _UTC),
    ),
    store.Ticket(
        id=3,
        route_id=3,
        deck=store.TicketDeck.UPPER,
        remark=None,
        sails_at=dt.datetime(2024, 5, 3, 3, 4, 5, 6, _UTC),
    ),
    store.Ticket(
        id=4,
        route_id=4,
        deck=store.TicketDeck.LOWER,
        remark="4 remark 'a' \"b\" 5%_*\\ 名",
        sails_at=dt.datetime(2024, 5, 4, 3, 4, 5, 6, _UTC),
    ),
]


def _seed_ticket(cursor: Any, count: int) -> None:
    """Stores the first few samples."""
    sql = (
        'INSERT INTO "tickets" ("route_id", "deck", "remark", "sails_at") '
        "VALUES (?, ?, ?, ?)"
    )
    for row in _TICKET_SAMPLES[:count]:
        cursor.execute(
            sql,
            [row.route_id, _stored(row.deck), row.remark, _stored(row.sails_at)],
        )


def _dump_ticket(cursor: Any) -> list[store.Ticket]:
    """Returns the whole table."""
    sql = (
        'SELECT "id", "route_id", "deck", "remark", "sails_at" FROM "tickets" '
        'ORDER BY "id"'
    )
    cursor.execute(sql, [])
    return [store._ticket_from_row(row) for row in cursor.fetchall()]


_DOCK_SAMPLES = [
    store.Dock(id=1, town="1 town 'a' \"b\" 5%_*\\ 名", berths=21),
    store.Dock(id=2, town="2 town 'a' \"b\" 5%_*\\ 名", berths=22),
    store.Dock(id=3, town="3 town 'a' \"b\" 5%_*\\ 名", berths=23),
    store.Dock(id=4, town="4 town 'a' \"b\" 5%_*\\ 名", berths=24),
]


def _seed_dock(cursor: Any, count: int) -> None:
    """Stores the first few samples."""
    sql = 'INSERT INTO "docks" ("town", "berths") VALUES (?, ?)'
    for row in _DOCK_SAMPLES[:count]:
        cursor.execute(sql, [row.town, row.berths])


def _dump_dock(cursor: Any) -> list[store.Dock]:
    """Returns the whole table."""
    sql = 'SELECT "id", "town", "berths" FROM "docks" ORDER BY "id"'
    cursor.execute(sql, [])
    return [store._dock_from_row(row) for row in cursor.fetchall()]


class TestGeneratedTableRoute(_Case):
    """Tests that the table routes gives back what it was given."""

    def test_calls(self) -> None:
        """Makes each call in turn, and checks what comes of it."""
        cursor = self.open_store()
        _seed_route(cursor, 4)
        store.create_schema(cursor)  # a second call keeps the rows
        self.check(
            _dump_route(cursor),
            [
                _ROUTE_SAMPLES[0],
                _ROUTE_SAMPLES[1],
                _ROUTE_SAMPLES[2],
                _ROUTE_SAMPLES[3],
            ],
        )


class TestGeneratedCreateRoute(_Case):
    """Tests create_route."""

    after: ClassVar[list[Any]] = [
        _ROUTE_SAMPLES[0],
        _ROUTE_SAMPLES[1],
        _ROUTE_SAMPLES[2],
        store.Route(
            id=4,
            name="4 name 'a' \"b\" 5%_*\\ 名",
            fare=Decimal("24.5"),
            pier=None,
        ),
    ]

    def test_calls(self) -> None:
        """Makes each call in turn, and checks what comes of it."""
        cursor = self.open_store()
        _seed_route(cursor, 3)
        self.check(
            store.create_route(cursor, "4 name 'a' \"b\" 5%_*\\ 名", Decimal("24.5")),
            4,
        )
        with self.raises(store.InvalidError):
            store.create_route(cursor, "4 name 'a' \"b\" 5%_*\\ 名", _unchecked("?"))
        self.check(_dump_route(cursor), self.after)


class TestGeneratedGetRoute(_Case):
    """Tests get_route."""

    def test_calls(self) -> None:
        """Makes each call in turn, and checks what comes of it."""
        cursor = self.open_store()
        _seed_route(cursor, 3)
        self.check(store.get_route(cursor, 2), _ROUTE_SAMPLES[1])
        self.assertIsNone(store.get_route(cursor, 4))


class TestGeneratedUpdateRoute(_Case):
    """Tests update_route."""

    after: ClassVar[list[Any]] = [
        _ROUTE_SAMPLES[0],
        store.Route(
            id=2,
            name="4 name 'a' \"b\" 5%_*\\ 名",
            fare=Decimal("22.5"),
            pier="2 pier 'a' \"b\" 5%_*\\ 名",
        ),
        _ROUTE_SAMPLES[2],
    ]

    def test_calls(self) -> None:
        """Makes each call in turn, and checks what comes of it."""
        cursor = self.open_store()
        _seed_route(cursor, 3)
        store.update_route(cursor, 2, "4 name 'a' \"b\" 5%_*\\ 名")
        with self.raises(store.NotFoundError):
            store.update_route(cursor, 4, "4 name 'a' \"b\" 5%_*\\ 名")
        self.check(_dump_route(cursor), self.after)


class TestGeneratedTableTicket(_Case):
    """Tests that the table tickets gives back what it was given."""

    def test_calls(self) -> None:
        """Makes each call in turn, and checks what comes of it."""
        cursor = self.open_store()
        _seed_route(cursor, 4)
        _seed_ticket(cursor, 4)
        store.create_schema(cursor)  # a second call keeps the rows
        self.check(
            _dump_ticket(cursor),
            [
                _TICKET_SAMPLES[0],
                _TICKET_SAMPLES[1],
                _TICKET_SAMPLES[2],
                _TICKET_SAMPLES[3],
            ],
        )


class TestGeneratedCreateTicket(_Case):
    """Tests create_ticket."""

    after: ClassVar[list[Any]] = [
        _TICKET_SAMPLES[0],
        _TICKET_SAMPLES[1],
        _TICKET_SAMPLES[2],
        _TICKET_SAMPLES[3],
    ]

    def test_calls(self) -> None:
        """Makes each call in turn, and checks what comes of it."""
        cursor = self.open_store()
        _seed_route(cursor, 4)
        _seed_ticket(cursor, 3)
        self.check(
            store.create_ticket(
                cursor,
                4,
                store.TicketDeck.LOWER,
                "4 remark 'a' \"b\" 5%_*\\ 名",
                dt.datetime(2024, 5, 4, 3, 4, 5, 6, _UTC),
            ),
            4,
        )
        with self.raises(store.InvalidError):
            store.create_ticket(
                cursor,
                4,
                _unchecked("?"),
                "4 remark 'a' \"b\" 5%_*\\ 名",
                dt.datetime(2024, 5, 4, 3, 4, 5, 6, _UTC),
            )
        self.check(_dump_ticket(cursor), self.after)


class TestGeneratedListTicketsByRouteId(_Case):
    """Tests list_tickets_by_route_id."""

    def test_calls(self) -> None:
        """Makes each call in turn, and checks what comes of it."""
        cursor = self.open_store()
        _seed_route(cursor, 4)
        _seed_ticket(cursor, 3)
        self.check(
            store.list_tickets_by_route_id(cursor, 2, 0, 0),
            [_TICKET_SAMPLES[1]],
        )
        self.check(store.list_tickets_by_route_id(cursor, 2, 1, 1), [])
        with self.raises(store.InvalidError):
            store.list_tickets_by_route_id(cursor, 2, -1, 0)


class TestGeneratedCountTickets(_Case):
    """Tests count_tickets."""

    def test_calls(self) -> None:
        """Makes each call in turn, and checks what comes of it."""
        cursor = self.open_store()
        _seed_route(cursor, 4)
        _seed_ticket(cursor, 3)
        self.check(store.count_tickets(cursor), 3)


class TestGeneratedDeleteTicket(_Case):
    """Tests delete_ticket."""

    after: ClassVar[list[Any]] = [_TICKET_SAMPLES[0], _TICKET_SAMPLES[2]]

    def test_calls(self) -> None:
        """Makes each call in turn, and checks what comes of it."""
        cursor = self.open_store()
        _seed_route(cursor, 4)
        _seed_ticket(cursor, 3)
        store.delete_ticket(cursor, 2)
        with self.raises(store.NotFoundError):
            store.delete_ticket(cursor, 4)
        self.check(_dump_ticket(cursor), self.after)


class TestGeneratedTableDock(_Case):
    """Tests that the table docks gives back what it was given."""

    def test_calls(self) -> None:
        """Makes each call in turn, and checks what comes of it."""
        cursor = self.open_store()
        _seed_dock(cursor, 4)
        store.create_schema(cursor)  # a second call keeps the rows
        self.check(
            _dump_dock(cursor),
            [_DOCK_SAMPLES[0], _DOCK_SAMPLES[1], _DOCK_SAMPLES[2], _DOCK_SAMPLES[3]],
        )


class TestGeneratedListDocks(_Case):
    """Tests list_docks."""

    def test_calls(self) -> None:
        """Makes each call in turn, and checks what comes of it."""
        cursor = self.open_store()
        _seed_dock(cursor, 3)
        self.check(
            store.list_docks(cursor, "2 town 'a' \"b\" 5%_*\\ 名"),
            [_DOCK_SAMPLES[1]],
        )


class TestGeneratedLoadConfig(_Case):
    """Tests load_config."""

    def test_calls(self) -> None:
        """Takes settings from the file, and secrets from the environment."""
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        path = os.path.join(folder.name, "config.json")
        with open(path, "w", encoding="utf-8") as file:
            file.write('{"name": "demo"}')
        variable = "FERRY_API_KEY"
        with mock.patch.dict(os.environ, {variable: "from outside"}):
            config = store.load_config(path)
        self.check(config.settings, {"name": "demo"})
        self.check(config.secrets["api_key"], "from outside")
        self.assertNotIn("from outside", repr([config, dataclasses.asdict(config)]))
        os.remove(path)
        with self.raises(FileNotFoundError):
            store.load_config(path)


if __name__ == "__main__":
    unittest.main()
