"""Dates and times, as people and spreadsheets write them."""

import re
import unicodedata
from datetime import UTC, datetime, timedelta

from dateutil import parser, tz

from ascend_sim.teaching.classroom import ClassError

_CHINESE = str.maketrans("年月日时分秒", "-- :: ")


def moment(text: str, *, whole_days: bool = True) -> datetime:
    """In UTC, as nbgrader keeps times. Without an offset it is local time, and a bare date means that day's end."""
    plain = unicodedata.normalize("NFKC", text).translate(_CHINESE).strip(" :")
    plain = re.sub(r"(?:UTC|GMT) *(?=[+-])", "", plain)  # dateutil would read UTC+8 as 8 hours behind.
    advice = "write it as `2030-03-14 23:59` or `2030-03-14 23:59+08:00`"

    def read(default: datetime, *, day_first: bool = False) -> datetime:
        parsed: datetime = parser.parse(plain, default=default, dayfirst=day_first, tzinfos=_zone)
        return parsed

    try:
        given, other = read(datetime(2001, 1, 1)), read(datetime(2002, 2, 2, 1))
        if given.date() != other.date() or not re.search(r"\d{4}", plain):
            raise ValueError
        if not re.match(r"\d{4}", plain) and given != read(datetime(2001, 1, 1), day_first=True):
            raise ClassError(f"`{text}` may have the day or the month first: {advice}")
        if given.hour != other.hour and not whole_days:
            raise ClassError(f"`{text}` has no time of day: {advice}")
        if given.hour != other.hour:
            given += timedelta(days=1, seconds=-1)
        return given.astimezone(UTC).replace(tzinfo=None)
    except (ValueError, OverflowError):
        raise ClassError(f"`{text}` is no date: {advice}") from None


def _zone(name: str | None, offset: int | None) -> tz.tzoffset | None:
    if name and offset is None:
        raise ValueError  # CST is in China, Cuba and Chicago.
    return None if offset is None else tz.tzoffset(name, offset)
