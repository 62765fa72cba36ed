"""The links and `./lab` commands of a Markdown page, checked against the checkout without running them."""

import re
import shlex
from functools import cache
from itertools import takewhile

import typer
from markdown_it import MarkdownIt

from benchmarks.__main__ import BENCHMARKS
from engine.errors import InputError
from engine.settings import declared_settings
from engine.studies.choosing import complete
from engine.studies.configs import make_study, preset_config, with_changes
from engine.studies.registry import STUDIES
from engine.worlds.registry import WORLDS
from labsite.cli import app
from labsite.cli.terminal import typed_settings
from tests.processes import CHECKOUT

LAB = typer.main.get_command(app)
OUR_FOLDERS = "engine/", "tests/", "benchmarks/"


def tokens_of(text):
    blocks = MarkdownIt("commonmark").enable("table").parse(text)
    return [token for block in blocks for token in (block, *(block.children or ()))]


@cache
def anchors_of(page):
    """As GitHub makes them."""
    tokens = tokens_of(page.read_text())
    titles = (tokens[place + 1].content for place, each in enumerate(tokens) if each.type == "heading_open")
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def dead_links(text, page):
    tokens = tokens_of(text)
    targets = [each.attrs.get("href") or each.attrs.get("src") for each in tokens]
    targets += [
        found for each in tokens if "html" in each.type for found in re.findall('src="(.*?)"', each.content)
    ]
    return [each for each in targets if each and "://" not in each and not _leads_somewhere(each, page)]


def _leads_somewhere(target, page):
    path, _, anchor = target.partition("#")
    file = page.parent / path if path else page
    return file.exists() and (not anchor or anchor in anchors_of(file))


def faults_in_commands(text):
    code = "\n".join(each.content for each in tokens_of(text) if each.type in ("fence", "code_inline"))
    own = set(re.findall(r'^\s+name = "(.+)"', code, re.MULTILINE))  # Plug-ins that the page writes.
    faults = []
    for line in re.findall(r"\./lab\b(.*)", code.replace("\\\n", " ")):
        try:
            _check(_words(line), own)
        except InputError as error:
            faults.append(f"./lab{line}: {error}")
    return faults


def _words(line):
    """Up to a comment, a pipe or the like."""
    words = shlex.shlex(line, posix=True, punctuation_chars=True)
    words.whitespace_split = True
    return list(takewhile(lambda word: word[:1] not in words.punctuation_chars, words))


def _check(words, own):
    if not words or words == ["--help"]:
        return
    name, *rest = words
    _require("command", [name], LAB.commands)
    for path in (word.partition("::")[0] for word in rest if word.startswith(OUR_FOLDERS)):
        if not list(CHECKOUT.glob(path)):
            raise InputError(f"there is no file {path}")
    if name == "bench":
        _require("benchmark", _as_written(takewhile(str.isidentifier, rest)), BENCHMARKS)
    command = LAB.commands[name]
    if not command.context_settings.get("ignore_unknown_options"):
        options = [word.partition("=")[0] for word in rest if word.startswith("-")]
        _require("option", options, ["--help", *(each for param in command.params for each in param.opts)])
        _check_settings(name, command.make_context(name, rest, resilient_parsing=True).params, own)


def _check_settings(command, given, own):
    preset = given.get("name" if command == "presets" else "preset")
    config = preset_config(preset) if preset and _as_written([preset]) else None
    changes = {
        name: value
        for name, value in typed_settings(_as_written(given.get("changes") or ())).items()
        if not own & {name.partition(".")[0], *value.split(",")}
    }
    schemas = [complete(STUDIES[each].config_type) for each in ([config["study"]] if config else STUDIES)]
    schemas += [] if command == "run" else WORLDS.values()
    _require("setting", changes, [name for each in schemas for name, _ in declared_settings(each)])
    if config:
        values = {name: value for name, value in changes.items() if _as_written([value])}
        make_study(with_changes(config, values))


def _as_written(words):
    """A word in capitals stands for one of the reader's."""
    return [word for word in words if not word.isupper()]


def _require(noun, names, known):
    if unknown := [name for name in names if name not in known]:
        raise InputError(f"there is no {noun} {unknown[0]}")
