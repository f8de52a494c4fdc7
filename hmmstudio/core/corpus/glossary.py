"""What the Universal and Penn Treebank tags stand for."""

_UNIVERSAL = {
    "ADJ": "adjective: big, old",
    "ADP": "adposition: in, to, during",
    "ADV": "adverb: very, well",
    "AUX": "auxiliary or copula: is, will, has",
    "CCONJ": "coordinating conjunction: and, or",
    "DET": "determiner: a, the, this",
    "INTJ": "interjection: oh, hello",
    "NOUN": "common noun: race, book",
    "NUM": "numeral: three, 2.5",
    "PART": "particle: not, 's, the to of an infinitive",
    "PRON": "pronoun: I, someone",
    "PROPN": "proper noun: Janet, Oslo",
    "PUNCT": "punctuation",
    "SCONJ": "subordinating conjunction: if, because",
    "SYM": "symbol: %, +",
    "VERB": "verb: want, raced",
    "X": "other: foreign or broken words",
}
UNIVERSAL_TAGS = tuple(_UNIVERSAL)
_PENN = {
    "CC": "coordinating conjunction: and, or",
    "CD": "cardinal number: three",
    "DT": "determiner: a, the",
    "EX": 'the there of "there is"',
    "FW": "foreign word",
    "HYPH": "hyphen",
    "IN": "preposition or subordinating conjunction: in, because",
    "JJ": "adjective: big",
    "JJR": "comparative adjective: bigger",
    "JJS": "superlative adjective: biggest",
    "LS": "list item marker",
    "MD": "modal verb: can, will",
    "NN": "singular or mass noun: race",
    "NNP": "singular proper noun: Janet",
    "NNPS": "plural proper noun: Alps",
    "NNS": "plural noun: races",
    "PDT": 'predeterminer: the all of "all the"',
    "POS": "possessive ending: 's",
    "PRP": "personal pronoun: I, them",
    "PRP$": "possessive pronoun: my, their",
    "RB": "adverb: quickly, not",
    "RBR": "comparative adverb: faster",
    "RBS": "superlative adverb: fastest",
    "RP": 'verb particle: the up of "give up"',
    "TO": "the word to",
    "UH": "interjection: oh",
    "VB": "verb, base form: take",
    "VBD": "verb, past tense: took",
    "VBG": "verb, -ing form: taking",
    "VBN": "verb, past participle: taken",
    "VBP": "verb, present, not third person singular: take",
    "VBZ": "verb, present, third person singular: takes",
    "WDT": "wh-determiner: which",
    "WP": "wh-pronoun: who, what",
    "WP$": "possessive wh-pronoun: whose",
    "WRB": "wh-adverb: where, how",
    "-LRB-": "opening bracket",
    "-RRB-": "closing bracket",
    "``": "opening quotation mark",
    "''": "closing quotation mark",
    ".": "sentence-final punctuation",
    ",": "comma",
    ":": "colon, semicolon or dash",
    "$": "currency sign",
}
_SCHEMES = {"Universal": _UNIVERSAL, "Penn": _PENN}


def meaning(tag: str) -> str | None:
    """The scheme is named, because another tag set may use the same letters differently."""
    return next((f"{name} tag for {tags[tag]}" for name, tags in _SCHEMES.items() if tag in tags), None)


def looks_like_tag(text: str) -> bool:
    """In capitals, punctuation, a span tag, or a familiar tag in lower case."""
    return (
        text.isupper()
        or not any(map(str.isalnum, text))
        or text[:2] in ("B-", "I-", "b-", "i-")
        or (text not in ("in", "to", "part") and meaning(text.upper()) is not None)
    )
