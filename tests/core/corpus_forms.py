"""Random corpora, and the many forms in which other programs write them."""

import csv
import io
import json
from itertools import count
from typing import NamedTuple
from xml.sax.saxutils import escape, quoteattr


class Token(NamedTuple):
    word: str
    tag: str
    lemma: str


SCRIPTS = {
    "Latin": ("bdfgklmnprstv", "aeiouäé", "."),
    "Cyrillic": ("бвгдклмнпрст", "аеиоуя", "."),
    "Greek": ("βγδκλμνπρτ", "αεηιου", "."),
    "Devanagari": ("कगचजतदनपबमरलस", "ािीुेो", "।"),
    "Hebrew": ("בגדכלמנסקרשת", "ויא", "."),
    "Han": ("山水火木金土日月人大小中天地花鸟鱼马", "", "。"),
}
TAG_SETS = [  # the last tag is for punctuation
    "NOUN VERB ADJ ADP DET PRON PUNCT",
    "NN NNS VBD VBZ JJ IN DT .",
    "n v a p r d ns w",
    "ncfs000 ncmp000 vmip3s0 da0fs0 sps00 rg Fp",
    "subst:sg:nom subst:pl:gen fin:sg:ter adj:sg:nom prep:loc interp",
    "名詞 動詞 助詞 形容詞 記号",
    "Substantiv Verb Adjektiv Artikel Satzzeichen",
    "N_NN N_NNP V_VM V_VAUX PR_PRP JJ PSP RD_PUNC",
]


def random_corpus(rng, size):
    """Lemmas have a tag each, take endings, and are as unevenly common as real ones."""
    consonants, vowels, stop = SCRIPTS[rng.choice(list(SCRIPTS))]
    *tags, stop_tag = rng.choice(TAG_SETS).split()

    def syllable():
        return rng.choice(consonants) + rng.choice(vowels or [""])

    lexicon = [("".join(syllable() for _ in range(rng.randint(2, 3))), rng.choice(tags)) for _ in range(150)]
    weights = [1 / (rank + 5) for rank in range(len(lexicon))]
    endings = ["", "", syllable(), syllable()]
    corpus = []
    for _ in range(size):
        chosen = rng.choices(lexicon, weights, k=rng.randint(3, 9))
        sentence = [Token(lemma + rng.choice(endings), tag, lemma) for lemma, tag in chosen]
        sentence[0] = sentence[0]._replace(word=sentence[0].word.capitalize())
        corpus.append([*sentence, Token(stop, stop_tag, stop)])
    return corpus


def _order(rng):
    orders = ["word tag", "word tag", "tag word", "word tag lemma", "word lemma tag", "tag word lemma"]
    return rng.choice(orders).split()


def _fields(token, order):
    return [getattr(token, name) for name in order]


def _sheet(rows, delimiter):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator="\n").writerows(rows)
    return text.getvalue()


def columns(corpus, rng):
    order = _order(rng)
    delimiter = rng.choice("\t\t ,;")
    prefix = rng.choice([[], [], ["{n}"], ["{s}-{n}", "{start}-{stop}"], ["{start}", "{stop}"]])
    before, after = rng.choice(
        [("", "\n"), ("", "\n"), ("", "EOS\n"), ("<s>\n", "</s>\n"), ("###\n", ""), ("", "//\n")]
    )
    offsets = count(0, 7)
    text = ""
    for number, sentence in enumerate(corpus, 1):
        text += before
        for n, token in enumerate(sentence, 1):
            start = next(offsets)
            ids = [each.format(s=number, n=n, start=start, stop=start + 6) for each in prefix]
            text += delimiter.join(ids + _fields(token, order)) + "\n"
        text += after
    return text


def vertical(corpus, rng):
    order = _order(rng)
    rows = ["\n<g/>\n".join("\t".join(_fields(token, order)) for token in sentence) for sentence in corpus]
    return (
        '<doc id="a">\n' + "".join(f'<s n="{n}">\n{each}\n</s>\n' for n, each in enumerate(rows)) + "</doc>\n"
    )


def slashed(corpus, rng):
    order = _order(rng)
    separator = rng.choice("/\\|=_")
    if separator in "".join(token.tag for sentence in corpus for token in sentence):
        order = ["word", "tag"]
    layout = rng.choice(
        ["{}\n", "{}\n", "s{n}\t{}\n", "{n}. {}\n", "<s> {} </s>\n", f"###{separator}### {{}} ", "rows"]
    )
    lines = [" ".join(separator.join(_fields(token, order)) for token in sentence) for sentence in corpus]
    if layout == "rows":
        marker = rng.choice(["", "EOS", f"###{separator}###"])
        return "".join(line.replace(" ", "\n") + f"\n{marker}\n" for line in lines)
    return "".join(layout.format(line, n=n) for n, line in enumerate(lines, 1))


def compounds(corpus, rng):
    lines = []
    for number, sentence in enumerate(corpus):
        tokens = [f"{token.word}/{token.tag}" for token in sentence]
        start = rng.randrange(len(tokens) - 2)
        tokens[start] = "[" + tokens[start]
        tokens[start + 1] += "]nt"
        lines.append(f"19990203-02-004-{number:03}/m  " + "  ".join(tokens))
    return "\n".join(lines)


def conllu_plus(corpus, rng):
    order = rng.sample(["word", "tag", "lemma"], 3)
    names = " ".join({"word": "FORM", "tag": "UPOS", "lemma": "LEMMA"}[name] for name in order)
    text = f"# global.columns = ID {names}\n"
    for sentence in corpus:
        rows = ["\t".join([str(n), *_fields(token, order)]) for n, token in enumerate(sentence, 1)]
        text += "# a comment\n" + "\n".join(rows) + "\n\n"
    return text


def sentence_rows(corpus, rng):
    order = rng.choice([["word", "tag"], ["tag", "word"], ["word", "lemma", "tag"]])
    spell = rng.choice([" ".join, repr, lambda values: json.dumps(values, ensure_ascii=False)])
    rows = [[spell([getattr(token, name) for token in sentence]) for name in order] for sentence in corpus]
    titles = rng.choice(
        [
            {},
            {"word": "tokens", "tag": "pos", "lemma": "base"},
            {"word": "lause", "tag": "luokat", "lemma": "perus"},
        ]
    )
    if titles:
        rows.insert(0, [titles[name] for name in order])
    if rng.random() < 0.5:
        rows = [[n or "id" * bool(titles) or 0, *row] for n, row in enumerate(rows)]
    return _sheet(rows, rng.choice(",;\t"))


def as_json(corpus, rng):
    order = _order(rng)
    keys = rng.choice(
        [{"word": "form", "tag": "pos", "lemma": "lemma"}, {"word": "w", "tag": "t", "lemma": "l"}]
    )
    shape = rng.choice(
        [
            lambda sentence: [_fields(token, order) for token in sentence],
            lambda sentence: [[getattr(token, name) for token in sentence] for name in order],
            lambda sentence: [{keys[name]: getattr(token, name) for name in order} for token in sentence],
            lambda sentence: {"id": 1, **{keys[name]: [getattr(token, name) for token in sentence] for name in order}},
            lambda sentence: {"id": "a", "tokens": [{keys[name]: getattr(token, name) for name in order} for token in sentence]},
        ]
    )  # fmt: skip
    values = list(map(shape, corpus))
    return rng.choice(
        [
            json.dumps(values, ensure_ascii=False),
            json.dumps(values, indent=1),
            json.dumps({"version": 2, "data": values}, indent=2),
            "\n".join(map(json.dumps, values)),
            repr(values),
        ]
    )


def as_xml(corpus, rng):
    element = rng.choice(
        [
            "<w lemma={l} pos={t}>{text}</w>",
            "<w c5={t} hw={l}>{text} </w>",
            "<t id='x' lemma={l} pos={t} word={w}/>",
            "<token><word>{text}</word><POS>{tag}</POS></token>",
            "<tok kind={t} base={l}>{text}</tok>",
        ]
    )
    gap = rng.choice(["", "\n"])
    text = rng.choice(["", '<?xml version="1.0"?>\n']) + "<corpus>"
    for sentence in corpus:
        values = [
            dict(zip("wtl", map(quoteattr, token), strict=True), text=escape(token.word), tag=token.tag)
            for token in sentence
        ]
        text += f"<s>{gap}" + gap.join(element.format(**each) for each in values) + f"{gap}</s>\n"
    return text + "</corpus>\n"


def trees(corpus, rng):
    empty = rng.choice(["(-NONE- *T*-1)", "(sn.e *0*)", "(NP-SBJ *pro*)", "(NP *)"])
    leaves = [" ".join(f"({token.tag} {token.word})" for token in sentence) for sentence in corpus]
    return "".join(f"(S {empty} (X {each}))\n" for each in leaves)


def interlinear(corpus, rng):
    layout = rng.choice(
        [
            "{words}\n{tags}\n\n",
            "{words}\n{tags}\n",
            "\\ref 1\n\\t {words}\n\\p {tags}\n\\ft A free translation\n\n",
        ]
    )
    tiers = [list(map(" ".join, zip(*sentence, strict=True))) for sentence in corpus]
    return "".join(layout.format(words=words, tags=tags) for words, tags, _ in tiers)


def numbered_words(corpus, rng):
    delimiter = rng.choice("\t ,")
    gap = rng.choice(["", "\n"])
    return gap.join(
        "".join(f"{n}{delimiter}{token.word}\n" for n, token in enumerate(each, 1)) for each in corpus
    )


TAGGED = [
    columns,
    vertical,
    slashed,
    compounds,
    conllu_plus,
    sentence_rows,
    as_json,
    as_xml,
    trees,
    interlinear,
]
