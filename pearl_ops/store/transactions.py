"""Replace a result whole: its fields, their values and its runs.

Everything new is first written aside. One insert into a journal then commits it, and the switch follows. If the
process dies before that insert, the old result is untouched. If it dies later, the dataset's next step finishes it.
"""

import datetime
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from itertools import chain, islice
from typing import Any

import fiftyone as fo
from bson import ObjectId, json_util
from fiftyone.core.odm import get_db_conn

from pearl_ops.core.files import check_version
from pearl_ops.store import runs
from pearl_ops.store.fields import Declaration, check_writable, declare
from pearl_ops.store.locking import locked
from pearl_ops.store.merging import Values, merge_rows, rows_of_boxes, rows_of_samples
from pearl_ops.store.paths import attribute_path, documents_of

FORMAT_VERSION = 1
JOURNAL = "pearl_ops.journal"
STAGED = "pearl_ops.staged."
BATCH_SAMPLES = 1000
ABANDONED_AFTER = datetime.timedelta(days=1)


class Transaction:
    def __init__(self, dataset: fo.Dataset) -> None:
        self.dataset = dataset
        self.plan: dict[str, list] = {"fields": [], "values": [], "runs": [], "settings": []}

    def declare(self, declaration: Declaration) -> None:
        check_writable(self.dataset, [declaration.path])
        self.plan["fields"].append(asdict(declaration))

    def set_samples(self, sample_ids: Sequence[str], columns: Values) -> None:
        self.set_attributes(None, sample_ids, sample_ids, columns)

    def set_attributes(
        self,
        field: str | None,
        sample_ids: Sequence[str],
        ids: Sequence[str],
        columns: Values,
        *,
        clear_others: bool = False,
    ) -> None:
        """On boxes or, where the image is the person, on samples. ``clear_others`` takes them from everyone else."""
        paths = [attribute_path(field, name) for name in columns]
        check_writable(self.dataset, paths)
        cleared = dict.fromkeys(columns if clear_others else [])
        rows = rows_of_boxes(sample_ids, ids, columns, cleared) if field else rows_of_samples(sample_ids, columns)
        if clear_others:
            empty = {"ids": [], "values": [cleared]} if field else {"values": cleared}
            others = self._holders(paths) - set(sample_ids)
            rows = chain(rows, ({"_id": ObjectId(sample_id), **empty} for sample_id in others))

        name = f"{STAGED}{ObjectId()}"
        self.plan["values"].append({"collection": name, "field": field})
        while batch := list(islice(rows, BATCH_SAMPLES)):
            get_db_conn()[name].insert_many(batch)

    def save_run(self, key: str, step: str, fields: Iterable[str], settings: dict, results: dict | None = None) -> None:
        self.plan["runs"].append(runs.prepare_run(self.dataset, key, step, fields, settings, results))

    def update_settings(self, key: str, **changes: Any) -> None:
        self.plan["settings"].append({"key": key, "changes": changes})

    def _holders(self, paths: Sequence[str]) -> set[str]:
        query = {"$or": [{path: {"$exists": True}} for path in paths]}
        return {str(sample["_id"]) for sample in documents_of(self.dataset).find(query, {"_id": True})}


@contextmanager
def transaction(dataset: fo.Dataset) -> Iterator[Transaction]:
    """Holds the dataset's lock, so what is read inside still holds when it commits."""
    with locked(dataset):
        finish_interrupted(dataset)
        _drop_abandoned()
        pending = Transaction(dataset)
        try:
            yield pending
        except BaseException:
            for values in pending.plan["values"]:
                get_db_conn().drop_collection(values["collection"])
            raise
        # As JSON text, because the database does not take every value as a key.
        entry = {"dataset": dataset._doc.id, "format_version": FORMAT_VERSION, "plan": json_util.dumps(pending.plan)}
        get_db_conn()[JOURNAL].insert_one(entry)
        _switch(dataset, entry)


def finish_interrupted(dataset: fo.Dataset) -> None:
    journal = get_db_conn()[JOURNAL]
    query = {"dataset": dataset._doc.id}
    if journal.find_one(query, {"_id": True}):
        with locked(dataset):
            for entry in list(journal.find(query)):
                _switch(dataset, entry)


def _switch(dataset: fo.Dataset, entry: dict[str, Any]) -> None:
    """Each of these steps can be repeated."""
    check_version(entry["format_version"], FORMAT_VERSION, f"An unfinished step on {dataset.name!r}")
    plan = json_util.loads(entry["plan"])
    database = get_db_conn()
    for declaration in plan["fields"]:
        declare(dataset, Declaration(**declaration))
    for values in plan["values"]:
        merge_rows(dataset, database[values["collection"]], values["field"])
        database.drop_collection(values["collection"])
    for run in plan["runs"]:
        runs.put_run(dataset, run)
    for update in plan["settings"]:
        if dataset.has_run(update["key"]):
            runs.update_settings(dataset, update["key"], **update["changes"])
    database[JOURNAL].delete_one({"_id": entry["_id"]})


def _drop_abandoned() -> None:
    """What a killed process wrote aside and never committed. A younger one may still be at work."""
    database = get_db_conn()
    now = datetime.datetime.now(datetime.UTC)
    for name in database.list_collection_names(filter={"name": {"$regex": f"^{STAGED}"}}):
        is_old = now - ObjectId(name.removeprefix(STAGED)).generation_time > ABANDONED_AFTER
        if is_old and not database[JOURNAL].find_one({"plan": {"$regex": name}}):
            database.drop_collection(name)
