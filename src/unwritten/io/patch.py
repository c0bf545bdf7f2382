"""Change some cells of an .xlsx file, and nothing else.

Libraries that load a workbook drop what they do not know, such as sparklines and shapes, and XML parsers
rename the prefixes that Excel relies on. So the parts are edited as text.
"""

import io
import math
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from html import unescape
from typing import Any
from xml.sax.saxutils import escape, quoteattr
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo

import numpy as np
from openpyxl.formula.translate import Translator
from openpyxl.utils import column_index_from_string, get_column_letter, range_boundaries
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, to_excel

from unwritten.errors import InputError
from unwritten.io.files import PathLike, reading

At = tuple[int, int]  # a row and a column, from 0

_SCHEMAS = "http://schemas.openxmlformats.org"
_RELATIONS = f"{_SCHEMAS}/officeDocument/2006/relationships"
_TYPES, _OFFICE = "[Content_Types].xml", "openxmlformats-officedocument"
_BUILT_IN_FORMATS = {date: 14, datetime: 22, time: 20, timedelta: 46}
_UNSAFE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_REFERENCE = re.compile(
    r"(?:'((?:[^']|'')+)'!|([\w.]+)!)?(?<![\w.$])"
    r"(\$?[A-Z]{1,3}\$?\d+(?::\$?[A-Z]{1,3}\$?\d+)?|\$?[A-Z]{1,3}:\$?[A-Z]{1,3}|\$?\d+:\$?\d+)(?![\w(])"
)
_HIDES_ITS_CELLS = re.compile(r"INDIRECT\(|OFFSET\(|\[|:[^!(),]*!")  # also tables, and runs of sheets
_NOTE_SHAPE = (
    '<v:shape xmlns:v="urn:schemas-microsoft-com:vml" xmlns:x="urn:schemas-microsoft-com:office:excel" '
    'type="#_x0000_t202" fillcolor="#ffffe1" style="position:absolute;width:225pt;height:75pt;'
    'visibility:hidden"><v:textbox/><x:ClientData ObjectType="Note"><x:Row>{}</x:Row>'
    "<x:Column>{}</x:Column></x:ClientData></v:shape>"
)
_AFTER_NOTES = "legacyDrawingHF|drawingHF|picture|oleObjects|controls|webPublishItems|tableParts|extLst"
_AFTER_CALCULATION = (
    "oleSize|customWorkbookViews|pivotCaches|smartTagPr|smartTagTypes|webPublishing|fileRecoveryPr"
    "|webPublishObjects|extLst"
)


@dataclass(frozen=True)
class Edit:
    """What a cell becomes. It keeps its style, and text stays text."""

    value: bool | int | float | str | date | time | timedelta | None = None  # or the formula's result
    formula: str | None = None  # "=A1+1"
    fill: str | None = None  # "FFC7CE"
    note: str | None = None  # added to its comment
    keep: bool = False  # the stored value stays as it is; a number may so become a formula's result


def patched(
    source: bytes | PathLike,
    edits: Mapping[str, Mapping[At, Edit]],
    *,
    recalculate: bool = True,
    copies: Mapping[str, str] | None = None,
    macros: bool = True,
) -> bytes:
    """The workbook with the edits, which are given by sheet. A merged range that gets a value is split.

    With `recalculate`, the formulas that depend on an edited cell lose their stored results. `copies` has new
    sheets, each with the one whose cells and styles it starts from. Without `macros`, it is an .xlsx file.
    """
    with _opened(source) as book:
        for name, original in (copies or {}).items():
            book.copy(original, name)
        for sheet, cells in edits.items():
            book.edit(sheet, cells)
        if recalculate:
            book.forget_results({s: [at for at in c if not c[at].keep] for s, c in edits.items()})
        if not macros:
            book.drop("vbaProject")
            book[_TYPES] = book[_TYPES].replace(
                "ms-excel.sheet.macroEnabled", f"{_OFFICE}.spreadsheetml.sheet"
            )
        return book.packed()


def worked_out(source: PathLike) -> dict[str, list[str]]:
    """By sheet, the ranges that the workbook fills itself: with formulas, and with pivot tables."""
    with _opened(source) as book:
        return {sheet: list(book.worked_out(sheet)) for sheet in book.sheets}


@contextmanager
def _opened(source: bytes | PathLike) -> Iterator["_Package"]:
    name = "the workbook" if isinstance(source, bytes) else source
    try:
        with reading(name), ZipFile(io.BytesIO(source) if isinstance(source, bytes) else source) as file:
            parts = {part: file.read(part) for part in file.namelist()}
        yield _Package(parts)
    except (BadZipFile, LookupError, UnicodeError) as error:
        raise InputError(f"cannot be copied ({error}). Open it and save it again as .xlsx", name) from None


def _elements(tag: str, xml: str) -> Iterator[re.Match[str]]:
    """Group 1 is the prefix, 2 the attributes and 3 the content."""
    return re.finditer(rf"<(\w+:|){tag}((?:\s[^>]*?)?)(?:/>|>(.*?)</\1{tag}>)", xml, re.S)


def _element(tag: str, xml: str) -> re.Match[str]:
    for found in _elements(tag, xml):
        return found
    raise KeyError(tag)


def _get(attributes: str, name: str) -> str:
    found = re.search(rf"""\s{name}=(["'])(.*?)\1""", attributes)
    return unescape(found[2]) if found else ""


def _set(attributes: str, **values: object) -> str:
    """None takes an attribute away."""
    rest = re.sub(rf"""\s(?:{"|".join(values)})=(["']).*?\1""", "", attributes).rstrip()
    return rest + "".join(f' {name}="{value}"' for name, value in values.items() if value is not None)


def _with(found: re.Match[str], content: str, **attributes: object) -> str:
    """The text that the element was found in, with other content and attributes in that element."""
    tag = re.split(r"[\s/>]", found[0][1:], maxsplit=1)[0]
    element = f"<{tag}{_set(found[2], **attributes) if attributes else found[2]}>{content}</{tag}>"
    return found.string[: found.start()] + element + found.string[found.end() :]


def _own(prefix: str, xml: str) -> str:
    """Some writers give the main namespace a prefix."""
    return re.sub("(</?)", rf"\1{prefix}", xml) if prefix else xml


def _between(xml: str, earlier: str, later: str, element: str) -> str:
    """Insert a child of the root in the place that the schema gives it."""
    depth = 0
    for tag in re.compile(r"<(/?)(\w+:|)(\w+)[^>]*?(/?)>").finditer(xml, xml.rindex(earlier)):
        if depth == 0 and (tag[1] or tag[3] in later.split("|") or tag[3] == "AlternateContent"):
            prefix = re.search(rf"(\w+:|){earlier}", xml)
            return xml[: tag.start()] + _own(prefix[1] if prefix else "", element) + xml[tag.start() :]
        depth += -1 if tag[1] else not tag[4]
    raise KeyError(earlier)


def storable(text: str) -> str:
    """With the workbook's own escapes for what XML cannot hold, and for what looks like such an escape."""
    return _UNSAFE.sub(lambda found: f"_x{ord(found[0]):04X}_", text)


def _text(text: str) -> str:
    return escape(storable(text))


def _address(at: At) -> str:
    return f"{get_column_letter(at[1] + 1)}{at[0] + 1}"


def _numbered(tag: str, xml: str) -> dict[int, re.Match[str]]:
    """Rows or cells. One without an address follows the one before."""
    found, place = {}, -1
    for each in _elements(tag, xml):
        address = _get(each[2], "r")
        letters = address.rstrip("0123456789")
        place = (column_index_from_string(letters) if letters else int(address or place + 2)) - 1
        found[place] = each
    return found


class _Package:
    def __init__(self, parts: dict[str, bytes]) -> None:
        self.parts = parts
        self.main = self._related("", "officeDocument")[0][1]
        workbook, targets = self[self.main], dict(self._related(self.main, "worksheet"))
        self.sheets = {
            _get(sheet[2], "name"): targets[key]
            for sheet in _elements("sheet", workbook)
            if (key := _get(sheet[2], r"\w+:id")) in targets
        }
        self.epoch = MAC_EPOCH if _get(workbook, "date1904") in ("1", "true") else WINDOWS_EPOCH
        self._styles: dict[tuple[int, str | None, int], int] = {}

    def __getitem__(self, part: str) -> str:
        return self.parts[part].decode()

    def __setitem__(self, part: str, xml: str) -> None:
        self.parts[part] = xml.encode()

    @staticmethod
    def _relations(part: str) -> str:
        return posixpath.join(posixpath.dirname(part), "_rels", f"{posixpath.basename(part)}.rels")

    def _related(self, part: str, kind: str) -> list[tuple[str, str]]:
        """The id and the path of each part of a kind."""
        folder = posixpath.dirname(part)
        return [
            (
                _get(each[2], "Id"),
                posixpath.normpath(posixpath.join("/", folder, _get(each[2], "Target")))[1:],
            )
            for each in _elements("Relationship", self.parts.get(self._relations(part), b"").decode())
            if _get(each[2], "Type").endswith(f"/{kind}")
        ]

    def _append(self, part: str, tag: str, xml: str) -> None:
        parent = _element(tag, self[part])
        self[part] = _with(parent, (parent[3] or "") + _own(parent[1], xml))

    def _add(self, owner: str, kind: str, suffix: str, content_type: str, xml: str) -> tuple[str, str]:
        key, relations = f"{kind}{len(self.parts)}", self._relations(owner)
        folder = "xl/worksheets" if kind == "worksheet" else "xl"  # some readers tell a sheet by its folder
        self[part := f"{folder}/unwritten-{key}.{suffix}"] = xml
        if relations not in self.parts:
            self[relations] = f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships"/>'
        link = f'<Relationship Id="{key}" Type="{_RELATIONS}/{kind}" Target="/{part}"/>'
        self._append(relations, "Relationships", link)
        content_type = f"application/vnd.{_OFFICE}.{content_type}"
        self._append(_TYPES, "Types", f'<Override PartName="/{part}" ContentType="{content_type}"/>')
        return key, part

    def drop(self, kind: str) -> None:
        self.parts = {name: part for name, part in self.parts.items() if kind not in name}
        for part in (self._relations(self.main), _TYPES):
            self[part] = re.sub(f"<[^<>]*{kind}[^<>]*/>", "", self[part])

    def copy(self, sheet: str, name: str) -> None:
        """Without what lies in parts of its own, such as charts, which one sheet alone may have."""
        xml = re.sub(r"""\s(tabSelected|codeName)=(["']).*?\2""", "", self[self.sheets[sheet]])
        for tag in ("drawing", "legacyDrawing", "hyperlinks", *_AFTER_NOTES.split("|")[:-1]):
            for found in list(_elements(tag, xml)):
                xml = xml.replace(found[0], "")
        xml = re.sub(r'(pageSetup[^>]*)\s\w+:id="\w*"', r"\1", xml)
        key, self.sheets[name] = self._add(self.main, "worksheet", "xml", "spreadsheetml.worksheet+xml", xml)
        number = 1 + max(int(_get(each[2], "sheetId")) for each in _elements("sheet", self[self.main]))
        link = f'<sheet name={quoteattr(name)} sheetId="{number}" xmlns:r="{_RELATIONS}" r:id="{key}"/>'
        self._append(self.main, "sheets", link)

    def worked_out(self, sheet: str) -> Iterator[str]:
        for at, cell, _ in self._formulas(sheet):
            formula = _element("f", cell)[2]
            yield _address(at) if _get(formula, "t") == "shared" else _get(formula, "ref") or _address(at)
        for _, pivot in self._related(self.sheets[sheet], "pivotTable"):
            yield _get(_element("location", self[pivot])[2], "ref")

    def _unmerge(self, part: str, cells: list[At]) -> None:
        for merged in _elements("mergeCells", self[part]):
            kept = []
            for each in _elements("mergeCell", merged[3] or ""):
                left, top, right, bottom = (end or 0 for end in range_boundaries(_get(each[2], "ref")))
                kept += [each[0]] * (
                    not any(top <= r + 1 <= bottom and left <= c + 1 <= right for r, c in cells)
                )
            self[part] = (
                _with(merged, "".join(kept), count=len(kept)) if kept else self[part].replace(merged[0], "")
            )

    def edit(self, sheet: str, edits: Mapping[At, Edit]) -> None:
        if not edits:
            return
        part = self.sheets[sheet]
        self._unshare(sheet, edits)
        self._unmerge(part, [at for at, edit in edits.items() if not (edit.keep or edit.formula)])
        by_row: dict[int, dict[int, Edit]] = defaultdict(dict)
        for (row, column), edit in edits.items():
            by_row[row][column] = edit
        data, columns = _element("sheetData", self[part]), list(_elements("col", self[part]))
        found, rows = _numbered("row", data[3] or ""), []
        for row in sorted({*found, *by_row}):
            old = found.get(row)
            if old and row not in by_row:
                rows.append(old[0])
                continue
            attributes, cells = old[2] if old else "", _numbered("c", old[3] or "") if old else {}
            written = {column: cell[0] for column, cell in cells.items()}
            for column, edit in by_row[row].items():
                if column in cells:
                    own, content = cells[column][2], cells[column][3] or ""
                else:  # it has had the style of its row or its column
                    around = (
                        c[2]
                        for c in columns
                        if int(_get(c[2], "min")) <= column + 1 <= int(_get(c[2], "max"))
                    )
                    own, content = (
                        _set("", s=_get(attributes, "s") or _get(next(around, ""), "style") or None),
                        "",
                    )
                written[column] = self._cell(data[1], _set(own, r=_address((row, column))), content, edit)
            content = "".join(written[column] for column in sorted(written))
            rows.append(f"<{data[1]}row{_set(attributes, r=row + 1, spans=None)}>{content}</{data[1]}row>")
        self[part] = _with(data, "".join(rows))
        for size in _elements("dimension", self[part][: data.start()]):
            _, _, right, bottom = range_boundaries(_get(size[2], "ref"))
            corner = max((bottom or 1) - 1, *by_row), max((right or 1) - 1, *(c for _, c in edits))
            self[part] = self[part].replace(size[0], f'<{size[1]}dimension ref="A1:{_address(corner)}"/>', 1)
        self._annotate(part, {at: edit.note for at, edit in edits.items() if edit.note})

    def _cell(self, prefix: str, attributes: str, content: str, edit: Edit) -> str:
        shape = next((n for kind, n in _BUILT_IN_FORMATS.items() if type(edit.value) is kind), 0)
        if edit.fill or shape:
            attributes = _set(attributes, s=self._style(int(_get(attributes, "s") or 0), edit.fill, shape))
        if edit.keep and edit.formula:
            content = _own(prefix, f"<f>{escape(edit.formula[1:])}</f>") + content
        elif not edit.keep:
            value: Any = to_excel(edit.value, self.epoch) if shape else edit.value  # type: ignore[no-untyped-call]
            kind, content = None, ""
            if isinstance(value, str) and edit.formula:
                kind, content = "str", f"<v>{_text(value)}</v>"
            elif isinstance(value, str):
                kind, content = "inlineStr", f'<is><t xml:space="preserve">{_text(value)}</t></is>'
            elif isinstance(value, bool):
                kind, content = "b", f"<v>{value:d}</v>"
            elif value is not None and math.isfinite(value):
                content = f"<v>{str(value).removesuffix('.0')}</v>"
            content = _own(prefix, f"<f>{escape(edit.formula[1:])}</f>{content}" if edit.formula else content)
            attributes = _set(attributes, t=kind, cm=None, vm=None)
        return f"<{prefix}c{attributes}>{content}</{prefix}c>"

    def _style(self, old: int, fill: str | None, shape: int) -> int:
        """Like the old style, with a fill, and with a number format if it had none."""
        if (old, fill, shape) not in self._styles:
            part = self._related(self.main, "styles")[0][1]

            def added(parent: str, tag: str, xml: str) -> int:
                found = _element(parent, self[part])
                count = len(list(_elements(tag, found[3] or "")))
                self[part] = _with(found, (found[3] or "") + xml, count=count + 1)
                return count

            like = list(_elements("xf", _element("cellXfs", self[part])[3]))[old]
            changes: dict[str, int] = {}
            if shape and _get(like[2], "numFmtId") in ("", "0"):
                changes |= {"numFmtId": shape, "applyNumberFormat": 1}
            if fill:
                solid = (
                    f'<fill><patternFill patternType="solid"><fgColor rgb="FF{fill}"/></patternFill></fill>'
                )
                changes |= {"fillId": added("fills", "fill", _own(like[1], solid)), "applyFill": 1}
            new = changes and _with(_element("xf", like[0]), like[3] or "", **changes)
            self._styles[old, fill, shape] = added("cellXfs", "xf", new) if new else old
        return self._styles[old, fill, shape]

    def _annotate(self, sheet: str, notes: Mapping[At, str]) -> None:
        if not notes:
            return
        empty = f'<comments xmlns="{_SCHEMAS}/spreadsheetml/2006/main"><authors/><commentList/></comments>'
        known = self._related(sheet, "comments")
        _, part = (
            known[0] if known else self._add(sheet, "comments", "xml", "spreadsheetml.comments+xml", empty)
        )
        if (legacy := next(_elements("legacyDrawing", self[sheet]), None)) is None:
            key, drawing = self._add(sheet, "vmlDrawing", "vml", "vmlDrawing", "<xml></xml>")
            link = f'<legacyDrawing xmlns:r="{_RELATIONS}" r:id="{key}"/>'
            self[sheet] = _between(self[sheet], "sheetData", _AFTER_NOTES, link)
        else:
            drawing = dict(self._related(sheet, "vmlDrawing"))[_get(legacy[2], r"\w+:id")]
        author = len(list(_elements("author", self[part])))
        self._append(part, "authors", "<author>unwritten</author>")
        old = {_get(each[2], "ref"): each[0] for each in _elements("comment", self[part])}
        comments, shapes = [], []
        for at, note in notes.items():
            run = f'<r><t xml:space="preserve">{_text(note)}</t></r>'
            if earlier := old.get(_address(at)):
                said = "".join(each[3] or "" for each in _elements("t", earlier))
                run = f'<r><t xml:space="preserve">{said}\n\n</t></r>{run}'
                self[part] = self[part].replace(earlier, "")
            else:
                shapes.append(_NOTE_SHAPE.format(*at))
            comments.append(f'<comment ref="{_address(at)}" authorId="{author}"><text>{run}</text></comment>')
        self._append(part, "commentList", "".join(comments))
        self.parts[drawing] = self.parts[drawing].replace(b"</xml>", f"{''.join(shapes)}</xml>".encode())

    def _formulas(self, sheet: str) -> Iterator[tuple[At, str, str]]:
        """Each formula's cell, its XML, and its text. A shared formula has its text in one cell only."""
        xml, shared = self[self.sheets[sheet]], {}
        for row, line in _numbered("row", xml).items() if re.search("[<:]f[ >]", xml) else ():
            for column, cell in _numbered("c", line[3] or "").items():
                for formula in _elements("f", cell[3] or ""):
                    text, key, here = (
                        unescape(formula[3] or ""),
                        _get(formula[2], "si"),
                        _address((row, column)),
                    )
                    if text and key:
                        shared[key] = Translator(f"={text}", here)
                    elif key in shared:
                        text = shared[key].translate_formula(here)[1:]
                    yield (row, column), cell[0], text

    def _rewrite(self, sheet: str, cells: Mapping[str, str]) -> None:
        if cells:
            pieces, end, xml = [], 0, self[self.sheets[sheet]]
            for cell in _elements("c", xml):
                if cell[0] in cells:
                    pieces += [xml[end : cell.start()], cells[cell[0]]]
                    end = cell.end()
            self[self.sheets[sheet]] = "".join(pieces) + xml[end:]

    def _unshare(self, sheet: str, edits: Mapping[At, Edit]) -> None:
        """The cells that share a formula with an edited one get their own text."""
        found = [(at, _element("f", cell), text) for at, cell, text in self._formulas(sheet)]
        keys = {_get(formula[2], "si") for at, formula, _ in found if at in edits} - {""}
        alone = ((formula, text) for _, formula, text in found if _get(formula[2], "si") in keys)
        self._rewrite(
            sheet, {f.string: _with(f, escape(text), t=None, si=None, ref=None) for f, text in alone}
        )

    def forget_results(self, changed: Mapping[str, list[At]]) -> None:
        numbers = {name.casefold(): k for k, name in enumerate(self.sheets)}
        names = [
            (_get(n[2], "name"), unescape(n[3] or "")) for n in _elements("definedName", self[self.main])
        ]
        found = [(k, *each) for k, sheet in enumerate(self.sheets) for each in self._formulas(sheet)]
        areas, stale = [], set()
        for index, (sheet, _, _, text) in enumerate(found):
            text += "".join(f",{means}" for name, means in names if name.casefold() in text.casefold())
            if _HIDES_ITS_CELLS.search(text := re.sub('"[^"]*"', "", text)):
                stale.add(index)
            for quoted, plain, cells in _REFERENCE.findall(text):
                left, top, right, bottom = range_boundaries(cells)
                there = numbers.get((quoted.replace("''", "'") or plain).casefold(), sheet)
                areas.append((index, there, top or 0, left or 0, bottom or 2**20, right or 2**20))
        reader, sheets, top, left, bottom, right = np.array(areas, int).reshape(-1, 6).T
        waiting = [(numbers[sheet.casefold()], at) for sheet, cells in changed.items() for at in cells]
        waiting += [found[index][:2] for index in stale]
        while waiting and areas:
            sheet, (row, column) = waiting.pop()
            inside = (
                (sheets == sheet)
                & (top <= row + 1)
                & (row < bottom)
                & (left <= column + 1)
                & (column < right)
            )
            waiting += [found[index][:2] for index in set(reader[inside].tolist()) - stale]
            stale.update(reader[inside].tolist())
        for k, name in enumerate(self.sheets):
            cells = (_element("c", found[index][2]) for index in stale if found[index][0] == k)
            self._rewrite(name, {cell[0]: _with(cell, _element("f", cell[3])[0], t=None) for cell in cells})

    def packed(self) -> bytes:
        """To be recalculated on opening, and without the order of calculation, which names old formulas."""
        if (settings := next(_elements("calcPr", self[self.main]), None)) is None:
            self[self.main] = _between(
                self[self.main], "sheets>", _AFTER_CALCULATION, '<calcPr fullCalcOnLoad="1"/>'
            )
        else:
            self[self.main] = _with(settings, "", fullCalcOnLoad=1)
        self.drop("calcChain")
        packed = io.BytesIO()
        with ZipFile(packed, "w") as file:
            for name, content in self.parts.items():
                file.writestr(ZipInfo(name), content, ZIP_DEFLATED, 3)  # with no time, so that runs are alike
        return packed.getvalue()
