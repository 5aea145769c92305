"""Turn a collection in the Cranfield format into LETOR files: odd queries to train on, and even ones to test.

python examples/cranfield.py cran.all.1400 cran.qry cranqrel --out letor
hillwise solve ranking letor/train.txt --set held_out=letor/test.txt

Each query lists every document, so no relevant one escapes the score. No feature depends on the judgements.
"""

import argparse
import re
from collections import Counter, defaultdict
from itertools import pairwise
from pathlib import Path

import numpy as np
from scipy import sparse

STOP_WORDS = """a about all also an and any anyone are as at be been between both but by can could do does for from
had has have how if in into is it its may more must no not of on one or other over should so some such than that the
their them then there these they this those to under up upon very was we were what when where whether which while who
why will with would"""
STOPPED = set(STOP_WORDS.split())
SUFFIX = re.compile(r"(?<=\w{3})(ations?|ally|ities|ity|ments?|ings?|ions?|ies|ate[sd]?|al|ed|es|ly|e|y|(?<!s)s)$")


def records(path):
    """Each record's number, and its fields by letter: T for the title, W for the text."""
    found = {}
    for number, text in re.findall(r"^\.I +(\d+)(.*?)(?=^\.I +\d|\Z)", read(path), re.M | re.S):
        fields = found[int(number)] = defaultdict(str)
        for letter, words in re.findall(r"^\.([A-Z]) *$(.*?)(?=^\.[A-Z] *$|\Z)", text, re.M | re.S):
            fields[letter] += words
    if not found:
        raise ValueError(f"{path}: no line such as `.I 1` begins a record")
    return found


def read(path):
    return Path(path).read_text(encoding="utf-8-sig", errors="replace")


def judgements(path, queries, documents):
    """(queries, documents) grades. The file counts queries by position, and codes 1 as best, 4 as least, -1 as not."""
    grades, column = np.zeros((queries, len(documents)), int), {number: at for at, number in enumerate(documents)}
    for line, text in enumerate(read(path).split("\n"), 1):
        if not text.strip():
            continue
        found = re.fullmatch(r"\s*(\d+)\s+(\d+)\s+(-1|[1-5])\s*", text)
        if not found or not 1 <= int(found[1]) <= queries or int(found[2]) not in column:
            raise ValueError(
                f"{path}:{line}: expected a query from 1 to {queries}, a document and a code, got {text!r}"
            )
        grades[int(found[1]) - 1, column[int(found[2])]] = 0 if found[3] == "-1" else 5 - int(found[3])
    return grades


def terms(text):
    return [SUFFIX.sub("", word) for word in re.findall(r"[a-z0-9]+", text.lower()) if word not in STOPPED]


def counts(documents, queries):
    """Sparse counts of the documents' terms: in each document, and in each query."""
    numbers = {term: at for at, term in enumerate(dict.fromkeys(term for text in documents for term in text))}
    cells = Counter(
        (row, numbers[term]) for row, text in enumerate(documents + queries) for term in text if term in numbers
    )
    places = np.array(list(cells), int).reshape(-1, 2).T
    matrix = sparse.csr_array((list(cells.values()), tuple(places)), (len(documents + queries), len(numbers)), float)
    return matrix[: len(documents)], matrix[len(documents) :]


def rarity(documents):
    holding = (documents > 0).sum(axis=0)
    return np.log(1 + (documents.shape[0] - holding + 0.5) / (holding + 0.5))


def bm25(documents, queries, k1=1.2, b=0.75):
    lengths, weights = documents.sum(axis=1), documents.tocoo(copy=True)
    weights.data *= (k1 + 1) / (weights.data + k1 * (1 - b + b * lengths[weights.row] / lengths.mean()))
    return (queries * rarity(documents) @ weights.T).toarray()


def unit(rows):
    return rows * (1 / np.sqrt((rows * rows).sum(axis=1)).clip(1e-12))[:, None]


def top(scores, count):
    """Each row's highest scores, scaled to a sum of 1."""
    kept = np.where(scores >= np.sort(scores, axis=1)[:, [-min(count, scores.shape[1])]], scores.clip(0), 0)
    return kept / kept.sum(axis=1, keepdims=True).clip(1e-12)


def features(titles, texts, questions):
    """A (queries, documents) array of scores for each feature, from lists of terms."""
    documents, queries = counts(texts, questions)
    vectors, asked = (unit(matrix.log1p() * rarity(documents)).tocsr() for matrix in (documents, queries))
    found = {
        "bm25": bm25(documents, queries),
        "bm25 of the title": bm25(*counts(titles, questions)),
        "bm25 of word pairs": bm25(*counts(*([list(pairwise(text)) for text in part] for part in (texts, questions)))),
        "terms matched": bm25(documents, queries, k1=0),
        "cosine": (asked @ vectors.T).toarray(),
    }
    likeness = (vectors @ vectors.T).toarray()
    squares, axes = np.linalg.eigh(likeness)
    for size in (100, 300):  # latent semantic indexing
        space = axes[:, -size:] / np.sqrt(squares[-size:].clip(1e-9))
        found[f"latent cosine, {size}"] = unit(found["cosine"] @ space) @ unit(likeness @ space).T
    first = found["cosine"] + found["latent cosine, 100"]
    for size in (3, 10):
        found[f"likeness to the first {size}"] = top(first, size) @ likeness
    np.fill_diagonal(likeness, 0)
    found["score of 5 neighbours"] = first @ top(likeness, 5).T
    found["length"] = np.tile(np.log1p(documents.sum(axis=1)), (len(questions), 1))
    return {name: scores / scores.max(axis=1, keepdims=True).clip(1e-12) for name, scores in found.items()}


def collection(documents, queries, judged):
    """The documents' numbers, the grades, and the arguments of `features`."""
    papers, questions = records(documents), [terms(fields["W"]) for fields in records(queries).values()]
    titles, texts = ([terms(fields[letter]) for fields in papers.values()] for letter in "TW")
    return list(papers), judgements(judged, len(questions), papers), (titles, texts, questions)


def convert(documents, queries, judged, out):
    numbers, grades, words = collection(documents, queries, judged)
    found = features(*words)
    values, line = np.stack(list(found.values()), axis=2), " ".join(f"{at + 1}:{{:.4f}}" for at in range(len(found)))
    out.mkdir(parents=True, exist_ok=True)
    for name, first in (("train.txt", 0), ("test.txt", 1)):
        with (out / name).open("w") as file:
            file.writelines(f"# {at}: {feature}\n" for at, feature in enumerate(found, 1))
            for query in range(first, len(grades), 2):
                for number, grade, row in zip(numbers, grades[query], values[query].tolist(), strict=True):
                    file.write(f"{grade} qid:{query + 1} {line.format(*row)} # {number}\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for argument in ("documents", "queries", "judged"):
        parser.add_argument(argument, type=Path)
    parser.add_argument("--out", type=Path, required=True, help="the folder for train.txt and test.txt")
    try:
        convert(**vars(parser.parse_args()))
    except (OSError, ValueError) as error:
        parser.error(str(error))
