"""Times llguidance's token mask and Pushdown's on the same Java tokens, in one run.

The peer's grammar is made from the productions of Pushdown's own tables, so the two cannot drift
apart. Its lexer is Java's without the rarities (escapes outside literals, ignorable characters),
which only spares it work. Several ways to write the grammar and to slice the vocabulary are tried
on one file, and the peer runs with the best for the median and the best for p99.

Figures are given for all tokens and for those outside comments. In a comment each side has its
last mask at hand: llguidance copies it, and Pushdown lends it.
"""

import argparse
import ctypes
import itertools
import json
import subprocess
import sys
import time
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from llguidance import LLMatcher, LLParserLimits, LLTokenizer

TRIAL_MASKS = 400  # outside comments

DIGITS = r"[0-9]([0-9_]*[0-9])?"
HEX = r"[0-9a-fA-F]([0-9a-fA-F_]*[0-9a-fA-F])?"
EXPONENT = rf"[eE][-+]?{DIGITS}"
ESCAPE = r"""\\([btnfrs"'\\]|[0-3]?[0-7]{1,2}|u+[0-9a-fA-F]{4})"""
IDENTIFIER = r"/[\p{L}\p{Nl}\p{Sc}\p{Pc}][\p{L}\p{Nl}\p{Sc}\p{Pc}\p{Nd}\p{Mn}\p{Mc}]*/"
LEXEMES = {
    "NUMBER": (
        rf"/({DIGITS}|0[xX]{HEX}|0[bB][01_]+)[lL]?|{DIGITS}[fFdD]"
        rf"|(({DIGITS}\.({DIGITS})?|\.{DIGITS})({EXPONENT})?|{DIGITS}{EXPONENT}"
        rf"|0[xX]({HEX}\.?|({HEX})?\.{HEX})[pP][-+]?{DIGITS})[fFdD]?/"
    ),
    "CHARACTER": rf"/'([^'\\\r\n]|{ESCAPE})'/",
    "STRING": rf'/"([^"\\\r\n]|{ESCAPE})*"/',
    "TEXT_BLOCK_START": '/"""/',
    "TEXT_BLOCK": rf'/[ \t\f]*[\r\n]("?"?([^"\\]|{ESCAPE}|\\[\r\n]))*"""/',
    "MODULE_NAME": '"module" | "open"',
    "RESTRICTED_NAME": '"var" | "record" | "sealed" | "permits"',
    "YIELD_NAME": '"yield"',
    "GLUED_GREATER": '">"',
    "HYPHEN": '"-"',
    "BYTE_ORDER_MARK": r"/\x{feff}/",
    "CONTROL_Z": r"/\x1a/",
}
PLAIN_NAMES = {
    "when",
    "requires",
    "transitive",
    "exports",
    "opens",
    "to",
    "uses",
    "provides",
    "with",
    "non",
}
IGNORED = r"/[ \t\f\r\n]+/ | /\/\/[^\r\n]*[\r\n]/ | /\/\*([^*]|\*+[^*\/])*\*+\//"

# A slice is a set of tokens that llguidance can allow at once when the current lexeme takes them all.
SLICES = {
    "default": LLTokenizer.general_slices(),
    "code": [r"[a-zA-Z_][a-zA-Z0-9_]*", r"\p{L}+", r'[^"\\*/\x00-\x1F\x7F]+'],
}


@dataclass(frozen=True)
class Setting:
    factored: bool  # alternatives share their common beginnings
    reserved: bool  # keywords are no names; without this the peer allows too much
    slices: str

    def __str__(self) -> str:
        return (
            f"{'factored' if self.factored else 'flat'} rules, "
            f"keywords {'reserved' if self.reserved else 'not reserved'}, {self.slices} slices"
        )


@dataclass
class Result:
    setting: Setting
    ready_ms: float
    micros: list[float]
    allowed: list[int]


def percentile(micros: list[float], percent: int) -> float:
    return sorted(micros)[len(micros) * percent // 100]


def alternatives(sequences: list[list[str]], factored: bool) -> str:
    """Writes sequences of symbols as one Lark expression."""
    filled = [sequence for sequence in sequences if sequence]
    if not filled:
        return '""'
    parts = [" ".join(sequence) for sequence in filled]
    if factored:
        tails: dict[str, list[list[str]]] = defaultdict(list)
        for first, *rest in filled:
            tails[first].append(rest)
        parts = [
            " ".join([first, *rests[0]])
            if len(rests) == 1
            else f"{first} ({alternatives(rests, True)})"
            for first, rests in tails.items()
        ]
    body = " | ".join(parts)
    return body if len(filled) == len(sequences) else f"({body})?"


def lark_grammar(workload: dict[str, Any], setting: Setting) -> str:
    terminals: list[str] = workload["terminals"]

    def spell(symbol: int) -> str:
        if symbol >= len(terminals):
            return f"r{symbol}"
        name = terminals[symbol]
        return json.dumps(name[1:-1]) if name.startswith("'") else name

    rules: dict[str, list[list[str]]] = defaultdict(list)
    rules["start"] = [
        [spell(symbol) for symbol in symbols] for symbols in workload["start"]
    ]
    for rule, *symbols in workload["productions"]:
        rules[spell(rule)].append([spell(symbol) for symbol in symbols])
    name = IDENTIFIER
    if setting.reserved:
        words = {
            t[1:-1] for t in terminals if t.startswith("'") and t[1:-1].isidentifier()
        } - PLAIN_NAMES
        name += f" & ~/{'|'.join(sorted(words | {'const', 'goto'}))}/"
    return "\n".join(
        [
            '%llguidance {"no_forcing": true, "allow_initial_skip": true}',
            *(
                f"{rule}: {alternatives(sequences, setting.factored)}"
                for rule, sequences in rules.items()
            ),
            *(
                f"{terminal}: {pattern}"
                for terminal, pattern in {
                    **LEXEMES,
                    "NAME": name,
                    "GAP": IGNORED,
                }.items()
            ),
            "%ignore GAP",
        ]
    )


def run_peer(
    tokenizer: LLTokenizer,
    workload: dict[str, Any],
    setting: Setting,
    files: list[list[int]],
) -> Result:
    """Masks before every token, and ends the program if the peer refuses one."""
    plenty = 1 << 30
    limits = LLParserLimits(
        max_items_in_row=plenty,
        initial_lexer_fuel=plenty,
        step_lexer_fuel=plenty,
        step_max_items=plenty,
    )
    grammar = LLMatcher.grammar_from_lark(lark_grammar(workload, setting))
    mask = (ctypes.c_uint32 * ((tokenizer.vocab_size + 31) // 32))()
    address, size, clock = (
        ctypes.addressof(mask),
        ctypes.sizeof(mask),
        time.perf_counter_ns,
    )
    began = clock()
    matcher = LLMatcher(tokenizer, grammar, log_level=0, limits=limits)
    result = Result(setting, (clock() - began) / 1e6, [], [])
    for tokens in files:
        matcher.reset()  # keeps what its lexer has learned
        for i, token in enumerate(tokens):
            began = clock()
            matcher.unsafe_compute_mask_ptr(address, size)
            result.micros.append((clock() - began) / 1e3)
            result.allowed.append(int.from_bytes(mask).bit_count())
            if not (
                mask[token // 32] >> token % 32 & 1 and matcher.consume_token(token)
            ):
                context = tokenizer.decode_str(tokens[max(i - 20, 0) : i + 1])
                sys.exit(
                    f"llguidance ({setting}) refuses {context!r}: {matcher.get_error()[:500]}"
                )
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tokenizer", type=Path, help="a tokenizer.json")
    parser.add_argument(
        "paths", nargs="*", help="Java code (default: the JDK's src.zip)"
    )
    parser.add_argument("--pushdown", default="pushdown", help="the program")
    parser.add_argument(
        "--limit", default="50000", help="about how many tokens to mask"
    )
    parser.add_argument("--seed", default="1")
    args = parser.parse_args()
    command = [
        args.pushdown,
        "eval",
        "grammar",
        "speed",
        "--lang",
        "java",
        "--json",
        "--workload",
    ]
    command += [
        "--tokenizer",
        args.tokenizer,
        "--limit",
        args.limit,
        "--seed",
        args.seed,
        *args.paths,
    ]
    ours = json.loads(
        subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
    )
    workload = ours["workload"]
    files: list[list[int]] = workload["files"]

    plain = LLTokenizer(args.tokenizer.read_text(encoding="utf-8"))
    tokenizers = {name: plain.with_slices(slices) for name, slices in SLICES.items()}
    in_code = [not inside for inside in workload["inComment"]]
    starts = [0, *itertools.accumulate(map(len, files))]
    trial = min(
        range(len(files)),
        key=lambda i: abs(sum(in_code[starts[i] : starts[i + 1]]) - TRIAL_MASKS),
    )
    trials: dict[Setting, list[float]] = {}
    for factored, reserved, slices in itertools.product(
        [True, False], [True, False], SLICES
    ):
        setting = Setting(factored, reserved, slices)
        micros = run_peer(tokenizers[slices], workload, setting, [files[trial]]).micros
        trials[setting] = micros = list(
            itertools.compress(micros, in_code[starts[trial] :])
        )
        print(
            f"trial: median {percentile(micros, 50):6.0f} µs, p99 {percentile(micros, 99):6.0f} µs: {setting}"
        )
    best = {
        min(trials, key=lambda setting: percentile(trials[setting], percent))
        for percent in (50, 99)
    }
    results = [
        run_peer(tokenizers[setting.slices], workload, setting, files)
        for setting in sorted(best, key=str)
    ]

    print(
        f"{ours['tokens']} masks in {len(files)} files; both allow every token of the code"
    )
    print(f"pushdown is ready in {ours['readyMs']:.0f} ms")
    for r in results:
        close = sum(
            abs(a - b) <= b / 100
            for a, b in zip(r.allowed, workload["allowed"], strict=True)
        )
        print(f"llguidance with {r.setting} builds its grammar in {r.ready_ms:.0f} ms")
        print(
            f"  {close / len(r.allowed):.1%} of its masks are within 1% of the size of ours"
        )
    print(f"{'µs':26}{'pushdown':>10}{'llguidance':>12}{'ratio':>8}")
    for title, key, chosen in (
        ("all tokens", "masks", [True] * len(in_code)),
        ("outside comments", "codeMasks", in_code),
    ):
        runs = [list(itertools.compress(r.micros, chosen)) for r in results]
        for figure, theirs in {
            "median": min(percentile(run, 50) for run in runs),
            "p99": min(percentile(run, 99) for run in runs),
            "mean": min(sum(run) / len(run) for run in runs),
        }.items():
            mine = ours[key][figure + "Us"]
            print(
                f"{title + ', ' + figure:26}{mine:10.2f}{theirs:12.2f}{theirs / mine:7.1f}x"
            )


if __name__ == "__main__":
    main()
