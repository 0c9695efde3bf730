"""Columns that a survey or data-capture program adds, which say nothing about the cases."""

import re

from trainsize_engine.dataset.naming import words_of
from trainsize_engine.reading.table import Column, Table

_SURVEY_KEYS = {"responseid", "submitdate", "collectorid"}  # Qualtrics, LimeSurvey, SurveyMonkey
_SURVEY = _SURVEY_KEYS | {
    *("startdate", "enddate", "status", "responsetype", "ipaddress", "progress", "finished"),
    *("durationinseconds", "recordeddate", "externalreference", "externaldatareference"),
    *("recipientlastname", "recipientfirstname", "recipientemail", "distributionchannel"),
    *("locationlatitude", "locationlongitude", "userlanguage", "qrecaptchascore"),
    *("lastpage", "startlanguage", "seed", "datestamp", "ipaddr", "respondentid"),
}
_REDCAP = re.compile(r"(?i)redcap_(?!event|data_access)\w+|repeat (instrument|instance)")
_FORM_STATUS = re.compile(r"(?i)\w+_complete|complete\?( \(\d+\))?")
_MARKS = {
    "meta": "is marked in the header as no input",
    "part": "says which pictures the comparison tests on",
}
_STATUSES = {"0", "1", "2", "incomplete", "unverified", "complete"}


def find_bookkeeping(table: Table) -> dict[str, str]:
    """The columns, each with its reason."""
    found = {name: _MARKS[mark] for name, mark in table.marks.items() if mark in _MARKS}
    keys = {"".join(words_of(column.name)): column.name for column in table.columns[:40]}
    if _SURVEY_KEYS & keys.keys() and len(_SURVEY & keys.keys()) >= 4:
        found |= {keys[key]: "was added by the survey program" for key in keys if key in _SURVEY}
    is_redcap = any(re.search(r"(?i)^redcap_|___|^record.id$", c.name) for c in table.columns)
    for column in table.columns:
        if _REDCAP.fullmatch(column.name) or _is_form_status(column, is_redcap):
            found[column.name] = "is REDCap's record of its forms"
    return found


def _is_form_status(column: Column, is_redcap: bool) -> bool:
    """Elsewhere, a “course_complete” of 0 and 1 may be the very thing to predict."""
    if not _FORM_STATUS.fullmatch(column.name) or column.distinct > 3:
        return False
    levels = {level.casefold() for level in column.level_names()}
    return levels <= _STATUSES and (is_redcap or bool(levels & {"2", "unverified"}))
