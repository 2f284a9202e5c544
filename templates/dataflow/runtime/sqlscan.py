"""Reads as much of a user's query as is needed to nest it, and to tell what its rows depend on."""

import re
from collections.abc import Iterator

SQL_TOKEN = re.compile(
    r"(?P<comment>--[^\n]*|/\*.*?\*/)"
    r"|[eE]'(?:[^'\\]|\\.|'')*'|'(?:[^']|'')*'|\$(?P<tag>\w*)\$.*?\$(?P=tag)\$"
    r'|"(?:[^"]|"")*"|`[^`]*`|\w+|\S',
    re.DOTALL,
)

CLOCK_WORDS = {
    *("current_date", "current_time", "current_timestamp", "localtime", "localtimestamp"),
    *("'now'", '"now"', "'today'", "'yesterday'", "'tomorrow'"),
}
CLOCK_FUNCTIONS = {
    *("now", "today", "age", "ago", "timeofday", "clock_timestamp", "statement_timestamp", "transaction_timestamp"),
    *("get_current_time", "get_current_timestamp", "current_localtime", "current_localtimestamp"),
}
CLOCK_IF_BARE = {"date", "time", "datetime", "julianday", "unixepoch"}  # in SQLite, without arguments
ROW_FUNCTIONS = {
    *("unnest", "generate_series", "generate_subscripts", "range", "json_each", "json_tree", "jsonb_each", "json_each_text"),
    *("jsonb_each_text", "json_array_elements", "jsonb_array_elements", "json_array_elements_text", "jsonb_array_elements_text"),
    *("regexp_split_to_table", "string_to_table", "values"),
}
QUERY_STARTS = {"select", "with", "values", "from", "pivot", "unpivot", "table"}
FROM_ENDS = {"where", "group", "having", "window", "qualify", "order", "limit", "union", "intersect", "except", "values"}


def nestable(query: str) -> str:
    """Returns the query without the semicolons and comments at its end."""
    ends = [token.end() for token in SQL_TOKEN.finditer(query) if not token["comment"] and token[0] != ";"]
    return query[: ends[-1]] if ends else query


def outside_influence(query: str, inputs: list[str]) -> str:
    """Returns what else than its inputs may change the rows of a query, or "". In doubt it names something."""
    words = [token[0].lower() for token in SQL_TOKEN.finditer(query) if not token["comment"]]
    if reads_clock(words):
        return "the clock"
    scopes = [(name.lower(), range(len(words))) for name in inputs] + named_queries(words)
    for i in table_positions(words):
        name, following = unquoted(words[i]), words[i + 1 : i + 3]
        if following[:1] == ["."]:
            return name + "".join(following)
        is_row_function = following[:1] == ["("] and name in ROW_FUNCTIONS
        if not is_row_function and not any(name == known and i in scope for known, scope in scopes):
            return name
    return ""


def unquoted(word: str) -> str:
    return word.strip('"`')


def reads_clock(words: list[str]) -> bool:
    for i, word in enumerate(words):
        following = words[i + 1 : i + 4]
        is_call = following[:1] == ["("]
        lacks_time = word in CLOCK_IF_BARE and following[1:2] == [")"] or word == "strftime" and following[2:] == [")"]
        if word in CLOCK_WORDS or is_call and (word in CLOCK_FUNCTIONS or lacks_time):
            return True
    return False


def table_positions(words: list[str]) -> Iterator[int]:
    """Yields the place of each word that stands where a table can."""
    clauses = ["query"]  # for each open parenthesis: "from", "query" in any other clause, or "expression"
    expects_table = False
    for i, (before, word, after) in enumerate(zip(["", *words], words, [*words[1:], ""])):
        in_query = clauses[-1] != "expression"
        starts_from = word == "join" or word == "from" and before != "distinct"
        continues_from = word == "," and clauses[-1] == "from"
        is_short_query = word in ("pivot", "unpivot") and before in ("", "(", ")") or word == "table"
        is_in_table = word == "in" and in_query and after != "["  # SQLite's x IN table
        if word == "(":
            clauses.append("query" if after in QUERY_STARTS else "from" if expects_table else "expression")
            expects_table = clauses[-1] == "from"
        elif word == ")":
            clauses = clauses[:-1] or clauses
        elif expects_table and word not in ("lateral", "only"):
            expects_table = False
            yield i
        elif before == ".":  # a column may have a keyword's name
            continue
        elif in_query and (starts_from or continues_from):
            clauses[-1] = "from"
            expects_table = True
        elif after != "(" and (is_short_query or is_in_table):
            expects_table = True
        elif word == "select" or in_query and word in FROM_ENDS:
            clauses[-1] = "query"


def named_queries(words: list[str]) -> list[tuple[str, range]]:
    """Returns each name that WITH gives, and the places at which it hides a table of the database."""
    starts, closing = [], {}
    for i, word in enumerate(words):
        if word == "(":
            starts.append(i)
        elif word == ")" and starts:
            closing[starts.pop()] = i
    scopes = []
    for i, word in enumerate(words[1:], 1):
        after = closing.get(i + 1, i) + 1  # past the list of columns
        if words[i - 1] not in ("with", "recursive", ",") or words[after : after + 1] != ["as"]:
            continue
        body = next((start for start in range(after + 1, after + 4) if start in closing), None)
        if body is None or set(words[after + 1 : body]) - {"not", "materialized"}:
            continue
        start = body if "recursive" in words[:i] else closing[body]
        end = min((right for left, right in closing.items() if left < i < right), default=len(words))
        scopes.append((unquoted(word), range(start, end)))
    return scopes
