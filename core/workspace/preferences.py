"""Small named values that the user has set, by topic."""

import json
from typing import Any

from .database import Database


class Preferences:
    def __init__(self, database: Database) -> None:
        self._database = database

    def of(self, topic: str) -> dict[str, Any]:
        sql = "SELECT name, value FROM preferences WHERE topic = ? ORDER BY name"
        return {name: json.loads(value) for name, value in self._database.execute(sql, (topic,))}

    def set(self, topic: str, name: str, value: Any) -> None:
        """None removes it."""
        if value is None:
            sql = "DELETE FROM preferences WHERE topic = ? AND name = ?"
            self._database.execute(sql, (topic, name))
        else:
            sql = "INSERT OR REPLACE INTO preferences VALUES (?, ?, ?)"
            self._database.execute(sql, (topic, name, json.dumps(value)))
