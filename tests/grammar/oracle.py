"""Algorithm 2 in plain Python, after section 3.5: a table of pair counts, bucketed by count."""

from collections import Counter, defaultdict
from itertools import combinations


class Cooccurrences:
    """The multiset of pairs. A bucket is a list, so a uniform draw and a removal are O(1)."""

    def __init__(self, genotypes):
        self.genotypes = [set(genotype) for genotype in genotypes]
        self.holders = defaultdict(set)
        self.counts, self.buckets, self.places = Counter(), defaultdict(list), {}
        for number, genotype in enumerate(self.genotypes):
            self.counts.update(combinations(sorted(genotype), 2))
            for symbol in genotype:
                self.holders[symbol].add(number)
        for pair, count in self.counts.items():
            self.file(pair, count)
        self.top = max(self.buckets, default=0)

    def file(self, pair, count):
        if count > 1:
            bucket = self.buckets[count]
            self.places[pair] = len(bucket)
            bucket.append(pair)

    def change(self, pair, by):
        count = self.counts.get(pair, 0)
        if count > 1:
            bucket, place = self.buckets[count], self.places.pop(pair)
            last = bucket.pop()
            if last != pair:
                bucket[place], self.places[last] = last, place
        elif by < 0:
            return  # a pair that has fallen below 2 never rises again
        self.counts[pair] = count + by
        self.file(pair, count + by)

    def most_frequent(self):
        while self.top > 1 and not self.buckets[self.top]:
            self.top -= 1
        return self.buckets[self.top] if self.top > 1 else []

    def move_holders(self, pair, schema):
        a, b = pair
        shared = self.holders[schema] = self.holders[a] & self.holders[b]
        self.holders[a] -= shared
        self.holders[b] -= shared
        return shared

    def substitute(self, pair, schema):
        (a, b), shared, others = pair, self.move_holders(pair, schema), Counter()
        for number in shared:
            genotype = self.genotypes[number]
            genotype.difference_update(pair)
            others.update(genotype)
            genotype.add(schema)
        self.change(pair, -len(shared))
        for other, count in others.items():
            self.change((a, other) if a < other else (other, a), -count)
            self.change((b, other) if b < other else (other, b), -count)
            self.counts[other, schema] = count
            self.file((other, schema), count)


def infer(genotypes, terminals, random, multiset=Cooccurrences):
    """The schema rules, as a dict from symbol to set, and the genotype rules."""
    table, rules = multiset(genotypes), {}
    while ties := table.most_frequent():
        pair, schema = random.choice(ties), terminals + len(rules)
        rules[schema] = set(pair)
        table.substitute(pair, schema)
    uses = Counter(symbol for body in [*rules.values(), *table.genotypes] for symbol in body)
    for body in list(rules.values()):
        for symbol in [symbol for symbol in body if symbol >= terminals and uses[symbol] == 1]:
            body.remove(symbol)
            body.update(rules.pop(symbol))
    return rules, table.genotypes
