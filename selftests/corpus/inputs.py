# SPDX-License-Identifier: GPL-2.0
"""inputs.py KIND COUNT: a seeded input for a corpus workload, on standard output."""

import itertools
import math
import random
import struct
import sys

rng = random.Random(1)
KINDS = {}


def kind(function):
    KINDS[function.__name__] = function


def zipf(items, count):
    """Draw with the skew of words in a text, or of visitors to a site."""
    weights = itertools.accumulate(1 / rank for rank in range(1, len(items) + 1))
    return rng.choices(items, cum_weights=list(weights), k=count)


def vocabulary():
    with open("/usr/share/dict/american-english", encoding="utf-8") as file:
        words = [word for word in file.read().split() if word.isascii() and word.isalpha()]
    return sorted(words, key=lambda word: len(word) + 6 * rng.random())


@kind
def text(lines):
    """Lines of twelve English words."""
    words = zipf(vocabulary(), 12 * lines)
    for start in range(0, len(words), 12):
        print(*words[start:start + 12])


@kind
def prefixes(count):
    """IPv4 routes in no order, with the lengths of the global routing table."""
    lengths = {24: 60, 23: 10, 22: 12, 21: 5, 20: 5, 19: 3, 18: 2, 17: 1, 16: 2}
    for length in rng.choices(list(lengths), list(lengths.values()), k=count):
        address = rng.randrange(1 << 24, 224 << 24) >> (32 - length) << (32 - length)
        print(".".join(map(str, address.to_bytes(4, "big"))), length, sep="/")


@kind
def cnf(variables):
    """Random 3-SAT at the ratio of clauses where it is hardest."""
    clauses = int(4.26 * variables)
    print("p cnf", variables, clauses)
    for _ in range(clauses):
        print(*(rng.choice((v, -v)) for v in rng.sample(range(1, variables + 1), 3)), 0)


@kind
def points(count):
    """Points in eight dimensions, as cddlib takes them."""
    print("V-representation", "begin", f"{count} 9 real", sep="\n")
    for _ in range(count):
        print(1, *(f"{rng.gauss(0, 1):.6f}" for _ in range(8)))
    print("end")


@kind
def proteins(count):
    """A family of 300 residues each, aligned: every one is a mutant of an earlier one."""
    residues = "ACDEFGHIKLMNPQRSTVWY"
    family = [rng.choices(residues, k=300)]
    while len(family) < count:
        family.append([rng.choice(residues) if rng.random() < 0.08 else residue
                       for residue in rng.choice(family)])
    for number, sequence in enumerate(family):
        print(f">s{number}", "".join(sequence), sep="\n")


@kind
def torus(facets):
    """A binary STL mesh, ring by ring, as a modeller writes it."""
    side = math.isqrt(facets // 2)
    circle = [(math.cos(math.tau * i / side), math.sin(math.tau * i / side)) for i in range(side)]
    rings = [[struct.pack("<3f", (30 + 10 * c) * x, (30 + 10 * c) * y, 10 * s) for c, s in circle]
             for x, y in circle]
    out = sys.stdout.buffer
    out.write(bytes(80) + struct.pack("<I", 2 * side * side))
    for i, j in itertools.product(range(side), repeat=2):
        a, b, c, d = rings[i - 1][j - 1], rings[i][j - 1], rings[i][j], rings[i - 1][j]
        out.write(bytes(12) + a + b + c + bytes(14) + a + c + d + bytes(2))


@kind
def weblog(hits):
    """A month of a web server's log: visits of a few hits, from hosts of which most come once."""
    words = vocabulary()
    pages = iter(zipf([f"/{rng.choice(words[:40])}/{word}.html" for word in words[:20000]], hits))
    hosts = [".".join(map(str, rng.randrange(1 << 24, 224 << 24).to_bytes(4, "big")))
             for _ in range(hits)]
    visitors = iter(zipf(hosts, hits))
    for hit in range(hits):
        if hit == 0 or rng.random() < 0.3:
            host = next(visitors)
        minute, second = divmod(hit * 30 * 86400 // hits, 60)
        print(f"{host} - - [{minute // 1440 + 1:02}/Jun/2024:{minute // 60 % 24:02}:"
              f'{minute % 60:02}:{second:02} +0000] "GET {next(pages)} HTTP/1.1" 200',
              rng.randrange(500, 50000))


def download():
    """The packets of one connection: whether the client sends it, its TCP flags, its data."""
    body = [(False, 0x10, rng.randbytes(1460)) for _ in range(int(rng.expovariate(0.3)))]
    return iter([(True, 0x02, b""), (False, 0x12, b""), (True, 0x10, b""),
                 (True, 0x18, b"GET / HTTP/1.1\r\nHost: example.org\r\n\r\n"),
                 (False, 0x18, b"HTTP/1.1 200 OK\r\n\r\n"), *body,
                 (True, 0x11, b""), (False, 0x11, b""), (True, 0x10, b"")])


@kind
def capture(packets):
    """A pcap file from a web server that has 200 connections open at a time."""
    def connection():
        return (rng.randbytes(4), rng.randrange(32768, 61000)), download()

    out = sys.stdout.buffer
    out.write(struct.pack("<IHHiIII", 0xa1b2c3d4, 2, 4, 0, 0, 65535, 1))
    server = bytes([192, 0, 2, 1]), 80
    connections = [connection() for _ in range(200)]
    for number in range(packets):
        slot = rng.randrange(len(connections))
        while not (packet := next(connections[slot][1], None)):
            connections[slot] = connection()
        inbound, flags, data = packet
        ends = connections[slot][0], server
        source, target = ends if inbound else reversed(ends)
        frame = struct.pack(">12xHBxH4xBB2x4s4sHHI4xBB6x", 0x800, 0x45, 40 + len(data), 64, 6,
                            source[0], target[0], source[1], target[1], number, 0x50, flags) + data
        out.write(struct.pack("<4I", *divmod(number * 500, 10**6), len(frame), len(frame)) + frame)


KINDS[sys.argv[1]](int(sys.argv[2]))
