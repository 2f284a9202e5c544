"""Reads as much of a user's query as is needed to nest it, and to tell what its rows depend on."""

import re

SQL_TOKEN = re.compile(
    r"(?P<comment>--[^\n]*|/\*.*?\*/)"
    r"|[eE]'(?:[^'\\]|\\.|'')*'|'(?:[^']|'')*'|\$(?P<tag>\w*)\$.*?\$(?P=tag)\$"
    r'|"(?:[^"]|"")*"|`[^`]*`|\w+|\S',
    re.DOTALL,
)

CLOCK_WORDS = {"current_date", "current_time", "current_timestamp", "localtime", "localtimestamp", "'now'", "'today'", "'yesterday'", "'tomorrow'"}
CLOCK_FUNCTIONS = {"now", "today", "clock_timestamp", "statement_timestamp", "transaction_timestamp", "get_current_timestamp", "age"}
CLOCK_IF_BARE = {"date", "time", "datetime", "julianday", "unixepoch"}  # in SQLite, without arguments
ROW_FUNCTIONS = {
    *("unnest", "generate_series", "generate_subscripts", "range", "json_each", "json_tree", "jsonb_each", "json_each_text"),
    *("jsonb_each_text", "json_array_elements", "jsonb_array_elements", "json_array_elements_text", "jsonb_array_elements_text"),
    *("regexp_split_to_table", "string_to_table", "values"),
}
QUERY_STARTS = {"select", "with", "values", "from", "pivot", "unpivot"}
FROM_ENDS = {"where", "group", "having", "window", "qualify", "order", "limit", "union", "intersect", "except", "select", "values"}


def nestable(query: str) -> str:
    """Returns the query without the semicolons and comments at its end."""
    ends = [token.end() for token in SQL_TOKEN.finditer(query) if not token["comment"] and token[0] != ";"]
    return query[: ends[-1]] if ends else query


def outside_influence(query: str, inputs: list[str]) -> str:
    """Returns what else than its inputs may change the rows of a query, or "". In doubt it names something."""
    words = [token[0].lower().strip('"`') for token in SQL_TOKEN.finditer(query) if not token["comment"]]
    known = {name.lower() for name in inputs} | named_queries(words)
    clauses = ["query"]  # for each open parenthesis: "from", "query" in any other clause, or "expression"
    expects_table = False
    for before, word, after, second in zip(["", *words], words, [*words[1:], ""], [*words[2:], "", ""]):
        is_call = after == "("
        if word in CLOCK_WORDS or is_call and (word in CLOCK_FUNCTIONS or word in CLOCK_IF_BARE and second == ")"):
            return "the clock"
        if word == "(":
            clauses.append("query" if after in QUERY_STARTS else "from" if expects_table else "expression")
            expects_table = clauses[-1] == "from"
        elif word == ")":
            clauses = clauses[:-1] or clauses
        elif expects_table and word not in ("lateral", "only"):
            expects_table = False
            if word not in (ROW_FUNCTIONS if is_call else known) or after == ".":
                return word + after + second if after == "." else word
        elif clauses[-1] == "expression":
            continue
        elif word == "join" or word == "from" and before != "distinct" or word == "," and clauses[-1] == "from":
            clauses[-1], expects_table = "from", True
        elif word in ("pivot", "unpivot", "table") and before in ("", "(", ")") and not is_call:
            expects_table = True
        elif word in FROM_ENDS:
            clauses[-1] = "query"
    return ""


def named_queries(words: list[str]) -> set[str]:
    """Returns the names that WITH gives, less any that its own query may take from the database."""
    starts, closing = [], {}
    for i, word in enumerate(words):
        if word == "(":
            starts.append(i)
        elif word == ")" and starts:
            closing[starts.pop()] = i
    names = set()
    for i, word in enumerate(words[1:], 1):
        after = closing.get(i + 1, i) + 1  # past the list of columns
        if words[i - 1] not in ("with", "recursive", ",") or words[after : after + 1] != ["as"]:
            continue
        body = next((start for start in range(after + 1, after + 4) if start in closing), None)
        if body is None or set(words[after + 1 : body]) - {"not", "materialized"}:
            continue
        reads_own_name = any(words[j] == word and words[j - 1] in ("from", "join") for j in range(body, closing[body]))
        if "recursive" in words or not reads_own_name:
            names.add(word)
    return names
