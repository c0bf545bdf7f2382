"""A PDDL domain's declarations -> its signature."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence

from unwritten.errors import InputError, did_you_mean
from unwritten.planning.forms import Form, parse_forms
from unwritten.planning.signature import OBJECT, Parameter, Signature, Symbol, Type
from unwritten.rules.names import normal
from unwritten.rules.walk import fresh

_SECTIONS = (":requirements", ":types", ":constants", ":predicates", ":functions", ":action")
_UNSUPPORTED = (
    ":durative-action",
    ":derived",
    ":process",
    ":event",
    ":constraints",
    ":axiom",
    ":task",
    ":method",
)
_PARTS = (":parameters", ":precondition", ":effect")
_NAME = re.compile(r"\w[\w.-]*")


def parse_signature(text: str, file: object = None) -> Signature:
    """The declarations of a domain. Its preconditions and effects are passed over."""
    return signature_of(definition(text, file))


def definition(text: str, file: object) -> Form:
    """The file's one `(define (domain NAME) ...)`."""
    forms = [form for form in parse_forms(text, file) if form.head != "in-package"]
    if not forms:
        raise InputError("there is no domain in this file. One starts with (define (domain NAME)", file)
    match forms[0].items:
        case ("define", Form(("domain", str())), *_) if len(forms) == 1:
            return forms[0]
        case ("define", Form(("domain", str())), *_):
            raise forms[1].error('this comes after the end of the domain. Is there a ")" too many before it?')
        case ("define", Form(("problem", *_)), *_):
            raise forms[0].error("this is a problem. Name the domain's file instead")
    raise forms[0].error(
        "a domain starts with (define (domain NAME). The domain comes first, then the traces"
    )


def signature_of(define: Form) -> Signature:
    title, *rest = define.forms()
    sections: dict[str, list[Form]] = {name: [] for name in _SECTIONS}
    for form in rest:
        if form.head in _UNSUPPORTED:
            raise form.error(f"{form.head} is not supported: only actions that take no time are")
        if form.head not in sections:
            raise form.error(f"expected one of {', '.join(_SECTIONS)}.{did_you_mean(form.head, _SECTIONS)}")
        sections[form.head].append(form)
    parents = _parents(sections[":types"])
    constants = {
        _name(name, form): type_
        for form in sections[":constants"]
        for name, type_ in typed(form, form.items[1:], parents)
    }
    words: set[str] = set()  # an action may have a predicate's name, but not its word

    def symbols(declared: list[tuple[Form, str, Form, int]]) -> dict[str, Symbol]:
        found: dict[str, Symbol] = {}
        for form, name, listing, start in declared:
            if _name(name, form) in found:
                raise form.error(f'"{name}" is declared twice')
            own = parameters(listing, listing.items[start:], parents, set(), distinct=not start)
            found[name] = Symbol(form.spelling(name), fresh(normal(name), words), own)
        return found

    predicates = symbols([(f, f.head, f, 1) for form in sections[":predicates"] for f in form.forms()])
    functions = symbols([(f, f.head, f, 1) for form in sections[":functions"] for f in _functions(form)])
    actions = symbols([(form, *_heading(form), 0) for form in sections[":action"]])
    if not actions:
        raise define.error("this domain has no action. Declare each as (:action NAME :parameters (...))")
    requirements = tuple(word for form in sections[":requirements"] for word in form.words()[1:])
    name = title.spelling(title.words()[1])
    return Signature(name, requirements, parents, constants, predicates, functions, actions)


def _name(word: str, form: Form) -> str:
    if not _NAME.fullmatch(word):
        raise form.error(f'"{word}" is not a name' if word else "expected a name after this bracket")
    return word


def _parents(forms: list[Form]) -> dict[str, Type]:
    """A type that is named only as a parent is declared by that."""
    parents: dict[str, Type] = {}
    for form in forms:
        for name, above in typed(form, form.items[1:], None):
            parents[_name(name, form)] = tuple(dict.fromkeys((*parents.get(name, ()), *above)))
            parents |= {_name(parent, form): () for parent in above if parent not in parents}
    parents.pop(OBJECT, None)
    parents = {name: tuple(p for p in above if p != OBJECT) or (OBJECT,) for name, above in parents.items()}
    placed = {OBJECT}
    while ready := {name for name in parents.keys() - placed if placed.issuperset(parents[name])}:
        placed |= ready
    if circular := sorted(parents.keys() - placed):
        raise forms[0].error(
            f"these types descend from themselves, or from one that does: {', '.join(circular)}"
        )
    return parents


def typed(form: Form, items: Sequence[Form | str], known: Collection[str] | None) -> list[tuple[str, Type]]:
    """`a b - truck c` as names with their types, which must be `known` unless that is None."""
    found: list[tuple[str, Type]] = []
    waiting: list[str] = []
    stream = _with_dashes_apart(items)
    for item in stream:
        if isinstance(item, Form):
            raise item.error('expected a name here. Is a ")" missing before this bracket?')
        if item != "-":
            waiting.append(item)
            continue
        match next(stream, None):
            case str(name) if name[0] not in "?-":
                type_: Type = (name,)
            case Form(("either", _, *_)) as either:
                type_ = tuple(dict.fromkeys(either.words()[1:]))
            case _:
                raise form.error('a "-" in this list has no type after it')
        for name in type_:
            if known is not None and name != OBJECT and name not in known:
                raise form.error(f'the type "{name}" is not in :types.{did_you_mean(name, known)}')
        found += [(name, type_) for name in waiting]
        waiting = []
    return found + [(name, (OBJECT,)) for name in waiting]


def _with_dashes_apart(items: Sequence[Form | str]) -> Iterator[Form | str]:
    """`?t -truck` and `?t- truck` mean `?t - truck`."""
    for item in items:
        yield from filter(None, re.split("(^-|-$)", item)) if isinstance(item, str) else [item]


def parameters(
    form: Form, items: Sequence[Form | str], types: Collection[str], taken: set[str], distinct: bool = True
) -> tuple[Parameter, ...]:
    """A list of variables, whose words avoid those `taken`. A predicate may repeat one, as in (on ?x ?x)."""
    found = []
    names: set[str] = set()
    for name, type_ in typed(form, items, types):
        if name[0] != "?" or not _NAME.fullmatch(name[1:]):
            raise form.error(f'"{name}" is not a parameter, which is "?" and a name')
        if distinct and name in names:
            raise form.error(f'there are two parameters called "{name}"')
        found.append(Parameter(fresh(name, names), fresh(normal(name[1:]), taken), type_))
    return tuple(found)


def _functions(section: Form) -> Iterator[Form]:
    for item in _with_dashes_apart(section.items[1:]):
        if isinstance(item, Form):
            yield item
        elif item not in ("-", "number", "int", "integer", "float", "real"):
            raise section.error(f'a function\'s value must be a number, not "{item}"')


def _heading(action: Form) -> tuple[str, Form]:
    name, parts = action_parts(action)
    return name, parts.get(":parameters", Form((), action.source, action.offset))


def action_parts(action: Form) -> tuple[str, Mapping[str, Form]]:
    """An action's name, and its forms by their keywords."""
    name = action.items[1] if len(action.items) > 1 else ""
    if not isinstance(name, str) or not _NAME.fullmatch(name):
        raise action.error("this action has no name")
    parts: dict[str, Form] = {}
    stream = iter(action.items[2:])
    for keyword in stream:
        if isinstance(keyword, Form):
            raise keyword.error(f'expected one of {", ".join(_PARTS)}. Is a bracket or an "and" missing?')
        if keyword not in _PARTS:
            raise action.error(f'{name} has an unknown part "{keyword}".{did_you_mean(keyword, _PARTS)}')
        if keyword in parts or not isinstance(form := next(stream, None), Form):
            raise action.error(f"{name} must have {keyword} once, followed by brackets")
        parts[keyword] = form
    return name, parts


def symbol_of(form: Form, symbols: Mapping[str, Symbol], what: str) -> Symbol:
    """The predicate, function or action that a form applies to the right number of arguments."""
    name, *arguments = form.words()
    if name not in symbols:
        raise form.error(f'the domain has no {what} "{name}".{did_you_mean(name, symbols)}')
    wanted = len(symbols[name].parameters)
    if len(arguments) != wanted:
        raise form.error(f"{name} takes {wanted} argument{'s' * (wanted != 1)}, not {len(arguments)}")
    return symbols[name]
