"""Files in CoNLL-2005's notation."""

from itertools import groupby

import pytest

from cst2lib.corpus import corpus_from_files, read_file, to_spans
from cst2lib.errors import Cst2Error

# Word, POS, parse, entities, sense, verb, and then a column for each verb.
FILE = b"""\
The     DT   (S(NP*   *      -   -     (A0*
otter   NN   *)       *      -   -     *)
ate     VBD  (VP*     *      01  eat   (V*)
fish    NN   (NP*)))  *      -   -     (A1*)

Hello   UH   (INTJ*)  *      -   -

Ada     NNP  (S(NP*)  (PER*) -   -     (A0*)     (A1*)
ran     VBD  (VP*     *      02  run   (V*)      *
and     CC   *        *      -   -     *         *
fell    VBD  *        *      01  fall  *         (V*
down    RP   *))      *      -   -     (C-A0*)   *)
"""


def test_each_verb_gets_a_sentence():
    sentences = read_file(FILE).sentences
    assert [s["srl"] for s in sentences] == [
        ("B-A0", "I-A0", "B-V", "B-A1"),
        ("B-A0", "B-V", "O", "O", "B-C-A0"),
        ("B-A1", "O", "O", "B-V", "I-V"),
    ]
    assert sentences[0].words == ("The", "otter", "ate", "fish")
    assert sentences[0]["pos"] == ("DT", "NN", "VBD", "NN")
    assert sentences[0]["parse"] == ("(S(NP*", "*)", "(VP*", "(NP*)))")


def as_conll_2005(propositions):
    for _, group in groupby(propositions, lambda sentence: id(sentence.words)):
        verbs = list(group)
        columns = [verbs[0].words, verbs[0]["pos"], verbs[0]["parse"]]
        for verb in verbs:
            columns.append(cells := ["*"] * len(verb))
            for start, end, kind in to_spans(verb["srl"]):
                cells[start] = f"({kind}*"
                cells[end - 1] += ")"
        yield "".join("  ".join(row) + "\n" for row in zip(*columns, strict=True))


@pytest.mark.parametrize(
    "name", ["builtin-roles", pytest.param("propbank-ewt", marks=pytest.mark.corpus)]
)
def test_a_corpus_reads_back(name, real_corpus):
    propositions = real_corpus(name).test
    assert read_file("\n".join(as_conll_2005(propositions)).encode()).sentences == propositions


def test_words_pasted_beside_a_props_file():
    data = b"Ada\t-   (A0*A0)\nrose\trise   (V*V)\n"
    assert read_file(data).sentences[0].layers == {"srl": ("B-A0", "B-V")}


def test_a_held_out_split_keeps_a_sentences_verbs_together():
    corpus = corpus_from_files(FILE, layer="srl")
    assert [s.words[0] for s in corpus.test] == ["Ada", "Ada"]


def test_roles_may_be_in_iob2():
    data = b"Ada B-A0\nrose B-V\n\nRain B-A1\nfell B-V\n"
    assert corpus_from_files(data, layer="srl").train[0]["srl"] == ("B-A0", "B-V")


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (FILE.replace(b"-     *)\nate", b"-     *\nate"), "line 3: a role's brackets"),
        (FILE.replace(b"(V*)      *", b"(V*)"), "line 9: .* differ in width"),
        (b"- (A0*\n- *)\neat (V*)\n- (A1*)\n", "roles but no words"),
    ],
)
def test_faults_are_refused(data, message):
    with pytest.raises(Cst2Error, match=message):
        read_file(data)
